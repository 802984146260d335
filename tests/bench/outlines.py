#!/usr/bin/env python3
"""Time light in a mirrored polycone or polyhedra with ever more planes, and in an extrusion with ever more corners."""

import argparse
import math
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def polycone(planes: int, tag: str = "polycone", turn: str = 'deltaphi="360"') -> str:
    """A barrel with a rippled wall, 2 m long."""
    heights = (2000 * i / (planes - 1) - 1000 for i in range(planes))
    rows = "".join(f'<zplane z="{z}" rmax="{500 - 1e-4 * z * z + 20 * math.cos(z / 100)}"/>' for z in heights)
    return f'<{tag} name="vessel" {turn} aunit="deg">{rows}</{tag}>'


def extrusion(corners: int, ripple: float) -> str:
    """A column, 2 m long. With no ripple it is convex."""
    rows = ""
    for angle in (math.tau * i / corners for i in range(corners)):
        radius = 500 + ripple * math.cos(5 * angle)
        rows += f'<twoDimVertex x="{radius * math.cos(angle)}" y="{radius * math.sin(angle)}"/>'
    for order, z in enumerate((-1000, 1000)):
        rows += f'<section zOrder="{order}" zPosition="{z}" xOffset="0" yOffset="0" scalingFactor="1"/>'
    return f'<xtru name="vessel">{rows}</xtru>'


def mirrored(solid: str) -> str:
    """The solid, full of water and lined with a mirror."""
    return f"""<gdml><define><matrix name="n" coldim="2" values="1*eV 1.33 6*eV 1.33"/>
<matrix name="r" coldim="2" values="1*eV 0.9 6*eV 0.9"/></define>
<materials><material name="Water" Z="8"><property name="RINDEX" ref="n"/><D value="1"/><atom value="16"/></material>
</materials><solids><box name="hall" x="3000" y="3000" z="3000"/>{solid}
<opticalsurface name="mirror" type="dielectric_metal" finish="polished" model="unified" value="0">
<property name="REFLECTIVITY" ref="r"/></opticalsurface></solids>
<structure><volume name="Vessel"><materialref ref="Water"/><solidref ref="vessel"/></volume>
<volume name="Hall"><materialref ref="Water"/><solidref ref="hall"/><physvol><volumeref ref="Vessel"/></physvol>
</volume><skinsurface name="lining" surfaceproperty="mirror"><volumeref ref="Vessel"/></skinsurface></structure>
<setup name="Default" version="1"><world ref="Hall"/></setup></gdml>"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exe", type=Path, default=ROOT / "build" / "lucerna")
    parser.add_argument("--count", default="1e7", help="photons; 1e5 suits a CPU")
    options = parser.parse_args()

    sizes = (20, 200, 2000)
    solids = {f"polycone-{size}": polycone(size) for size in sizes}
    solids |= {f"part-turn-{size}": polycone(size, turn='deltaphi="270"') for size in sizes}
    solids |= {f"polyhedra-{size}": polycone(size, "polyhedra", 'deltaphi="360" numsides="8"') for size in sizes}
    solids |= {f"convex-{size}": extrusion(size, 0) for size in sizes}
    solids |= {f"rippled-{size}": extrusion(size, 100) for size in sizes}
    with tempfile.TemporaryDirectory() as name:
        folder, workloads = Path(name), ""
        for label, solid in solids.items():
            (folder / f"{label}.gdml").write_text(mirrored(solid), encoding="utf-8")
            workloads += f'[[workload]]\nname = "{label}"\nfile = "{label}.gdml"\nset = ["source.position=10,20,30"]\n'
        (folder / "list.toml").write_text(workloads, encoding="utf-8")
        subprocess.run(
            [options.exe, "bench", "--workloads", folder / "list.toml", "--count", options.count], check=True
        )


if __name__ == "__main__":
    main()
