"""Inputs that would outgrow the machine are refused at once, under a cap on memory and time."""

import resource
import subprocess
from pathlib import Path

import h5py
import pytest
from results import sets

CELL = Path(__file__).resolve().parents[1] / "data" / "cell" / "cell.gdml"


@pytest.fixture
def refusal(exe, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    def run(*words):
        command = [exe, *map(str, words), "--backend", "cpu", "--threads", "1"]
        done = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True, check=False)
        assert done.returncode == 2, done.stderr
        return done.stderr

    return run


def write_rows(file, header, rows):
    file.write_text(header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize(("rows", "step", "words"), [(50_000, 1e-3, "the limit is"), (100_001, 0, "more than 100000")])
def test_a_filter(refusal, tmp_path, rows, step, words):
    write_rows(tmp_path / "f.csv", "wavelength,angle,t", ((300 + i / 100, i * step, 0.5) for i in range(rows)))
    surface = sets("surface.cathode.type=dielectric_dichroic", "surface.cathode.dichroic.file=f.csv")
    assert words in refusal("run", CELL, *surface, "--out", "out")


@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_data_with_too_many_bins(refusal, tmp_path, rows):
    write_rows(tmp_path / "d.csv", "id,hits,low,high", ((i % 2500, 1, i, i + 1) for i in range(rows)))
    free = ["--free", "material.Scintillator.ABSLENGTH.scale"]
    assert "edges of time" in refusal("fit", "example:tank.toml", "--data", "d.csv", *free, "--out", "fit.json")


def test_steps_that_a_file_only_claims(refusal, tmp_path):
    with h5py.File(tmp_path / "steps.h5", "w") as file:
        file.create_dataset("segments", (10**10,), [("event_id", "i4")], chunks=(1000,))
    assert "claims more" in refusal("run", CELL, "--steps", "steps.h5", "--out", "out")
