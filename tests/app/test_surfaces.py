"""Which surfaces act where, and which volumes they make sensors."""

import json
import os

import pytest
from results import columns, near, sets, summary
from small_gdml import CATHODE, TAG, border, box, place, skin, volume, write

BEAM = sets("source.kind=beam", "source.position=1000,0,-300", "source.direction=0,0,1")
CLEAR = {"Water": {"RINDEX": 1.33}}


@pytest.fixture
def run(lucerna, tmp_path, backend):
    def simulate(*args, status=0, env=None):
        done = lucerna(
            "run",
            "d.gdml",
            "--count",
            4000,
            *args,
            "--backend",
            backend,
            "--out",
            "out",
            "--overwrite",
            status=status,
            env=env,
        )
        return (summary(tmp_path / "out") if status == 0 else {}) | {"said": done.stdout + done.stderr}

    return simulate


def findings(lucerna):
    return json.loads(lucerna("check", "d.gdml", "--json").stdout)["findings"]


@pytest.mark.parametrize("material", ["Glass", "Steel"])
def test_a_cathode_in_both_directions_is_one_sensor(run, tmp_path, material):
    inside = place("Cube", name="pmt", copy=17)
    both = border("Face", "pmt", "tank") + border("Face", "tank", "pmt")
    write(
        tmp_path / "d.gdml",
        inside,
        volume("Cube", "cube", material),
        attached=both,
        materials=CLEAR,
        surfaces={"Face": CATHODE},
    )
    assert run(*BEAM)["hits"] == 4000
    assert list(columns(tmp_path / "out" / "sensors.csv")["id"]) == [17]


def test_where_detectors_are_listed_a_wall_with_their_surface_only_absorbs(run, tmp_path):
    surfaces = {"Face": CATHODE | {"EFFICIENCY": 0.3}}
    attached = skin("Face", "Cube") + skin("Face", "Wall")
    volumes = volume("Cube", "cube", "Steel", TAG) + volume("Wall", "cube", "Steel")
    write(
        tmp_path / "d.gdml",
        place("Cube") + place("Wall", z=-400),
        volumes,
        attached=attached,
        materials=CLEAR,
        surfaces=surfaces,
    )
    assert near(run(*BEAM)["hits"], 1200)
    assert run(*BEAM, *sets("source.direction=0,0,-1"))["fates"]["surface_absorbed"] == 4000


def test_a_border_joins_any_number_of_cells_with_no_false_finding(run, lucerna, tmp_path):
    def row(name, material, cells):
        spacing = f'<direction x="1"/><width value="{300 / cells}"/><offset value="0"/>'
        steps = f"<replicate_along_axis>{spacing}</replicate_along_axis>"
        replica = f'<replicavol number="{cells}"><volumeref ref="{name}"/>{steps}</replicavol>'
        return volume(name, "cell", material) + volume(f"{name}s", "row", "Water", replica)

    for cells in (12, 3000):
        solids = box("row", 300, 10, 10) + box("cell", 300 / cells, 10, 10)
        volumes = row("Strip", "Water", cells) + row("Channel", "Steel", cells)
        inside = place("Strips") + place("Channels", z=10)
        write(
            tmp_path / "d.gdml",
            inside,
            volumes,
            solids,
            border("Face", "Strip_PV", "Channel_PV"),
            CLEAR,
            {"Face": CATHODE},
        )
        assert run(*BEAM, *sets("source.position.x=1140.01"))["hits"] == 4000
        sensors = columns(tmp_path / "out" / "sensors.csv")
        assert list(sensors["id"][sensors["hits"] > 0]) == [int(290.01 / 300 * cells)]
        assert not [finding for finding in findings(lucerna) if finding["kind"] == "unattached_surface"]


def test_a_repeated_name_and_a_reflection_are_warned_of(run, tmp_path):
    cube = volume("Cube", "cube", "Steel")
    twins = place("Cube", name="pmt") + place("Cube", z=200, name="pmt")
    write(tmp_path / "d.gdml", twins, cube, attached=border("Face", "tank", "pmt"), surfaces={"Face": CATHODE})
    assert "2 physvols are named 'pmt'" in run(*BEAM)["said"]

    module = volume("Module", "big", "Water", place("Cube", name="pmt"))
    mirrored = '<physvol name="module"><volumeref ref="Module"/><scale name="flip" x="1" y="0.9999" z="-1"/></physvol>'
    write(
        tmp_path / "d.gdml",
        mirrored,
        cube + module,
        box("big", 200),
        border("Face", "module", "pmt"),
        surfaces={"Face": CATHODE},
    )
    assert "mirror image" in run(*BEAM)["said"]


