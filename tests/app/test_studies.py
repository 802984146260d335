"""The map, sweep and compare commands, as a user meets them."""

import csv
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

DATA = Path(__file__).resolve().parents[1] / "data" / "format-1"
CELL = DATA.parent / "cell" / "cell.gdml"
MAP = ["map", CELL, "--volume", "Tank", "--grid", "2,3,4", "--count", 500]


@pytest.fixture
def dataset(tmp_path):
    """Reads with the HDF Group's own tool."""
    if not shutil.which("h5dump"):
        pytest.skip("h5dump is not on the path")

    def read(file, name, dtype="<f4"):
        command = ["h5dump", "-d", name, "-b", "LE", "-o", "values.bin", file]
        text = subprocess.check_output(command, cwd=tmp_path, text=True)
        shape = [int(size) for size in text.split("SIMPLE { (")[1].split(")")[0].split(",")]
        return np.fromfile(tmp_path / "values.bin", dtype).reshape(shape)

    return read


def test_a_map_has_axes_counts_and_errors_that_agree(lucerna, dataset, backend):
    lucerna(*MAP, "--backend", backend, "--out", "map.h5")
    assert dataset("map.h5", "x_edges", "<f8").tolist() == [-150, 0, 150]
    assert dataset("map.h5", "y", "<f8").tolist() == [-100, 0, 100]
    assert dataset("map.h5", "sensors/id", "<u4").tolist() == [3, 7]

    emitted, detected = (dataset("map.h5", name, "<u8") for name in ("emitted", "detected"))
    assert emitted.shape == (2, 3, 4)
    assert (emitted == 500).all()
    chance = detected / emitted
    assert dataset("map.h5", "probability") == pytest.approx(chance)
    assert dataset("map.h5", "probability_error") == pytest.approx(np.sqrt(chance * (1 - chance) / emitted))

    each = dataset("map.h5", "sensors/detected", "<u8")
    assert (each.sum(axis=0) == detected).all()
    assert each[0, ..., 3].sum() > 2 * each[1, ..., 3].sum()
    weighted = np.nansum(each * dataset("map.h5", "sensors/mean_time"), axis=0) / detected
    assert dataset("map.h5", "mean_time") == pytest.approx(weighted, rel=1e-5)


def test_a_voxel_agrees_with_a_run_from_the_same_place(lucerna, dataset, tmp_path):
    region = ["--grid", "1,1,1", "--region", "49.9,50.1,-0.1,0.1,29.9,30.1"]
    lucerna("map", CELL, "--volume", "Tank", *region, "--count", "4e4", "--out", "map.h5")
    source = ["--set", "source.kind=point", "--set", "source.position=[50,0,30]"]
    lucerna("run", CELL, "--count", "4e4", *source, "--seed", 1, "--out", "run")
    times = np.load(tmp_path / "run" / "hit.npy")[:, 0, 3]
    for name, value in ("probability", len(times) / 4e4), ("mean_time", times.mean()):
        assert abs(dataset("map.h5", name).item() - value) < 4 * 2**0.5 * dataset("map.h5", name + "_error").item()
    assert dataset("map.h5", "mean_time_error").item() == pytest.approx(times.std() / len(times) ** 0.5, rel=0.1)


def test_maps_of_one_setup_add_and_others_do_not(lucerna, dataset):
    lucerna(*MAP, "--out", "a.h5")
    lucerna(*MAP[:-1], 300, "--seed", 1, "--out", "b.h5")
    lucerna("merge", "a.h5", "b.h5", "--out", "sum.h5")
    assert (dataset("sum.h5", "emitted", "<u8") == 800).all()
    a, b, both = (dataset(file, "sensors/detected", "<u8") for file in ("a.h5", "b.h5", "sum.h5"))
    assert (a != b).any()
    assert (a + b == both).all()

    assert "both have seed 1" in lucerna("merge", "sum.h5", "b.h5", "--out", "x.h5", status=2).stderr
    lucerna(*MAP, "--seed", 2, "--wavelength", 500, "--out", "c.h5")
    assert "its light differs" in lucerna("merge", "a.h5", "c.h5", "--out", "x.h5", status=2).stderr


def test_a_map_that_lost_light_to_its_limit_is_not_added_to_one_that_did_not(lucerna):
    cloudy = [*MAP[:2], "--volume", "Tank", "--grid", "1,1,1", "--count", 50, "--set", "material.Water.RAYLEIGH=0.5"]
    lucerna(*cloudy, "--max-bounce", 1000, "--seed", 1, "--out", "a.h5")
    lucerna(*cloudy, "--seed", 2, "--out", "b.h5")
    assert "run.max_bounce" in lucerna("merge", "a.h5", "b.h5", "--out", "x.h5", status=2).stderr


