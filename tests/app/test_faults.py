"""What the program does when the machine lacks something, or a library stumbles."""

import json
import resource
import subprocess

import pytest

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
RUN = ["run", "example:rainbow.toml", "--count", "1000"]


def test_without_a_gpu_auto_falls_back_and_cuda_fails(lucerna, tmp_path):
    assert "Using the CPU: " in lucerna(*RUN, "--out", "auto", env=NO_GPU).stdout
    assert json.loads((tmp_path / "auto" / "summary.json").read_text())["backend"] == "cpu"

    failure = lucerna(*RUN, "--backend", "cuda", "--out", "cuda", env=NO_GPU, status=1)
    assert len(failure.stderr.splitlines()) == 1
    assert not (tmp_path / "cuda").exists()


def test_a_place_that_cannot_be_written_is_named(exe):
    done = subprocess.run([exe, *RUN, "--out", "/proc/results"], capture_output=True, text=True, check=False)
    assert done.returncode in (1, 2)
    assert done.stderr.startswith("lucerna: /proc/results")
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize("megabytes", [380, 420, 500])
def test_a_failed_allocation_makes_launches_smaller(exe, lucerna, tmp_path, megabytes):
    # In one launch these photons would take 640 MB, and the program is given fewer addresses than that in all.
    words = [*RUN[:2], "--count", "4e6", "--max-slot", "4e6", "--backend", "cpu", "--threads", "1", "--save", "hit"]
    subprocess.run(
        [exe, *words, "--out", tmp_path / "short"],
        capture_output=True,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20)),
    )
    lucerna(*words, "--out", "ample")
    launches = [json.loads((tmp_path / name / "summary.json").read_text())["launches"] for name in ("short", "ample")]
    assert launches[0] > launches[1]
    assert (tmp_path / "short" / "hit.npy").read_bytes() == (tmp_path / "ample" / "hit.npy").read_bytes()


@pytest.mark.parametrize("line", ["[[*t.category]]", "[(run]", "ÿþseed = 1", "seed = 1 µm"])
def test_a_line_that_trips_the_toml_library_is_refused(lucerna, tmp_path, line):
    (tmp_path / "setup.toml").write_text(f'geometry = "example:tank.gdml"\n{line}\n', encoding="utf-8")
    assert "setup.toml:2: this is not valid TOML" in lucerna("run", "setup.toml", "--out", "out", status=2).stderr
