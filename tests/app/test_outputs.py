"""No output takes the place of a file that matters, and no result passes for another."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from results import summary

CELL = Path(__file__).resolve().parents[1] / "data" / "cell" / "cell.gdml"
RUN = ["run", "cell.gdml", "--count", 200, "--backend", "cpu"]
WRITERS = {
    "table.csv": ["export", "out"],
    "table.h5": ["export", "out"],
    "table.npy": ["export", "out"],
    "table.txt": ["export", "out"],
    "scan.csv": ["scan", "qeshape"],
    "film.csv": ["scan", "film", "--layers", "1,1.5"],
    "crossings.csv": ["trace", "cell.gdml", "--rays", "rays.csv"],
    "pulls.csv": ["compare", "out", "out"],
}


@pytest.fixture(autouse=True)
def result(lucerna, tmp_path):
    shutil.copy(CELL, tmp_path)
    (tmp_path / "rays.csv").write_text("x,y,z,dx,dy,dz\n0,0,0,0,0,1\n")
    lucerna(*RUN, "--save", "hit,inphoton", "--out", "out")


@pytest.mark.parametrize("name", WRITERS)
def test_an_output_replaces_its_own_kind_and_anything_else_only_when_asked(lucerna, tmp_path, name):
    file = tmp_path / name
    if name.endswith(".npy"):
        np.save(file, np.arange(3))
    else:
        file.write_text("wavelength,qe\n400,0.3\n")
    mine = file.read_bytes()
    assert "--overwrite" in lucerna(*WRITERS[name], "--out", name, status=2).stderr
    assert file.read_bytes() == mine
    lucerna(*WRITERS[name], "--out", name, "--overwrite")
    lucerna(*WRITERS[name], "--out", name)


def test_an_output_never_replaces_an_input_and_not_another_kind_unasked(lucerna, tmp_path):
    lucerna(*RUN, "--out", "run.h5")
    lucerna("scan", "qeshape", "--out", "scan.csv")
    (tmp_path / "qe.csv").write_text("wavelength,qe\n300,0.1\n400,0.3\n")
    (tmp_path / "link.csv").symlink_to("qe.csv")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for command in (
        ["export", "out", "--out", "run.h5"],
        ["export", "out", "--out", "scan.csv"],
        ["export", "run.h5", "--out", "run.h5", "--overwrite"],
        ["map", "cell.gdml", "--volume", "Tank", "--out", "run.h5"],
        ["scan", "qeshape", "--set", "pmt.category.r12860.qe.file=qe.csv", "--out", "link.csv", "--overwrite"],
        ["run", "cell.gdml", "--photons", "out/inphoton.npy", "--out", "out", "--overwrite"],
    ):
        lucerna(*command, status=2)
    assert {file: file.read_bytes() for file in before} == before


def test_a_run_with_a_missing_event_is_refused(lucerna, tmp_path):
    lucerna(*RUN, "--events", 4, "--out", "run")
    shutil.rmtree(tmp_path / "run" / "A003")
    assert "A003" in lucerna("export", "run", "--out", "hits.csv", status=2).stderr
    assert "A003" in lucerna("compare", "run", "out", status=2).stderr


@pytest.mark.parametrize("stored", ["again", "again.h5"])
def test_a_repetition_names_the_file_that_changed(lucerna, tmp_path, stored):
    lucerna("run", "cell.gdml", "--photons", "out/inphoton.npy", "--out", stored)
    lucerna("run", stored, "--out", "same")
    np.save(tmp_path / "out" / "inphoton.npy", np.load(tmp_path / "out" / "inphoton.npy")[1:])
    assert "inphoton.npy has changed" in lucerna("run", stored, "--out", "other", status=2).stderr
    lucerna("run", stored, "--out", "other", "--as-now")


def test_an_option_before_its_command_is_refused(lucerna):
    assert "put it after" in lucerna("--seed", 3, *RUN, "--out", "other", status=2).stderr


def test_a_killed_runs_draft_is_not_taken_up_by_a_process_with_its_id(exe, tmp_path):
    with subprocess.Popen(
        [exe, "run", "cell.gdml", "--count", "1e10", "--backend", "cpu", "--out", "new"], cwd=tmp_path
    ) as killed:
        while not list(tmp_path.glob(".new.*/hit.npy")) and killed.poll() is None:
            time.sleep(0.001)
        killed.kill()
    (draft,) = tmp_path.glob(".new.*")
    (draft / "photon.npy").write_text("stale")
    # The shell gives the draft its own id, and then becomes the program.
    renamed = draft.name.replace(f"-{killed.pid}-", "-$$-")
    subprocess.run(
        ["bash", "-c", f'mv {draft.name} "{renamed}"; exec {exe} run cell.gdml --count 9 --out new'],
        cwd=tmp_path,
        check=True,
    )
    assert not (tmp_path / "new" / "photon.npy").exists()
    assert not list(tmp_path.glob(".new.*"))


def test_a_reader_that_has_gone_costs_no_result(exe, tmp_path):
    with subprocess.Popen([exe, *map(str, RUN), "--out", "piped"], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, summary(tmp_path / "piped")["photons"]) == (0, 200)


def test_an_interrupt_ends_the_program_by_its_signal(exe, tmp_path):
    command = [exe, "run", "cell.gdml", "--count", "1e10", "--backend", "cpu", "--out", "new"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        while not list(tmp_path.glob(".new.*")) and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
