"""Changing a detector from a setup, and writing it for Geant4."""

from xml.etree import ElementTree

import numpy as np
import pytest
from results import columns, near, sets, summary

GDML = """<gdml><define>
  <quantity name="depth" type="length" value="20" unit="cm"/><variable name="spare" value="3"/>
  <constant name="thickness" value="10"/><expression name="middle">depth+thickness/2</expression>
  <matrix name="n" coldim="2" values="1*eV 1.3 6*eV 1.3"/>
  <matrix name="absorption" coldim="2" values="1*eV 400 6*eV 400"/>
</define><materials>
  <material name="Water" Z="1"><property name="RINDEX" ref="n"/><property name="ABSLENGTH" ref="absorption"/>
    <D value="1"/><atom value="1"/></material>
</materials><solids><box name="world" x="100" y="100" z="4000"/><box name="tile" x="90" y="90" z="thickness"/></solids>
<structure>
  <volume name="Tile"><materialref ref="Water"/><solidref ref="tile"/></volume>
  <volume name="Mirror"><materialref ref="Water"/><solidref ref="tile"/></volume>
  <volume name="World"><materialref ref="Water"/><solidref ref="world"/>
    <physvol name="tile"><volumeref ref="Tile"/><position name="at" z="middle"/></physvol>
    <physvol name="mirror"><volumeref ref="Mirror"/><position name="back" z="-105"/></physvol></volume>
</structure><setup name="Default" version="1"><world ref="World"/></setup></gdml>"""
SETUP = """geometry = "pipe.gdml"
sensors.rule = "Tile"
material.Water.RAYLEIGH = 1e12
[[source]]
kind = "beam"
position = [0, 0, 0]
direction = [0, 0, 1]
count = 4e4
"""
PHOTONS = 40000


@pytest.fixture(autouse=True)
def pipe(tmp_path):
    (tmp_path / "pipe.gdml").write_text(GDML)
    (tmp_path / "pipe.toml").write_text(SETUP)


@pytest.mark.parametrize(("value", "depth"), [("60", 600), ('"0.5*m"', 500)])
def test_a_define_moves_all_that_follows_from_it(lucerna, tmp_path, backend, value, depth):
    lucerna(
        "run", "pipe.toml", *sets(f"define.depth={value}", "define.thickness=30"), "--backend", backend, "--out", "out"
    )
    assert near(summary(tmp_path / "out")["hits"], PHOTONS * np.exp(-depth / 400))
    assert np.allclose(np.load(tmp_path / "out/hit.npy")[:, 0, 2], depth, atol=1e-3)
    lucerna("run", "out/setup.toml", "--out", "again")
    assert (tmp_path / "again/hit.npy").read_bytes() == (tmp_path / "out/hit.npy").read_bytes()


def test_keys_on_one_line_apply_in_their_order(lucerna, tmp_path):
    (tmp_path / "pipe.toml").write_text(
        SETUP.replace("material.Water.RAYLEIGH = 1e12", 'material.Water = { preset = "bk7", ABSLENGTH = 100 }')
    )
    lucerna("run", "pipe.toml", "--out", "out")
    assert near(summary(tmp_path / "out")["hits"], PHOTONS * np.exp(-2))


def test_set_gives_a_surface_both_of_its_borders(lucerna, tmp_path):
    borders = sets("surface.wrap.border=tile,mirror", "surface.wrap.border=mirror,tile", "surface.wrap.preset=esr")
    lucerna("export", "pipe.toml", *borders, "--out", "new.gdml")
    written = ElementTree.parse(tmp_path / "new.gdml").iter("bordersurface")
    assert sorted([side.get("ref") for side in border] for border in written) == [
        ["mirror", "tile"],
        ["tile", "mirror"],
    ]


