"""However a run or a map is split, among ranks, shards or restarts, it gives the same bytes."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[1] / "data" / "cell"
CELL = DATA / "cell.gdml"
ARRAYS = (
    "genstep,seed,inphoton,photon,photonlite,photonlocal,hit,hitlite,hitlocal,hitmerged,hitlitemerged,"
    "record,rec,domain,seq,seqnib,seqnib_table,prd,tag,flat,tallies"
)
RUN = ["run", CELL, "--count", 1001, "--seed", 4, "--save", ARRAYS, "--merge-window", 0.5, "--max-record", 4]
MAP = ["map", CELL, "--volume", "Tank", "--grid", "3,2,4", "--count", 1001, "--seed", 4]


@pytest.fixture
def mpirun(exe, tmp_path):
    """Starts ranks on this machine, which talk through shared memory."""
    launcher = shutil.which("mpirun")
    if not launcher or "Open MPI" not in subprocess.check_output([launcher, "--version"], text=True):
        pytest.skip("Open MPI is not on the path")

    def run(*words, status=0):
        options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1"]
        command = [launcher, *options, "--mca", "btl", "self,vader", *map(str, words)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def contents(folder):
    """Every file, less what a summary says of the machine."""
    found = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        found[file.relative_to(folder)] = file.read_bytes()
        if file.name == "summary.json":
            summary = json.loads(file.read_text())
            found[file.relative_to(folder)] = {
                key: value for key, value in summary.items() if key not in ("seconds", "launches", "device")
            }
    assert len(found) > 4
    return found


def shards(lucerna, command, suffix="", indices=(0, 1, 2)):
    for index in indices:
        lucerna(*command, "--shard", f"{index}/3", "--out", f"part{index}{suffix}")
    return [f"part{index}{suffix}" for index in indices]


def end_at_a_checkpoint(exe, tmp_path, command, ending):
    slow = [exe, *map(str, command), "--max-slot", "2", "--checkpoint", "0", "--out", "map.h5"]
    with subprocess.Popen(slow, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "map.h5.checkpoint").exists():
            time.sleep(0.01)
        process.send_signal(ending)
    return process.returncode


@pytest.mark.parametrize("events", [1, 2])
def test_three_shards_of_a_run_merge_to_the_same_bytes(lucerna, tmp_path, backend, events):
    command = [*RUN, "--events", events, "--backend", backend]
    lucerna(*command, "--out", "whole")
    lucerna("merge", *reversed(shards(lucerna, command)), "--out", "merged")
    assert contents(tmp_path / "merged") == contents(tmp_path / "whole")


def test_three_ranks_of_a_run_write_the_same_bytes(lucerna, mpirun, exe, tmp_path, backend):
    command = [*RUN, "--events", 2, "--backend", backend]
    lucerna(*command, "--out", "whole")
    assert mpirun("-n", 3, exe, *command, "--out", "ranks").stdout.count("Wrote") == 1
    assert contents(tmp_path / "ranks") == contents(tmp_path / "whole")
    assert sorted(os.listdir(tmp_path)) == ["ranks", "whole"]


def test_shards_may_outnumber_the_photons(lucerna, tmp_path):
    command = ["run", CELL, "--count", 2, "--save", ARRAYS, "--merge-window", 1]
    lucerna(*command, "--out", "whole")
    lucerna("merge", *shards(lucerna, command), "--out", "merged")
    assert contents(tmp_path / "merged") == contents(tmp_path / "whole")


def test_three_shards_of_a_map_merge_to_the_same_bytes(lucerna, tmp_path, backend):
    command = [*MAP, "--backend", backend]
    lucerna(*command, "--out", "whole.h5", "--threads", 1, "--max-slot", 999)
    time.sleep(1)  # so that a timestamp would show
    lucerna("merge", *shards(lucerna, command, ".h5", indices=(3, 1, 2)), "--out", "merged.h5")
    assert (tmp_path / "merged.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()


@pytest.mark.parametrize("goal", [[], ["--count", "1e5", "--error", "3%"]])
def test_three_ranks_of_a_map_write_the_same_bytes(lucerna, mpirun, exe, tmp_path, backend, goal):
    command = [*(MAP[:-4] if goal else MAP), *goal, "--backend", backend]
    lucerna(*command, "--out", "whole.h5")
    mpirun("-n", 3, exe, *command, "--max-slot", 500, "--checkpoint", 0, "--out", "ranks.h5")
    assert (tmp_path / "ranks.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["ranks.h5", "whole.h5"]


def test_ranks_go_on_from_the_checkpoint_of_one_process(lucerna, mpirun, exe, tmp_path):
    lucerna(*MAP, "--out", "whole.h5")
    assert end_at_a_checkpoint(exe, tmp_path, MAP, signal.SIGTERM) == -signal.SIGTERM
    assert "Resuming" in mpirun("-n", 2, exe, *MAP, "--out", "map.h5").stdout
    assert (tmp_path / "map.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()


def test_ranks_share_the_points_of_a_sweep(lucerna, mpirun, exe, tmp_path):
    command = ["sweep", CELL, "--count", 500, "--vary", "surface.cathode.EFFICIENCY=0.2:1:5"]
    lucerna(*command, "--out", "whole.csv")
    mpirun("-n", 3, exe, *command, "--out", "ranks.csv")
    assert (tmp_path / "ranks.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_map_resumes_to_the_same_bytes(lucerna, exe, tmp_path, backend, ending):
    command = [*MAP, "--backend", backend]
    lucerna(*command, "--out", "whole.h5")
    assert end_at_a_checkpoint(exe, tmp_path, command, ending) == -ending
    assert not (tmp_path / "map.h5").exists()

    assert "is a checkpoint" in lucerna("merge", "map.h5.checkpoint", "--out", "x.h5", status=2).stderr
    other = lucerna(*command, "--wavelength", 500, "--out", "map.h5", status=2)
    assert "checkpoint is of another setup" in other.stderr
    assert "Resuming" in lucerna(*command, "--out", "map.h5").stdout
    assert (tmp_path / "map.h5").read_bytes() == (tmp_path / "whole.h5").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["map.h5", "whole.h5"]


@pytest.mark.parametrize(("command", "suffix"), [(["run", CELL, "--count", 30, "--seed", 4], ""), (MAP, ".h5")])
def test_a_missing_repeated_or_foreign_shard_is_refused(lucerna, tmp_path, command, suffix):
    first, second, third = shards(lucerna, command, suffix)

    def refusal(*parts):
        message = lucerna("merge", *parts, "--out", f"merged{suffix}", status=2).stderr
        assert not (tmp_path / f"merged{suffix}").exists()
        return message

    assert "missing: 1/3" in refusal(first, third)
    assert "1/3 is repeated" in refusal(first, second, second, third)
    for foreign in (
        [*command[:-1], 5, "--shard", "2/3"],
        [*command, "--shard", "2/4"],
        [*command, "--set", "surface.cathode.REFLECTIVITY=0.3", "--shard", "2/3"],
    ):
        lucerna(*foreign, "--out", f"other{suffix}", "--overwrite")
        assert "foreign" in refusal(first, second, f"other{suffix}")


def test_shards_merge_after_their_geometry_has_moved(lucerna, tmp_path):
    shutil.copy(CELL, tmp_path / "here.gdml")
    parts = shards(lucerna, ["run", "here.gdml", "--count", 30])
    (tmp_path / "here.gdml").rename(tmp_path / "there.gdml")
    assert "set geometry=" in lucerna("merge", *parts, "--out", "merged", status=2).stderr
    lucerna("merge", *parts, "--set", "geometry=there.gdml", "--out", "merged")
    assert json.loads((tmp_path / "merged" / "summary.json").read_text())["photons"] == 30


def test_a_failed_rank_ends_the_job_and_says_why(mpirun, exe, tmp_path):
    rest = ["--count", 100, "--out", "out"]
    done = mpirun("-n", 2, exe, "run", CELL, *rest, ":", "-n", 1, exe, "run", "absent.gdml", *rest, status=2)
    assert "rank 2 of 3" in done.stderr
    assert "absent.gdml" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_another_launcher_is_refused_unless_each_process_has_its_own_work(lucerna, variable):
    command = ["run", CELL, "--count", 10, "--out", "out", "--overwrite"]
    launched = {variable: "3", "PMIX_RANK": None}
    assert "not Open MPI's" in lucerna(*command, env=launched, status=2).stderr
    lucerna(*command, "--shard", "1/3", env=launched)
    lucerna(*command, "--no-mpi", env=launched)


def test_mpi_is_not_loaded_without_a_launcher(lucerna):
    loaded = lucerna("run", CELL, "--count", 10, "--out", "out", env={"LD_DEBUG": "files"}).stderr
    assert "libc.so" in loaded
    assert "libmpi" not in loaded


def test_a_table_of_tubes_counts_by_its_rows_and_not_by_its_place(lucerna, tmp_path):
    for name in ["a.csv", "copy.csv"]:
        (tmp_path / name).write_text("id,qe_scale\n0,1\n")

    def run(shard, table):
        options = ["--count", 10, "--set", f"pmt.tubes={table}", "--shard", f"{shard}/2"]
        lucerna("run", CELL, *options, "--out", f"part{shard}", "--overwrite")

    run(0, "a.csv")
    run(1, "copy.csv")
    lucerna("merge", "part0", "part1", "--out", "whole")
    (tmp_path / "a.csv").write_text("id,qe_scale\n0,0.5\n")
    run(1, "a.csv")
    assert "foreign" in lucerna("merge", "part0", "part1", "--out", "mixed", status=2).stderr


def test_shards_of_format_1_still_merge(lucerna, tmp_path):
    stored = DATA.parent / "format-1" / "shards"
    assert "+" in json.loads((stored / "part0" / "shard.json").read_text())["job"]
    lucerna("merge", stored / "part0", stored / "part1", "--out", "whole")
    parts = [(stored / part / "hit.npy").read_bytes()[128:] for part in ["part0", "part1"]]
    assert (tmp_path / "whole" / "hit.npy").read_bytes()[128:] == b"".join(parts) != b""
