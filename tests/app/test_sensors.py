"""What detects light, how sensors are numbered, and sensors.csv."""

import csv
import json
import math

import numpy as np
import pytest
from small_gdml import CATHODE, TAG, border, box, place, skin, volume, write

COUNT = 20_000
SOURCE = ["--set", "source.kind=point", "--set", "source.position=[1000,0,0]"]
BLACK_WALLS = {"Air": {}, "Water": {"RINDEX": 1.33, "RAYLEIGH": 1e20}}
PAIR = place("PMT", x=200, name="near", copy=7) + place("PMT", z=-350, name="far", copy=3)


@pytest.fixture
def run(lucerna, tmp_path):
    """Returns the rows of sensors.csv, and all that was printed."""

    def go(file, *options, source=SOURCE, count=COUNT):
        done = lucerna("run", file, *source, "--count", count, *options, "--out", "out", "--overwrite")
        with (tmp_path / "out/sensors.csv").open(newline="", encoding="utf-8") as table:
            return list(csv.DictReader(table)), done.stdout + done.stderr

    return go


def assert_sees_its_solid_angle(row, distance, efficiency=1):
    share = efficiency * math.asin(50**2 / (50**2 + distance**2)) / math.pi
    assert abs(int(row["hits"]) - share * COUNT) < 4 * math.sqrt(share * COUNT)
    assert float(row["first_time"]) == pytest.approx(distance * 1.33 / 299.792458, rel=0.01)


@pytest.mark.parametrize(
    ("parts", "options", "words"),
    [
        ({"attached": skin("Cathode", "PMT")}, [], "EFFICIENCY"),
        ({"attached": border("Cathode", "tank", "near") + border("Cathode", "tank", "far")}, [], "EFFICIENCY"),
        ({"volumes": volume("PMT", "cube", "Steel", TAG)}, [], "tagged"),
        ({"volumes": volume("PMT", "cube", "Water", TAG), "attached": skin("Mirror", "PMT")}, [], "tagged"),
        (
            {
                "extra": '<userinfo><auxiliary auxtype="RMG_detector" auxvalue="optical"><auxiliary auxtype="near" '
                'auxvalue="1"/><auxiliary auxtype="far" auxvalue="2"/></auxiliary></userinfo>'
            },
            [],
            "tagged",
        ),
        ({}, ["--sensors", "P?T*"], "named"),
        ({}, ["--sensors", "near, far"], "named"),
    ],
)
def test_each_convention_gives_the_same_hits(run, tmp_path, backend, parts, options, words):
    parts = {"volumes": volume("PMT", "cube", "Steel")} | parts
    surfaces = {"Cathode": CATHODE, "Mirror": {"REFLECTIVITY": 1}}
    file = write(tmp_path / "d.gdml", PAIR, materials=BLACK_WALLS, surfaces=surfaces, **parts)
    (near, far), text = run(file, *options, "--backend", backend)
    assert any(line.startswith("2 sensors") and words in line for line in text.splitlines())
    assert [near[key] for key in ("id", "path", "x", "y", "z")] == ["7", "/tank/near:7", "1200", "0", "0"]
    assert_sees_its_solid_angle(near, 150)
    assert_sees_its_solid_angle(far, 300)
    identities = np.load(tmp_path / "out/hit.npy").view(np.uint32)[:, 3, 1] & 0xFFFFFF
    assert [np.count_nonzero(identities == i) for i in (8, 4)] == [int(near["hits"]), int(far["hits"])]


def test_one_rule_acts_at_a_time(run, tmp_path):
    volumes = volume("PMT", "cube", "Steel") + volume("SiPM", "cube", "Steel", TAG)
    parts = {"attached": skin("Cathode", "PMT"), "surfaces": {"Cathode": CATHODE}, "materials": BLACK_WALLS}
    file = write(tmp_path / "d.gdml", place("PMT", x=200, name="a") + place("SiPM", x=-200, name="b"), volumes, **parts)
    for options, path in (
        (["--sensors", "efficiency"], "/tank/a"),
        (["--sensors", "tagged"], "/tank/b"),
        ([], "/tank/b"),
    ):
        (row,), text = run(file, *options)
        assert row["path"] == path and ("'SiPM' is tagged" in text) == ("efficiency" in options)
        assert int(row["hits"]) == json.loads((tmp_path / "out/summary.json").read_text())["hits"] > 0


