"""The window on Wayland, with Weston as a compositor that needs no screen; and what `doctor` says of a window."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from pictures import write_box
from test_window import display  # noqa: F401

needs_weston = pytest.mark.skipif(not shutil.which("weston"), reason="Weston is not installed")


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@contextlib.contextmanager
def weston(*options):
    """Gives the environment of its clients."""
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        env = {**os.environ, "XDG_RUNTIME_DIR": folder, "XDG_CONFIG_HOME": folder}
        env.pop("DISPLAY", None)
        command = ["weston", "--backend=headless-backend.so", "--socket=test", "--no-config", *options]
        with running(command, env=env, stderr=subprocess.DEVNULL):
            until(Path(folder, "test").exists)
            yield {**env, "WAYLAND_DISPLAY": "test"}


def state_when(file, condition):
    return until(lambda: file.exists() and condition(state := json.loads(file.read_text())) and state)


@needs_weston
def test_at_twice_the_scale_the_window_fits_the_screen_and_has_an_app_id(exe, tmp_path):
    write_box(tmp_path)
    command = [exe, "view", "box.toml", "--state-file", "state.json"]
    with (
        weston("--width=800", "--height=500", "--scale=2") as env,
        (tmp_path / "protocol.txt").open("w") as log,
        running(command, cwd=tmp_path, env={**env, "WAYLAND_DEBUG": "client"}, stderr=log),
    ):
        width, height = state_when(tmp_path / "state.json", lambda state: state["frames"] > 2)["size"]
    assert 600 <= width <= 800
    assert 400 <= height <= 500
    assert 'set_app_id("lucerna")' in (tmp_path / "protocol.txt").read_text()


@needs_weston
def test_a_window_that_is_not_seen_stops_its_animation(exe, tmp_path):
    # When Weston blanks its screen it stops asking for frames, just as it does for a window that is minimised.
    file = tmp_path / "state.json"
    command = [exe, "view", "example:fibre.toml", "--count", "500", "--state-file", file]
    with weston("--width=400", "--height=300", "--idle-time=3") as env, running(command, env=env):
        frames = state_when(file, lambda state: state["event"] and state["idle"] and state["playing"])["frames"]
        time.sleep(1.2)
        assert json.loads(file.read_text())["frames"] == frames


def test_a_stale_wayland_variable_does_not_hide_x11_and_doctor_finds_the_windows_interop(lucerna, display, backend):  # noqa: F811
    lines = lucerna("doctor", env={"DISPLAY": display, "WAYLAND_DISPLAY": "/nonexistent"}).stdout.splitlines()
    at = next(i for i, line in enumerate(lines) if line.startswith("Window"))
    assert "OpenGL" in lines[at]
    assert "none" not in lines[at]
    if backend == "cuda" and "NVIDIA" in lines[at]:
        assert "works" in lines[at + 1]