def test_a_skin_from_a_loop_is_not_written_over_its_replacement(lucerna, tmp_path):
    loop = '<loop for="spare" from="1" to="1" step="1"><skinsurface name="old" surfaceproperty="paint">'
    loop += '<volumeref ref="Mirror[spare]"/></skinsurface></loop></structure>'
    paint = '<opticalsurface name="paint" model="glisur" finish="polished" type="dielectric_metal"/></solids>'
    text = GDML.replace('"Mirror"', '"Mirror_0"').replace("</structure>", loop).replace("</solids>", paint)
    (tmp_path / "pipe.gdml").write_text(text)
    skin = sets("surface.new.skin=Mirror*", "surface.new.preset=esr")
    assert "made by a loop" in lucerna("export", "pipe.toml", *skin, "--out", "new.gdml", status=2).stderr


def test_a_define_can_be_swept(lucerna, tmp_path):
    lucerna("sweep", "pipe.toml", "--vary", "define.depth=10:70:3", "--out", "sweep.csv")
    assert np.allclose(
        columns(tmp_path / "sweep.csv")["efficiency"], np.exp(-np.array([100, 400, 700]) / 400), atol=0.011
    )


@pytest.mark.parametrize(
    ("assignment", "words"), [("define.dept=1", "'depth'"), ("define.spare=1", "spare"), ('define.depth="3*"', "depth")]
)
def test_a_define_that_would_do_nothing_is_refused(lucerna, assignment, words):
    assert words in lucerna("run", "pipe.toml", "--set", assignment, "--out", "out", status=2).stderr


MIRROR = [
    "source.direction=[0,0,-1]",
    "surface.foil.skin=Mirror",
    "surface.foil.type=dielectric_metal",
    "surface.foil.REFLECTIVITY=0.7",
]


def test_a_surface_is_added_where_there_was_none(lucerna, tmp_path, backend):
    lucerna("run", "pipe.toml", *sets(*MIRROR), "--backend", backend, "--out", "out")
    assert near(summary(tmp_path / "out")["hits"], PHOTONS * 0.7 * np.exp(-400 / 400))


def test_the_written_file_is_the_changed_detector(lucerna, tmp_path):
    changes = sets(*MIRROR, "define.depth=30", "material.Water.ABSLENGTH.scale=2")
    lucerna("export", "pipe.toml", *changes, "--out", "changed.gdml")
    assert ElementTree.parse(tmp_path / "changed.gdml").find(".//position[@name='at']").get("z") == "middle"
    (tmp_path / "plain.toml").write_text(
        SETUP.replace("pipe.gdml", "changed.gdml").replace("material.Water.RAYLEIGH = 1e12", "")
    )
    lucerna("run", "plain.toml", *sets(MIRROR[0]), "--out", "out")
    assert near(summary(tmp_path / "out")["hits"], PHOTONS * 0.7 * np.exp(-500 / 800))
    assert "would be lost" in lucerna("export", "pipe.toml", "--out", "pipe.gdml", "--overwrite", status=2).stderr
    assert (tmp_path / "pipe.gdml").read_text() == GDML


@pytest.mark.parametrize(
    ("preset", "index"),
    [("bk7", 1.5168), ("fused-silica", 1.4585), ("acrylic", 1.4914), ("polystyrene", 1.5916), ("water", 1.3334)],
)
def test_the_librarys_materials_have_their_index_at_the_d_line(lucerna, tmp_path, preset, index):
    lucerna("export", "pipe.toml", *sets(f"material.Water.preset={preset}"), "--out", "changed.gdml")
    root = ElementTree.parse(tmp_path / "changed.gdml")
    name = root.find(".//material/property[@name='RINDEX']").get("ref")
    table = np.array(
        [word.removesuffix("*eV") for word in root.find(f".//matrix[@name='{name}']").get("values").split()], float
    ).reshape(-1, 2)
    assert np.interp(1239.842 / 587.6, table[:, 0], table[:, 1]) == pytest.approx(index, abs=1e-3)