def test_group_has_its_own_efficiency(run, tmp_path):
    write(tmp_path / "d.gdml", PAIR, volume("PMT", "cube", "Steel"), materials=BLACK_WALLS)
    setup = tmp_path / "s.toml"
    setup.write_text('geometry = "d.gdml"\n[[sensors.group]]\nvolumes = "near"\nefficiency = 0.5\n')
    (near,), _ = run(setup)
    assert_sees_its_solid_angle(near, 150, efficiency=0.5)


@pytest.mark.parametrize(("copies", "ids"), [((5, 9), ["5", "9"]), ((4, 4), ["0", "1"]), ((-1, 2), ["0", "1"])])
def test_ids_come_from_the_nearest_placement_that_tells_sensors_apart(run, tmp_path, copies, ids):
    volumes = volume("PMT", "core", "Glass", TAG) + volume("Module", "cube", "Water", place("PMT", x=10))
    inside = place("Module", x=200, copy=copies[0]) + place("Module", y=200, copy=copies[1], turn=90)
    rows, _ = run(write(tmp_path / "d.gdml", inside, volumes, box("core", 50)), count=10)
    assert [row["id"] for row in rows] == ids
    assert [(row["x"], row["y"]) for row in rows] == [("1210", "0"), ("1000", "190")]


def test_with_no_sensors_some_are_suggested(lucerna, run, tmp_path):
    file = write(tmp_path / "d.gdml", PAIR, volume("PMT", "cube", "Glass"))
    rows, text = run(file, count=10)
    assert rows == [] and "sensors.rule='PMT' (2 volumes)" in text
    assert "did you mean 'PMT'?" in lucerna("run", file, "--sensors", "pmt", "--out", "x", status=2).stderr


@pytest.mark.parametrize(
    ("name", "options", "sensors", "medium"),
    [
        ("SBNSoftware_sbndcode/sbnd_v02_00_full_simulation.gdml.gz", [], 312, "LAr"),
        ("nuRiceLab_laropticks/dune10kt_v6_refactored_1x2x6.gdml.gz", [], 480, "LAr"),
        ("EricMEsch_ReMaGe-WaterVeto-Fork/WLGDOptical.gdml", ["--sensors", "PMT_log"], 495, "WaterWithOptical"),
    ],
)
def test_real_detectors_give_hits(run, shared, name, options, sensors, medium):
    rows, text = run(shared / "gdml" / name, *options, source=[], count=3000)
    assert len({row["id"] for row in rows}) == sensors and sum(int(row["hits"]) for row in rows) > 0
    assert any("source" in line.lower() and medium in line for line in text.splitlines())


def test_wlgd_suggests_its_pmts(lucerna, shared):
    file = shared / "gdml/EricMEsch_ReMaGe-WaterVeto-Fork/WLGDOptical.gdml"
    assert "sensors.rule='PMT_log' (495 volumes)" in lucerna("run", file, "--count", 10, "--out", "out").stderr


def test_a_cathode_that_light_meets_on_leaving_a_listed_volume_detects(run, tmp_path):
    parts = {"attached": border("Cathode", "drop", "tank"), "surfaces": {"Cathode": CATHODE}, "materials": BLACK_WALLS}
    file = write(tmp_path / "d.gdml", place("Drop", x=200, name="drop"), volume("Drop", "cube", "Water", TAG), **parts)
    _, by_efficiency = run(file, "--sensors", "efficiency")
    expected = np.load(tmp_path / "out/hit.npy").tobytes()
    assert "Geant4's rule" in by_efficiency and expected
    run(file)
    assert np.load(tmp_path / "out/hit.npy").tobytes() == expected
