"""Where the automatic source of a bare GDML file goes."""

import re

from pictures import GDML


def source_of(lucerna, *options):
    said = lucerna("run", "d.gdml", "--count", 100, "--out", "out", "--overwrite", *options).stdout
    return [float(word) for word in re.search(r"point at \((.*?)\) mm", said)[1].split(",")]


def test_an_override_does_not_move_it(lucerna, tmp_path):
    (tmp_path / "d.gdml").write_text(GDML)
    assert source_of(lucerna, "--set", "material.Water.ABSLENGTH=2") == source_of(lucerna)


def test_in_an_open_bath_it_stands_among_the_sensors(lucerna, tmp_path):
    # Eight tiles at the corners of a small cube, off the middle of a world that is all water.
    corners = [(x, y, z) for x in (200, 450) for y in (-100, 100) for z in (-120, 120)]
    tiles = "".join(
        f'<physvol><volumeref ref="Tile"/><position x="{x}" y="{y}" z="{z}"/></physvol>' for x, y, z in corners
    )
    bath = GDML.replace('<physvol><volumeref ref="Tank"/></physvol>', tiles).replace("G4_AIR", "Water")
    (tmp_path / "d.gdml").write_text(bath)
    x, y, z = source_of(lucerna)
    assert 100 < x < 550
    assert abs(y) < 110
    assert abs(z) < 220
