#!/usr/bin/env python3
"""Time the main example with ten times the photons, and with ten times the PMTs at the same coverage."""

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PMT_SIZES = ("bulb_radius", "bulb_height", "glass_thickness", "neck_radius", "neck_length")


def scaled(gdml: str, constant: str, factor: float) -> str:
    """The file with one of its constants multiplied."""
    pattern = re.compile(rf'(<constant name="{constant}" value=")([0-9.]+)')
    changed, count = pattern.subn(lambda match: f"{match[1]}{float(match[2]) * factor}", gdml)
    if count != 1:
        raise SystemExit(f"tank.gdml has no constant {constant}")
    return changed


def workload(name: str, file: str, count: float) -> str:
    return f'[[workload]]\nname = "{name}"\nfile = "{file}"\ncount = {count}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exe", type=Path, default=ROOT / "build" / "lucerna")
    parser.add_argument("--count", type=float, default=1e8, help="photons of the smaller event")
    options = parser.parse_args()

    dense = scaled((ROOT / "assets" / "examples" / "tank.gdml").read_text(encoding="utf-8"), "pmt_count", 10)
    for size in PMT_SIZES:
        dense = scaled(dense, size, 10**-0.5)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "dense.gdml").write_text(dense, encoding="utf-8")
        (folder / "list.toml").write_text(
            workload("tank", "example:tank.gdml", options.count)
            + workload("10x the photons", "example:tank.gdml", 10 * options.count)
            + workload("10x the PMTs", "dense.gdml", options.count),
            encoding="utf-8",
        )
        subprocess.run([options.exe, "bench", "--workloads", folder / "list.toml"], check=True)


if __name__ == "__main__":
    main()
