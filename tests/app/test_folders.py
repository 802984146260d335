"""Event folders appear whole or not at all, and harm nothing that was there."""

import json
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

GDML = Path(__file__).resolve().parents[1] / "data" / "cell" / "cell.gdml"
ARRAYS = (
    "genstep,seed,inphoton,photon,photonlite,photonlocal,hit,hitlite,hitlocal,hitmerged,hitlitemerged,"
    "record,rec,domain,seq,seqnib,seqnib_table,prd,tag,flat"
)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def arrays(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.npy")}


def start_long_run(exe, tmp_path):
    """Returns once it has written part of an array."""
    command = [exe, "run", GDML, "--count", "1e11", "--save", "hitlite", "--max-slot", "1e4", "--overwrite"]
    process = subprocess.Popen([*command, "--out", "out"], cwd=tmp_path, stdout=subprocess.DEVNULL)
    while not any(path.stat().st_size > 1000 for path in tmp_path.glob(".out*/hitlite.npy")):
        assert process.poll() is None
        time.sleep(0.005)
    return process


def test_numpy_reads_every_array_with_opticks_type_and_shape(lucerna, tmp_path, backend):
    options = ["--save", ARRAYS, "--max-record", 5, "--merge-window", 1, "--backend", backend]
    lucerna("run", GDML, "--count", 200, *options, "--out", "out")
    out = tmp_path / "out"
    summary = json.loads((out / "summary.json").read_text())
    found = {name: np.load(out / f"{name}.npy") for name in ARRAYS.split(",")}
    hits, merged = summary["hits"], len(found["hitmerged"])
    assert 0 < merged < hits
    assert sum(summary["fates"].values()) == summary["photons"] == 200
    assert {name: (array.dtype.str, *array.shape) for name, array in found.items()} == {
        **dict.fromkeys(["inphoton", "photon", "photonlocal"], ("<f4", 200, 4, 4)),
        **dict.fromkeys(["hit", "hitlocal"], ("<f4", hits, 4, 4)),
        **dict.fromkeys(["seed", "seqnib"], ("<i4", 200)),
        "genstep": ("<f4", 1, 6, 4),
        "photonlite": ("<u4", 200, 4),
        "hitlite": ("<u4", hits, 4),
        "hitmerged": ("<f4", merged, 4, 4),
        "hitlitemerged": ("<u4", merged, 4),
        "record": ("<f4", 200, 5, 4, 4),
        "rec": ("<i2", 200, 5, 2, 4),
        "prd": ("<f4", 200, 5, 2, 4),
        "domain": ("<f4", 2, 4, 4),
        "seq": ("<u8", 200, 2, 2),
        "seqnib_table": ("<i4", 33, 1),
        "tag": ("<u8", 200, 4),
        "flat": ("<f4", 200, 64),
    }
    assert (found["hitlitemerged"][:, 0] >> 16).sum() == hits
    assert sorted((out / "NPFold_index.txt").read_text().split()) == sorted(arrays(out))


def test_no_hits_make_arrays_of_no_rows(lucerna, tmp_path, backend):
    options = ["--save", "hit,hitlitemerged", "--merge-window", 1, "--hit-mask", "CK", "--backend", backend]
    lucerna("run", GDML, "--count", 50, *options, "--out", "out")
    assert np.load(tmp_path / "out/hit.npy").shape == (0, 4, 4)
    assert np.load(tmp_path / "out/hitlitemerged.npy").shape == (0, 4)


def test_each_event_of_a_run_repeats_alone(lucerna, tmp_path, backend):
    options = ["--count", 300, "--seed", 8, "--save", "hit,seq", "--backend", backend]
    lucerna("run", GDML, *options, "--events", 3, "--out", "run")
    events = [arrays(tmp_path / "run" / f"A00{number}") for number in range(3)]
    assert len({event["hit.npy"] for event in events}) == 3
    lucerna("run", "run/A002/setup.toml", "--max-slot", 41, "--out", "again")
    assert arrays(tmp_path / "again") == events[2]
    hits = sum(len(np.load(path)) for path in tmp_path.glob("run/A*/hit.npy"))
    assert json.loads((tmp_path / "run/summary.json").read_text())["hits"] == hits


def test_rays_give_simtrace(lucerna, tmp_path, backend):
    (tmp_path / "rays.csv").write_text("x,y,z,dx,dy,dz\n0,0,0,0,0,2\n0,0,0,-1,0,0\n0,0,900,0,0,1\n")
    done = lucerna("run", GDML, "--rays", "rays.csv", "--save", "simtrace", "--backend", backend, "--out", "out")
    assert "3 rays" in done.stdout
    rows = np.load(tmp_path / "out/simtrace.npy")
    np.testing.assert_allclose(rows[:, 0, 3], [90, 150, 1], atol=1e-4)
    assert list(rows.view("u4")[:, 3, 3] & 0xFFFF) == [4, 0, 0xFFFF]
    done = lucerna("run", GDML, "--rays", "rays.csv", "--save", "photon", "--out", "bad", status=2)
    assert "run.save=simtrace" in done.stderr


def test_opticks_frame_gensteps_give_simtrace(lucerna, tmp_path, shared):
    opticks = shared / "reference/opticks-events/raindrop-simtrace"
    lucerna("run", GDML, "--gensteps", opticks / "genstep.npy", "--save", "simtrace", "--out", "out")
    ours, theirs = np.load(tmp_path / "out/simtrace.npy"), np.load(opticks / "simtrace.npy")
    assert (ours[:, 2, :3] == theirs[:, 2, :3]).all()
    assert (ours[:, 3, 1] == theirs[:, 3, 1]).all()


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_the_earlier_result(lucerna, exe, tmp_path, sent):
    lucerna("run", GDML, "--count", 100, "--out", "out")
    before = contents(tmp_path / "out")
    process = start_long_run(exe, tmp_path)
    process.send_signal(sent)
    assert process.wait(timeout=60) == -sent
    assert contents(tmp_path / "out") == before
    if sent == signal.SIGKILL:
        [draft] = tmp_path.glob(".out*")
        assert "unfinished" in draft.name
        assert "unfinished" in lucerna("export", draft, "--array", "hitlite", "--out", "x.csv", status=2).stderr
        lucerna("run", GDML, "--count", 100, "--out", "out", "--overwrite")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize(
    "command",
    [
        ["run", GDML, "--count", "5000", "--max-slot", "500", "--save", "photon", "--overwrite", "--out", "out"],
        ["run", GDML, "--count", "5000", "--events", "2", "--out", "new/deeper"],
        ["export", "out", "--overwrite", "--out", "hits.csv"],
        ["export", "out", "--overwrite", "--out", "hits.h5"],
    ],
)
def test_a_full_disk_is_reported_and_harms_nothing(lucerna, exe, tmp_path, command):
    lucerna("run", GDML, "--count", 3000, "--out", "out")
    for name in ["hits.csv", "hits.h5"]:
        (tmp_path / name).write_text("earlier")
    before = contents(tmp_path)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = subprocess.run([exe, *command], cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    assert "free some space" in done.stderr.splitlines()[-1]
    assert contents(tmp_path) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hits.csv", "hits.h5", "out"]


def test_overwrite_replaces_results_and_keeps_the_users_files(lucerna, tmp_path):
    lucerna("run", GDML, "--count", 100, "--events", 2, "--save", "photon", "--out", "out")
    (tmp_path / "out/notes.txt").write_text("mine")
    (tmp_path / "out/A001/plot.png").write_text("mine too")
    before = contents(tmp_path / "out")
    assert "--overwrite" in lucerna("run", GDML, "--count", 100, "--out", "out", status=2).stderr
    assert contents(tmp_path / "out") == before

    lucerna("run", GDML, "--count", 100, "--out", "out", "--overwrite")
    after = contents(tmp_path / "out")
    assert [name for name in after if name.endswith(".npy")] == ["hit.npy"]
    assert (after["notes.txt"], after["A001/plot.png"]) == (b"mine", b"mine too")


@pytest.mark.parametrize("name", ["thesis.tex", "hit.npy", "summary.json"])
def test_a_foreign_folder_is_never_emptied(lucerna, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("{}")
    assert "did not write" in lucerna("run", GDML, "--count", 10, "--out", "out", "--overwrite", status=2).stderr
    assert contents(tmp_path) == {f"out/{name}": b"{}"}


def test_host_memory_does_not_grow_with_events(exe, tmp_path):
    def peak_kb(events):
        # A fresh interpreter, since the figure is the largest of all of a process's children.
        script = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        options = ["--count", "500", "--events", events, "--save", "record,hitlitemerged", "--merge-window", "1"]
        command = [sys.executable, "-c", script, exe, "run", GDML, *options, "--max-record", "4", "--out", events]
        return int(subprocess.check_output(command, cwd=tmp_path))

    assert peak_kb("400") < peak_kb("20") + 4000


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        (["--count", "1e12", "--save", "hit,record"], "record for 1e+12 photons needs 2048.0 TB"),
        (["--count", "1e8", "--events", "1e6", "--save", "photon,seq"], "needs 9600.0 TB"),
        (["--count", "1e12", "--shard", "1/2", "--save", "rec", "--max-record", "1000"], "needs 8000.0 TB"),
    ],
)
def test_arrays_that_cannot_fit_the_disk_are_refused_before_the_run(exe, tmp_path, options, needed):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    command = [exe, "run", GDML, *options, "--out", "new/out"]
    done = subprocess.run(
        command, cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 1
    message = done.stderr.splitlines()[-1]
    assert message.startswith("lucerna: new/out: ")
    assert needed in message
    assert not any(tmp_path.iterdir())


def test_overwrite_keeps_a_result_that_the_user_put_inside(lucerna, tmp_path):
    lucerna("run", GDML, "--count", 100, "--out", "out")
    lucerna("run", GDML, "--count", 100, "--out", "out/Archive")
    before = contents(tmp_path / "out/Archive")
    lucerna("run", GDML, "--count", 100, "--out", "out", "--overwrite")
    assert contents(tmp_path / "out/Archive") == before


def test_a_users_file_from_a_longer_run_is_not_taken_for_an_event(lucerna, tmp_path):
    lucerna("run", GDML, "--count", 100, "--events", 3, "--out", "out")
    (tmp_path / "out/A002/plot.png").write_text("mine")
    lucerna("run", GDML, "--count", 100, "--events", 2, "--out", "out", "--overwrite")
    assert "from 2 events" in lucerna("export", "out", "--out", "hits.csv").stdout


def test_a_table_never_replaces_what_it_is_made_from(lucerna, tmp_path):
    (tmp_path / "rays.csv").write_text("0,0,0,0,0,1\n")
    lucerna("run", GDML, "--count", 100, "--out", "out")
    before = contents(tmp_path)
    assert "is an input" in lucerna("trace", GDML, "--rays", "rays.csv", "--out", "./rays.csv", status=2).stderr
    assert "belongs to" in lucerna("compare", "out", "out", "--out", "out/sensors.csv", status=2).stderr
    assert contents(tmp_path) == before


def test_a_report_that_cannot_be_written_is_a_failure(exe, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    with (tmp_path / "audit.json").open("w") as out:
        command = [exe, "check", GDML, "--json"]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, preexec_fn=limit, text=True, check=False)
    assert done.returncode == 1
    assert "standard output" in done.stderr