def test_a_border_with_the_world_acts_and_a_misspelt_name_is_not_taken_for_it(run, tmp_path):
    black = {"Foil": {"REFLECTIVITY": 0}}
    for world in ("World_PV", "hall0x55d0c0a41e20"):
        write(tmp_path / "d.gdml", "", attached=border("Foil", "tank", world), materials=CLEAR, surfaces=black)
        assert run(*BEAM)["fates"]["surface_absorbed"] == 4000
    write(tmp_path / "d.gdml", "", attached=border("Foil", "tank", "tenk"), surfaces=black)
    assert "did you mean" in run(*BEAM, status=2)["said"]


def test_one_number_where_geant4_wants_a_table_is_ignored_with_the_remedy(run, tmp_path):
    file = write(tmp_path / "d.gdml", "", materials={"Water": {"RINDEX": 1, "ABSLENGTH": 77}})
    file.write_text(file.read_text().replace('coldim="2" values="1*eV 77 6*eV 77"', 'coldim="1" values="77"'))
    done = run(*BEAM)
    assert done["fates"]["escaped"] == 4000
    assert 'coldim="2" values="1*eV 77 15*eV 77"' in done["said"]


def test_the_audit_finds_long_thin_parts_that_cross(lucerna, tmp_path):
    rod = '<tube name="rod" rmax="0.1" z="900" deltaphi="360" aunit="deg"/>'
    volumes = volume("Rod", "rod", "Glass") + volume("Bar", "bar", "Glass")
    for gap in (0.15, 0.201):
        write(
            tmp_path / "d.gdml",
            place("Rod", y=gap) + place("Bar", x=123, z=-321),
            volumes,
            rod + box("bar", 700, 0.2, 0.2),
        )
        assert any(finding["kind"] == "overlap" for finding in findings(lucerna)) == (gap < 0.2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("long.csv", "Filter 7\nAOI (deg),Wavelength (nm),Transmittance (%)\n0,400,10\n0,500,50\n40,400,0\n40,500,0\n"),
        ("wide.csv", "wavelength;T0 (%);T40 (%)\n500;50,0;0\n400;10,0;0\n"),
        ("plain.csv", "wavelength,0,20,40\n400,0.1,0,0\n500,0.5,0,0\n"),
        ("geant4.dat", "0 2 2\n400 500\n0 40\n10 50\n0 0\n"),
    ],
)
def test_a_filter_takes_its_table_from_the_setup_or_the_environment(run, lucerna, tmp_path, name, text):
    surfaces = {"Filter": {"type": "dielectric_dichroic", "model": "dichroic"}}
    attached = border("Filter", "tank", "pane")
    write(
        tmp_path / "d.gdml",
        place("Cube", name="pane"),
        volume("Cube", "cube", "Water"),
        attached=attached,
        materials=CLEAR,
        surfaces=surfaces,
    )
    (tmp_path / name).write_text(text)
    light = [*BEAM, "--wavelength", 450, "--hit-mask", "SR"]
    assert "surface.Filter.dichroic.file" in run(*light, status=2, env={"G4DICHROICDATA": None})["said"]
    reflected = run(*light, *sets(f"surface.Filter.dichroic.file={name}"))["hits"]
    assert near(reflected, 2800, 840)
    lucerna("run", "out", "--out", "again")
    assert summary(tmp_path / "again")["hits"] == reflected
    if name.endswith(".dat"):
        assert run(*light, env={"G4DICHROICDATA": name})["hits"] == reflected


def test_the_pet_example_needs_geant4s_tables_and_lights_both_sipms(lucerna, tmp_path):
    refusal = lucerna("run", "example:pet", "--out", "out", env={"G4REALSURFACEDATA": "nowhere"}, status=2)
    assert "geant4-data-realsurface" in refusal.stderr
    if "G4REALSURFACEDATA" not in os.environ:
        pytest.skip("G4REALSURFACEDATA is not set")
    assert not lucerna("run", "example:pet", "--out", "out").stderr
    assert all(1000 < hits < 0.48 * 15330 for hits in columns(tmp_path / "out" / "sensors.csv")["hits"])


def test_reflection_between_two_complex_indices_is_refused_with_its_substitute(run, tmp_path):
    metal = {"REALRINDEX": 1.2, "IMAGINARYRINDEX": 0.5}
    parts = {"materials": {"Water": {"RINDEX": 1.33} | metal}, "surfaces": {"Wall": metal}}
    write(tmp_path / "d.gdml", "", attached=skin("Wall", "Tank"), **parts)
    assert "substitute surface.Wall.REFLECTIVITY" in run(*BEAM, status=2)["said"]
    run(*BEAM, *sets("surface.Wall.REFLECTIVITY=0"))
    assert summary(tmp_path / "out")["fates"]["surface_absorbed"] == 4000
