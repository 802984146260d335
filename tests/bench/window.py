#!/usr/bin/env python3
"""Time the real window on the X display: orbiting, and while a long run shares the card. Needs xdotool."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SECONDS = 3.0
EMPTY = """<gdml><materials><material name="Air" Z="7"><D value="0.001"/><atom value="14"/></material></materials>
<solids><box name="hall" x="1000" y="1000" z="1000"/></solids>
<structure><volume name="Hall"><materialref ref="Air"/><solidref ref="hall"/></volume></structure>
<setup name="Default" version="1"><world ref="Hall"/></setup></gdml>"""

State = dict[str, Any]


class Window:
    def __init__(self, process: subprocess.Popen[bytes], state_file: Path) -> None:
        self.process, self.state_file = process, state_file

    def wait(self, condition: Callable[[State], Any]) -> tuple[State, float]:
        """The first state that meets the condition, and when it was seen."""
        while self.process.poll() is None:
            if self.state_file.exists() and condition(state := json.loads(self.state_file.read_text("utf-8"))):
                return state, time.monotonic()
            time.sleep(0.002)
        raise SystemExit("the window closed")

    def rate(self, count: Callable[[State], int]) -> float:
        """A second, from one moment at which the count changes to another."""
        ends = []
        for pause in (SECONDS, 0):
            before = count(self.wait(bool)[0])
            ends.append(self.wait(lambda state: count(state) != before))  # noqa: B023
            time.sleep(pause)
        (first, begin), (last, end) = ends
        return (count(last) - count(first)) / (end - begin)

    @contextmanager
    def orbiting(self) -> Iterator[None]:
        left, top, right, bottom = self.wait(lambda state: "picture" in state["controls"])[0]["controls"]["picture"]
        search = ["xdotool", "search", "--onlyvisible", "--pid", str(self.process.pid)]
        window = subprocess.run(search, check=True, capture_output=True, text=True).stdout.split()[0]
        grip = [str(round(left + 0.1 * (right - left))), str(round((top + bottom) / 2))]
        subprocess.run(
            ["xdotool", "mousemove", "--window", window, *grip, "sleep", "0.2", "mousedown", "1"], check=True
        )
        sweep = [f"mousemove_relative -- {way} 0 sleep 0.002" for way in (2, -2) for _ in range(400)]
        with subprocess.Popen(["xdotool", *" ".join(10 * sweep).split()]) as mouse:
            time.sleep(0.5)
            yield
            mouse.kill()
        subprocess.run(["xdotool", "mouseup", "1"], check=True)


@contextmanager
def opened(exe: Path, folder: Path, *arguments: str | Path) -> Iterator[Window]:
    state_file = folder / "state.json"
    state_file.unlink(missing_ok=True)
    command = [exe, "view", *arguments, "--size", "1920x1080", "--state-file", state_file]
    with subprocess.Popen(command, env={**os.environ, "XDG_CONFIG_HOME": str(folder)}) as process:
        try:
            yield Window(process, state_file)
        finally:
            process.kill()


def frames(state: State) -> int:
    return int(state["frames"])


def photons(state: State) -> int:
    return int(state["event"]["photons"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="a detector or a setup")
    parser.add_argument("--exe", type=Path, default=ROOT / "build" / "lucerna")
    parser.add_argument("--count", type=float, default=5e9, help="photons of the long run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "empty.gdml").write_text(EMPTY, encoding="utf-8")
        for label, file in (("An empty scene", folder / "empty.gdml"), ("The detector", options.file)):
            with opened(options.exe, folder, file, "--count", "1e6") as window:
                window.wait(lambda state: state["frames"] > 2 and not state["work"])
                with window.orbiting():
                    print(f"{label}, orbiting: {window.rate(frames):.0f} frames/s")

        alone = [options.exe, "run", options.file, "--count", f"{options.count / 25:.0f}", "--save", "hitlitemerged"]
        subprocess.run([*alone, "--out", folder / "alone"], check=True, capture_output=True)
        summary = json.loads((folder / "alone" / "summary.json").read_text("utf-8"))
        speed = summary["photons"] / summary["seconds"]["transport"]
        print(f"With no window: {speed / 1e6:.1f} M photons/s")

        with opened(options.exe, folder, options.file, "--count", f"{options.count:.0f}") as window:
            started = window.wait(lambda state: state["work"])[1]
            print(f"First hits after {window.wait(lambda s: s['event'] and s['event']['hits'])[1] - started:.2f} s")
            time.sleep(SECONDS)
            print(f"During the run: {window.rate(frames):.1f} frames/s, {window.rate(photons) / speed:.0%} of that")
            with window.orbiting():
                print(f"And orbiting: {window.rate(frames):.1f} frames/s, {window.rate(photons) / speed:.0%}")


if __name__ == "__main__":
    main()
