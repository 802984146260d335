"""Other people's machines, as mocks."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CELL = ROOT / "tests" / "data" / "cell" / "cell.gdml"


def with_programs(folder, **scripts):
    """An environment in which those shell scripts stand for the programs of their names."""
    folder.mkdir(exist_ok=True, parents=True)
    for name, script in scripts.items():
        program = folder / name.replace("_", "-")
        program.write_text(f"#!/bin/bash\n{script}\n")
        program.chmod(0o755)
    return {"PATH": f"{folder}:/usr/bin:/bin"}


@pytest.mark.parametrize(
    ("answer", "chosen"),
    [
        ("echo 8.0; echo 8.0; echo 7.5", "75;80"),
        ("echo 6.1; echo 8.6", "86"),
        ("echo 6.1", ""),
        ("echo 'Failed to initialize NVML'; echo 'NVML library version: 570.8'; exit 18", ""),
        ("echo 'Field \"compute_cap\" is not a valid field to query.'; exit 2", ""),
        ("echo 13.0", "120-virtual"),
    ],
)
def test_only_cards_that_can_run_the_kernels_choose_the_build(tmp_path, answer, chosen):
    env = with_programs(tmp_path, nvidia_smi=answer)
    assert subprocess.check_output([ROOT / "cmake" / "gpu-architectures"], env=env, text=True).strip() == chosen
    assert subprocess.check_output([ROOT / "cmake" / "gpu-architectures"], env=env | {"CUDAARCHS": "70"}) == b"70\n"


def test_the_build_starts_on_nfs_with_an_old_driver_and_notices_a_new_card(tmp_path):
    shutil.copytree(ROOT / "cmake", tmp_path / "cmake")
    shutil.copy(ROOT / "environment.yml", tmp_path)
    tools = {
        # On NFS, a lock needs a descriptor that is open for writing.
        "flock": "grep -q '^flags:.*[12]$' /proc/self/fdinfo/$1 && echo locked >>log",
        "micromamba": "[[ $CONDA_OVERRIDE_CUDA ]] && mkdir .env",
        "cmake": "mkdir -p build; touch build/build.ninja; echo configured >>log\n"
        'echo "LUCERNA_GPUS_SEEN:INTERNAL=$(cmake/gpu-architectures)" >build/CMakeCache.txt',
        "ninja": "true",
    }
    for card, configurations in (("", 1), ("8.0", 2), ("8.0", 2), ("", 2), ("9.0", 3)):
        env = with_programs(tmp_path / "bin", nvidia_smi=f"echo {card}", **tools)
        subprocess.run([tmp_path / "cmake" / "prepare"], env=env, check=True)
        assert (tmp_path / "log").read_text().count("configured") == configurations
    assert (tmp_path / "log").read_text().count("locked") == 5


def test_a_file_is_read_where_locks_cannot_be_had(lucerna, tmp_path):
    lucerna("run", CELL, "--count", 100, "--out", "run.h5")
    with (tmp_path / "run.h5").open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        lucerna("export", "run.h5", "--out", "hits.csv", env={"HDF5_USE_FILE_LOCKING": None})


def test_launchers_that_cannot_share_the_work_are_refused_and_a_terminal_is_not(lucerna):
    run = ["run", CELL, "--count", 10, "--backend", "cpu", "--overwrite", "--out", "out"]
    assert "--shard" in lucerna(*run, env={"PMI_PORT": "node:4000", "PMI_ID": "1"}, status=2).stderr
    assert "--shard" in lucerna(*run, env={"SLURM_STEP_NUM_TASKS": "4"}, status=2).stderr
    lucerna(*run, env={"SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "40000"})


def test_ranks_of_a_plain_pmix_launcher_share_the_work_and_a_bound_one_says_so(exe, tmp_path):
    launcher = shutil.which("mpirun")
    if not launcher or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs Open MPI and two CPUs")
    options = [
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,vader",
        "-n",
        "2",
    ]
    # As under prterun, which does not set Open MPI's own variables.
    rank = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "env", "-u", "OMPI_COMM_WORLD_SIZE", exe]
    run = ["run", CELL, "--count", "100", "--backend", "cpu", "--out", "out"]
    said = subprocess.check_output([launcher, *options, *rank, *run], cwd=tmp_path, text=True)
    assert said.count("Wrote out") == 1
    assert "--bind-to none" in said
