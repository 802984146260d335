"""Help, suggestions, `--version` and `doctor`."""

import re
import shlex
import shutil
import subprocess

import pytest

COMMANDS = "view run check trace scan export map sweep response sensitivity fit compare merge bench doctor".split()
NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None}


def findings(text):
    """Each subject's finding with any remedy. The interop lines are named for the subject above them."""
    found, subject = {}, None
    for line in text.splitlines()[1:]:
        name = line[:13].strip()
        subject = f"{subject} interop" if name == "interop" else name or subject
        found[subject] = found.get(subject, "") + line[13:]
    return found


def test_the_help_lists_every_command_and_has_an_example(lucerna):
    text = lucerna("--help").stdout
    assert re.findall(r"^  (\w+) ", text.split("SUBCOMMANDS:")[1], re.M) == COMMANDS
    assert "Example: lucerna " in text


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example_that_uses_its_own_options(lucerna, command):
    options, example = lucerna(command, "--help").stdout.split("Example: ")
    words = shlex.split(example)
    assert words[:2] == ["lucerna", command]
    assert {word for word in words if word.startswith("--")} <= set(re.findall(r"--[\w-]+", options))


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("docter", "doctor"),
        ("rnu example:tank.toml --out o", "run"),
        ("Check example:tank.gdml", "check"),
        ("--verison", "--version"),
        ("run example:rainbow.toml --out o --cuont 10", "--count"),
        ("run example:rainbow.toml --out o --max_bounce=10", "--max-bounce"),
        ("run example:rainbow.toml --otu o", "--out"),
        ("view --screenshoot a.png", "--screenshot"),
        ("run example:rainbow.toml --out o --set run.sead=1", "seed"),
        ("run example:rainbow.toml --out o --set source.raduis=1", "radius"),
        ("run example:rainbwo --out o", "example:rainbow.toml"),
        ("run example:rainbow.toml --out o --backend cdua", "cuda"),
        ("run example:rainbow.toml --out o --save hit,talies", "tallies"),
        ("run example:muon.toml --out o --set source.particle=protno", "proton"),
        ("scan art --polarisation unpolarsed --out o.csv", "unpolarised"),
    ],
)
def test_a_slip_gets_a_suggestion(lucerna, tmp_path, line, meant):
    assert re.search(f"did you mean '[a-z.]*{meant}'", lucerna(*line.split(), status=2).stderr)
    assert not any(tmp_path.iterdir())


def test_a_slip_in_a_setup_gets_its_line_and_a_suggestion(lucerna, tmp_path):
    (tmp_path / "a.toml").write_text('geometry = "example:rainbow.gdml"\n[run]\nmax_bonce = 3\n')
    assert re.search(r"a\.toml:3.*did you mean '[a-z.]*max_bounce'", lucerna("check", "a.toml", status=2).stderr)


def test_a_folder_named_nearly_as_a_command_is_opened(lucerna, tmp_path):
    (tmp_path / "runs").mkdir()
    assert "runs: " in lucerna("runs", status=2, env=NO_DISPLAY).stderr


def test_the_version_comes_first_and_then_what_was_found(lucerna):
    text = lucerna("--version").stdout
    assert re.fullmatch(r"lucerna \d+\.\d+\.\d+", text.splitlines()[0])
    found = findings(text)
    assert re.search(r"without CUDA|with CUDA \d+\.\d+ for sm_\d+", found["Built"])
    assert {"CPU", "Driver", "GPU", "Screenshots", "Screenshots interop"} <= found.keys()


def test_the_doctor_finds_what_a_run_uses(lucerna, backend):
    found = findings(lucerna("doctor", env=NO_DISPLAY).stdout)
    run = lucerna("run", "example:rainbow.toml", "--count", 1, "--out", "o").stdout
    assert found["GPU"].startswith("none") == ("Using the CPU" in run)
    assert re.search(r"no display.*-> .*lucerna-out", found["Window"])
    if backend == "cuda":
        assert "for CUDA up to" in found["Driver"]


def test_the_doctor_with_no_gpu_no_opengl_and_a_dead_display(lucerna, tmp_path):
    missing = {"CUDA_VISIBLE_DEVICES": "", "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    found = findings(lucerna("doctor", env={**NO_DISPLAY, **missing, "DISPLAY": "nonsense"}).stdout)
    assert re.match("none.*-> Everything runs on the CPU", found["GPU"])
    assert re.match("none.*install.*Mesa", found["Screenshots"])
    assert found["Screenshots interop"].startswith("none")
    assert found["Window"].startswith("none")


@pytest.mark.parametrize(("version", "shown", "too_old"), [(11040, "11.4", True), (12020, "12.2", False)])
def test_the_doctor_tells_an_old_driver(lucerna, tmp_path, version, shown, too_old):
    compiler = shutil.which("x86_64-conda-linux-gnu-gcc") or shutil.which("cc")
    if compiler is None:
        pytest.skip("no C compiler to make a stand-in driver with")
    (tmp_path / "driver.c").write_text(f"int cuDriverGetVersion(int* version) {{ *version = {version}; return 0; }}")
    subprocess.run([compiler, "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"], cwd=tmp_path, check=True)
    found = findings(lucerna("doctor", env={**NO_DISPLAY, "LD_LIBRARY_PATH": str(tmp_path)}).stdout)
    assert f"for CUDA up to {shown}" in found["Driver"]
    assert ("update it" in found["Driver"]) == too_old
    assert found["GPU"].startswith("none")
