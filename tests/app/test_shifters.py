"""Shifters that emit a Poisson number of photons."""

import h5py
import numpy as np
import pytest
from results import near, sets, summary
from small_gdml import CATHODE, skin, write

ARRAYS = "inphoton,photon,hit,seq,record,prd,tag,flat,seed,tallies"
FIRST = {"WLSABSLENGTH": "1*eV 1e30 3.9*eV 1e30 4*eV 1e-3 12*eV 1e-3", "WLSCOMPONENT": "3.3*eV 1 3.5*eV 1"}
SECOND = {"WLSABSLENGTH2": "1*eV 1e30 3*eV 1e30 3.1*eV 1 3.6*eV 1 3.7*eV 1e30", "WLSCOMPONENT2": "2*eV 1 2.5*eV 1"}
COUNT = 4000


@pytest.fixture
def run(lucerna, tmp_path, backend):
    def simulate(properties, *args, command="run", out="out", status=0):
        water = {"RINDEX": 1, "WLSTIMECONSTANT": 2, "WLSTIMECONSTANT2": 5} | properties
        write(
            tmp_path / "d.gdml",
            "",
            attached=skin("Wall", "Tank"),
            materials={"Water": water},
            surfaces={"Wall": CATHODE},
        )
        source = sets("source.position=1000,0,0") if command == "run" else []
        common = ["--wavelength", 128, "--backend", backend, "--out", out, "--overwrite"]
        return lucerna(command, "d.gdml", *source, *args, *common, status=status)

    return simulate


def family_sizes(folder, array):
    return np.bincount(np.load(folder / f"{array}.npy").view("u4")[:, 3, 2], minlength=COUNT)


@pytest.mark.parametrize("mean", [0.8, 1, 3, 40])
def test_the_number_is_poisson_at_every_mean(run, tmp_path, mean):
    run(FIRST, "--count", COUNT, "--save", "hit,photon", *sets(f"material.Water.WLSMEANNUMBERPHOTONS={mean}"))
    hits, done = family_sizes(tmp_path / "out", "hit"), summary(tmp_path / "out")
    assert near(hits.sum(), COUNT * mean)
    assert near(hits.var(), mean, (mean + 2 * mean**2) / COUNT)
    assert done["fates"]["bulk_absorbed"] == np.sum(hits == 0)
    assert sum(done["fates"].values()) == COUNT + done["secondaries"] == family_sizes(tmp_path / "out", "photon").sum()


def test_a_cascade_multiplies_and_each_photon_has_its_ancestors_history(run, tmp_path):
    means = sets("material.Water.WLSMEANNUMBERPHOTONS=2", "material.Water.WLSMEANNUMBERPHOTONS2=1.5")
    run(FIRST | SECOND, "--count", COUNT, "--save", ARRAYS, "--max-record", 5, *means)
    out = tmp_path / "out"
    assert near(summary(out)["hits"], 3 * COUNT, COUNT * (2 * 1.5 + 2 * 1.5**2))
    photons, records = np.load(out / "photon.npy"), np.load(out / "record.npy")
    detected = photons.view("u4")[:, 3, 0] & 0xFFFF == 0x40
    assert set(np.load(out / "seq.npy")[detected, 0, 0]) == {0x7553}  # TO RE RE SD
    assert np.array_equal(records[detected, 3].view("u4"), photons[detected].view("u4"))
    assert np.array_equal(records[:, 0, :3, :3], np.load(out / "inphoton.npy")[photons.view("u4")[:, 3, 2], :3, :3])
    assert np.all(np.abs(records[detected, 2, 0, 3] - 7.03) < 0.04)
    assert len(np.unique(photons[detected, 1, 0])) > 0.99 * detected.sum()


def test_the_photons_do_not_depend_on_launches_threads_or_shards(run, lucerna, tmp_path):
    job = ["--count", 700, "--save", ARRAYS, "--max-record", 3]
    job += sets("material.Water.WLSMEANNUMBERPHOTONS=9", "material.Water.WLSMEANNUMBERPHOTONS2=2")
    run(FIRST | SECOND, *job)
    run(FIRST | SECOND, *job, "--max-slot", 50, "--threads", 1, out="small")
    for index in range(3):
        run(FIRST | SECOND, *job, "--shard", f"{index}/3", out=f"part{index}")
    lucerna("merge", "part0", "part1", "part2", "--out", "joined")
    for name in (*(f"{array}.npy" for array in ARRAYS.split(",")[:-1]), "histories.csv", "sensors.csv"):
        assert len({(tmp_path / folder / name).read_bytes() for folder in ("out", "small", "joined")}) == 1, name


def test_a_cascade_without_end_is_refused(run):
    always = {"WLSABSLENGTH": 1e-3, "WLSCOMPONENT": "3.3*eV 1 3.5*eV 1"}
    done = run(always, "--count", 100, *sets("material.Water.WLSMEANNUMBERPHOTONS=3"), status=2)
    assert "lower its WLSMEANNUMBERPHOTONS" in done.stderr


def test_a_maps_mean_count_may_pass_one(run, tmp_path):
    grid = ["--volume", "Tank", "--grid", "2,1,1", "--count", COUNT]
    run(FIRST, *grid, *sets("material.Water.WLSMEANNUMBERPHOTONS=2.5"), command="map", out="m.h5")
    with h5py.File(tmp_path / "m.h5") as file:
        assert all(near(COUNT * value, COUNT * 2.5) for value in file["probability"][:].flat)
