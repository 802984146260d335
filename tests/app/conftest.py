"""Fixtures for the tests that run the built program."""

import functools
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--exe", default=ROOT / "build" / "lucerna", type=Path, help="the program to test")
    parser.addoption("--shared", default=ROOT.parent / "shared", type=Path, help="the reference data, if any")


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Likewise a hang-up under nohup. Programs inherit an ignored signal, but not a handler.
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@functools.cache
def backends_of(exe):
    with tempfile.TemporaryDirectory() as folder:
        command = [exe, "run", "example:tank.gdml", "--count", "1", "--backend", "cuda", "--out", Path(folder, "out")]
        works = subprocess.run(command, capture_output=True, check=False).returncode == 0
    return ["cpu", "cuda"] if works else ["cpu"]


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", backends_of(metafunc.config.getoption("exe").resolve()))


@pytest.fixture(scope="session")
def exe(request):
    return request.config.getoption("exe").resolve()


@pytest.fixture(scope="session")
def shared(request):
    """Other projects' detectors and reference results. Tests that need them are skipped without."""
    folder = request.config.getoption("shared").resolve()
    if not (folder / "reference").is_dir():
        pytest.skip("the reference data is not here")
    return folder


@pytest.fixture
def lucerna(exe, tmp_path):
    """Runs the program in the test's own folder, and checks its exit status. In `env`, None removes a variable."""

    def run(*args, status=0, env=None):
        environment = {key: value for key, value in {**os.environ, **(env or {})}.items() if value is not None}
        done = subprocess.run(
            [exe, *map(str, args)],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode in (status if isinstance(status, tuple) else [status]), done.stdout + done.stderr
        return done

    return run