def test_a_map_of_format_1_opens_whole(lucerna, dataset):
    lucerna("merge", DATA / "map.h5", "--out", "again.h5")
    for name in ("emitted", "detected", "shifted/detected", "sensors/direct/detected", "sensors/shifted/detected"):
        assert dataset("again.h5", name, "<u8").any()
        assert (dataset("again.h5", name, "<u8") == dataset(DATA / "map.h5", name, "<u8")).all()
    for name in ("probability", "mean_time", "sensors/mean_time_error"):
        np.testing.assert_allclose(dataset("again.h5", name), dataset(DATA / "map.h5", name), rtol=1e-6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--volume", "Tank", "--grid", "5000,5000,5000"], "5000 x 5000 x 5000 voxels for 2 sensors needs"),
        (["--volume", "Tnak"], "did you mean 'Tank'?"),
        (["--volume", "water"], "a material, whose largest volumes are Tank"),
        (["--volume", "T*"], "a map covers one material"),
        ([], "try one of Tank"),
        (["--volume", "Tank", "--grid", "10,10"], "is not NX,NY,NZ"),
        (["--volume", "Tank", "--region", "500,600,0,1,0,1"], "no voxel holds any Water"),
        (["--volume", "Tank", "--error", "5"], "write one percent as"),
        (["--volume", "Tank", "--error", "5%", "--shard", "0/2"], "give shards a count"),
        (["--volume", "Tank", "--shard", "3/2"], "there is no shard 3 of 2"),
    ],
)
def test_a_map_that_cannot_be_made_is_refused_with_the_remedy(lucerna, tmp_path, words, message):
    assert message in lucerna("map", CELL, *words, "--out", "map.h5", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_map_replaces_a_file_only_if_told_to(lucerna, tmp_path):
    lucerna(*MAP, "--out", "map.h5")
    assert "--overwrite" in lucerna(*MAP, "--out", "map.h5", status=2).stderr
    lucerna(*MAP, "--out", "map.h5", "--overwrite")
    (tmp_path / "mine.h5").write_text("mine")
    assert "did not write it" in lucerna(*MAP, "--out", "mine.h5", status=2).stderr
    assert (tmp_path / "mine.h5").read_text() == "mine"


def test_each_point_of_a_sweep_is_the_run_of_that_setup(lucerna, tmp_path, backend):
    common = [CELL, "--count", 3000, "--seed", 2, "--backend", backend]
    varied = ["--vary", "surface.cathode.REFLECTIVITY=0:0.6:4", "--vary", "material.Water.ABSLENGTH=100,900"]
    lucerna("sweep", *common, *varied, "--out", "sweep.csv", env={"DISPLAY": None})
    rows = list(csv.DictReader((tmp_path / "sweep.csv").read_text().splitlines()))
    assert [row["surface.cathode.REFLECTIVITY"] for row in rows] == ["0", "0.2", "0.4", "0.6"] * 2
    assert (tmp_path / "sweep.png").read_bytes().startswith(b"\x89PNG")

    chosen = ["--set", "surface.cathode.REFLECTIVITY=0.4", "--set", "material.Water.ABSLENGTH=900"]
    lucerna("run", *common, *chosen, "--out", "run")
    times = np.load(tmp_path / "run" / "hit.npy")[:, 0, 3].astype(float)
    row = {name: float(value) for name, value in rows[6].items()}
    assert row["hits"] == len(times)
    assert row["efficiency_error"] == pytest.approx((len(times) * (1 - len(times) / 3000)) ** 0.5 / 3000)
    assert row["mean_time"] == pytest.approx(times.mean())
    assert row["mean_time_error"] == pytest.approx(times.std(ddof=1) / len(times) ** 0.5)
    assert row["time_spread"] == pytest.approx(times.std(ddof=1))
    assert row["median_time"] == pytest.approx(np.median(times), rel=2e-3)


def test_a_sweep_takes_words_and_vectors_and_plots_them_as_svg(lucerna, tmp_path):
    varied = ["--vary", "surface.cathode.finish=polished,ground", "--vary", "source.position=[0,0,0],[0,0,50]"]
    point = ["--set", "source.kind=point", "--count", 200]
    lucerna("sweep", CELL, *point, *varied, "--out", "s.csv", "--plot", "s.svg")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert (rows[3]["surface.cathode.finish"], rows[3]["source.position"]) == ("ground", "[0,0,50]")
    words = [element.text for element in ElementTree.parse(tmp_path / "s.svg").iter()]
    assert {"ground", "[0,0,50]", "Detection efficiency (%)"} <= set(words)


def test_a_point_with_no_hits_has_no_times(lucerna, tmp_path):
    lucerna("sweep", CELL, "--count", 200, "--vary", "surface.cathode.EFFICIENCY=0:1:2", "--out", "s.csv")
    dark, bright = csv.DictReader((tmp_path / "s.csv").read_text().splitlines())
    assert (dark["efficiency"], dark["mean_time"]) == ("0", "")
    assert float(bright["mean_time"]) > 0


@pytest.mark.parametrize(
    ("varied", "message"),
    [
        ("surface.catode.REFLECTIVITY=0:1:3", "cathode"),
        ("run.max_bounce=5,-1", "max_bounce"),
        ("surface.cathode.REFLECTIVITY=0:1:0.1", "N is how many values"),
        ("surface.cathode.REFLECTIVITY=0:1:3:log", "above 0"),
        ("surface.cathode.REFLECTIVITY", "is not KEY="),
    ],
)
def test_a_bad_sweep_fails_before_its_first_point(lucerna, tmp_path, varied, message):
    done = lucerna("sweep", CELL, "--vary", varied, "--out", "s.csv", status=2)
    assert message in done.stderr
    assert "detected" not in done.stdout
    assert not list(tmp_path.iterdir())


def compared(lucerna, a, b, status):
    return json.loads(lucerna("compare", a, b, "--json", status=status).stdout)["tests"]


def test_compare_passes_two_seeds_and_fails_two_percent_of_reflectivity(lucerna, tmp_path, backend):
    def run(name, seed, reflectivity):
        change = f"surface.cathode.REFLECTIVITY={reflectivity}"
        options = ["--count", "1e5", "--save", "photon,seq", "--backend", backend]
        lucerna("run", CELL, *options, "--seed", seed, "--set", change, "--out", name)

    run("a", 1, 0.9)
    run("b", 2, 0.9)
    run("c", 2, 0.9 * 1.02)
    tests = compared(lucerna, "a", "b", 0)
    assert {"fates", "histories", "hit times", "hit wavelengths", "hits per sensor"} <= set(tests)
    assert "A and B differ" in lucerna("compare", "a", "c", "--out", "bins.csv", status=1).stdout
    tests = compared(lucerna, "a", "c", 1)
    assert tests["histories"]["worst"]["bin"] == "TO SD"
    assert tests["histories"]["worst"]["pull"] < -5

    fates = [json.loads((tmp_path / name / "summary.json").read_text())["fates"] for name in "ac"]
    table = np.array([list(each.values()) for each in fates], float)
    table = table[:, table.sum(axis=0) >= 20]
    expected = table.sum(axis=0) / 2
    assert tests["fates"]["chi2"] == pytest.approx(((table - expected) ** 2 / expected).sum())
    rows = list(csv.DictReader((tmp_path / "bins.csv").read_text().splitlines()))
    assert sum(int(row["a"]) for row in rows if row["test"] == "histories") == 100_000


def test_compare_takes_bare_arrays_tallies_and_runs_of_events(lucerna, tmp_path):
    lucerna("run", CELL, "--count", "2e4", "--save", "photon,seq", "--out", "full")
    lucerna("run", CELL, "--count", "5e3", "--events", 2, "--seed", 1, "--save", "tallies", "--out", "tallies")
    # As from Geant4: two arrays and no sensor ids, with a wavelength that went through an energy.
    (tmp_path / "bare").mkdir()
    shutil.copy(tmp_path / "full" / "seq.npy", tmp_path / "bare")
    photons = np.load(tmp_path / "full" / "photon.npy")
    photons.view("<u4")[:, 3, 1] = 0
    photons[:, 2, 3] = np.nextafter(photons[:, 2, 3], np.float32(0))
    np.save(tmp_path / "bare" / "photon.npy", photons)

    tests = compared(lucerna, "bare", "tallies", 0)
    assert set(tests) == {"fates", "histories", "hits", "hit times", "hit wavelengths"}
    assert tests["histories"]["b"] == 10_000
    assert "hits per sensor not compared: bare has none" in lucerna("compare", "bare", "full").stdout

    hits = np.flatnonzero(photons.view("<u4")[:, 3, 3] & 64)
    photons[hits, 0, 3] *= 1.1
    np.save(tmp_path / "bare" / "photon.npy", photons)
    tests = compared(lucerna, "bare", "tallies", 1)
    assert [name for name, test in tests.items() if not test["agree"]] == ["hit times"]


def test_compare_sees_hits_move_between_sensors(lucerna):
    for name, z in ("up", 10), ("down", -10):
        source = ["--set", "source.kind=point", "--set", f"source.position.z={z}"]
        lucerna("run", CELL, "--count", "2e4", *source, "--seed", z + 10, "--out", name)
    tests = compared(lucerna, "up", "down", 1)
    assert [name for name, test in tests.items() if not test["agree"]] == ["hits per sensor"]


def test_compare_reads_opticks_folders(lucerna, shared):
    events = shared / "reference" / "opticks-events"
    assert "histories" in compared(lucerna, events / "raindrop-debuglite", events / "raindrop-debugheavy", 0)
    compared(lucerna, events / "raindrop-debuglite", events / "pmt-sphere-lite-merged", 1)
    lucerna("compare", events / "raindrop-simtrace", events / "raindrop-debuglite", status=2)
