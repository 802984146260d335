"""What release 0.2 stored opens whole. tests/data/release-0.2/make wrote the samples, and they never change."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest

KEPT = Path(__file__).resolve().parents[1] / "data" / "release-0.2"
ARRAYS = ["seq", "pulse", "digit", "waveform"]


def test_a_runs_file_opens_whole(lucerna, tmp_path):
    lucerna("export", KEPT / "run.h5", "--out", "hits.h5")
    with h5py.File(KEPT / "run.h5") as run, h5py.File(tmp_path / "hits.h5") as exported:
        assert len(exported["hit/time"]) == run["events/hits"][:].sum() > 0
        for name, values in exported["hit"].items():
            assert np.array_equal(run["hit"][name][:], values[:]), name
        for array in ARRAYS:
            lucerna("export", KEPT / "run.h5", "--array", array, "--out", "array.npy")
            assert np.array_equal(np.load(tmp_path / "array.npy"), run[array][:]), array


@pytest.mark.parametrize("array", ["hit", *ARRAYS])
def test_a_folder_opens_whole(lucerna, tmp_path, array):
    lucerna("export", KEPT / "event", "--array", array, "--out", "array.npy")
    assert np.load(tmp_path / "array.npy").tobytes() == np.load(KEPT / "event" / f"{array}.npy").tobytes() != b""


@pytest.mark.parametrize("stored", ["setup.toml", "run.h5"])
def test_a_setup_gives_its_run_again(lucerna, tmp_path, stored):
    lucerna("run", KEPT / stored, "--out", "again.h5")
    with h5py.File(KEPT / "run.h5") as run, h5py.File(tmp_path / "again.h5") as again:
        assert list(again["events/hits"]) == list(run["events/hits"])
        assert np.allclose(again["digit"], run["digit"], atol=1e-3)


def test_shards_in_files_merge(lucerna, tmp_path):
    lucerna("merge", KEPT / "shard-0.h5", KEPT / "shard-1.h5", "--out", "whole.h5")
    with h5py.File(KEPT / "run.h5") as run, h5py.File(tmp_path / "whole.h5") as whole:
        assert np.array_equal(whole["hit/time"], run["hit/time"])
        assert np.allclose(whole["digit"], run["digit"], atol=1e-3)


def test_shards_in_folders_merge(lucerna, tmp_path):
    lucerna("merge", KEPT / "shard-0", KEPT / "shard-1", "--out", "whole")
    assert (tmp_path / "whole/hit.npy").read_bytes() == (KEPT / "event/hit.npy").read_bytes()
    assert json.loads((KEPT / "shard-0/summary.json").read_text())["version"] == "0.2.0"


@pytest.mark.parametrize("kept", [KEPT / "map.h5", KEPT.parent / "format-1" / "plain-map.h5"])
def test_a_map_adds_to_a_new_one_of_another_seed(lucerna, tmp_path, kept):
    lucerna(
        "map",
        kept.parent / "cell.gdml",
        "--volume",
        "Tank",
        "--grid",
        "2,1,2",
        "--count",
        200,
        "--seed",
        77,
        "--out",
        "new.h5",
    )
    lucerna("merge", kept, "new.h5", "--out", "sum.h5")
    with h5py.File(kept) as old, h5py.File(tmp_path / "new.h5") as new, h5py.File(tmp_path / "sum.h5") as both:
        assert np.array_equal(both["emitted"], old["emitted"][:] + new["emitted"][:])
        assert np.allclose(both["probability"], (old["probability"][:] + new["probability"][:]) / 2)
