"""The example program with the offload, against Geant4 alone. Run bindings/geant4/prepare first."""

import csv
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILT = ROOT / "build" / "geant4"
EVENTS = 40
WAYS = ["surface", "action", "entry"]


def start(way, commands, folder):
    """In Geant4's environment, which says where its data are."""
    Path(folder, "run.mac").write_text(commands)
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
    command = [tool, "run", "--prefix", BUILT / "env", BUILT / "tile", way, "run.mac"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("G4")}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600, check=False
    )


@functools.cache
def run(way, mode, threads=2, before="", events=EVENTS):
    """Returns the columns of the hits, and what was printed."""
    with tempfile.TemporaryDirectory() as folder:
        done = start(
            way,
            f"/run/numberOfThreads {threads}\n/lucerna/mode {mode}\n/run/initialize\n{before}\n/run/beamOn {events}\n",
            folder,
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        with Path(folder, "hits.csv").open() as lines:
            rows = sorted(tuple(row) for row in list(csv.reader(lines))[1:])
    names = ["event", "sensor", "time", "energy", "x", "y", "z", "parent"]
    hits = {name: np.array([float(row[i]) for row in rows]) for i, name in enumerate(names)}
    return {**hits, "process": np.array([row[-1] for row in rows])}, done.stdout + done.stderr


def per_event(hits, weights):
    return np.bincount(hits["event"].astype(int), weights, EVENTS)


def pull_of_share(ours, theirs, choose):
    """Of the share of the hits that `choose` takes. Hits of one event are alike, so the errors come from the events."""
    found = []
    for hits in (ours, theirs):
        chosen, everything = per_event(hits, choose(hits)), per_event(hits, None)
        share = chosen.sum() / everything.sum()
        found.append((share, np.sum((chosen - share * everything) ** 2) / everything.sum() ** 2))
    return (found[0][0] - found[1][0]) / np.sqrt(found[0][1] + found[1][1] + 1e-12)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("way", WAYS)
def test_the_hits_are_those_of_geant4_alone(way, threads):
    (ours, printed), (theirs, _) = run(way, "on", threads), run(way, "off")
    assert "did not find" not in printed
    counts = [per_event(hits, None) for hits in (ours, theirs)]
    assert abs(counts[0].mean() - counts[1].mean()) < 4 * np.sqrt(sum(each.var(ddof=1) for each in counts) / EVENTS)
    choices = {f"sensor {i}": lambda hits, i=i: hits["sensor"] == i for i in range(4)}
    choices |= {f"before {limit} ns": lambda hits, limit=limit: hits["time"] < limit for limit in (1, 3, 10, 30)}
    choices["Cerenkov"] = lambda hits: hits["process"] == "Cerenkov"
    choices["blue"] = lambda hits: hits["energy"] > 2.8
    choices["on the face by the slab"] = lambda hits: np.abs(hits["y"] + 1) < 1e-3
    choices["on the left"] = lambda hits: hits["x"] < 0
    for name, choose in choices.items():
        assert abs(pull_of_share(ours, theirs, choose)) < 4, name
    assert np.mean(ours["parent"] == 1) > 0.5


@pytest.mark.parametrize("way", WAYS)
def test_the_threads_change_nothing(way):
    one, four = run(way, "on", 1)[0], run(way, "on", 4)[0]
    assert all(np.array_equal(one[name], four[name]) for name in one)


@pytest.mark.parametrize("way", ["surface", "entry"])
def test_both_engines_agree_on_the_same_light(way):
    printed = run(way, "compare")[1]
    ours, theirs = map(int, re.search(r"hits (\d+), and Geant4 (\d+)", printed).groups())
    assert ours > 20_000
    assert abs(ours - theirs) < 4 * np.sqrt(ours + theirs)
    assert "the two agree" in printed


def test_primary_photons_are_offloaded():
    gun = "/gun/particle opticalphoton\n/gun/energy 3 eV\n/gun/position 5 0 0 m\n"
    gun += "/gun/polarization 1 0 0\n/gun/direction 0 1 0.3\n/gun/number 500"
    ours, theirs = (run("surface", mode, 2, gun, 10)[0] for mode in ("on", "off"))
    assert set(ours["process"]) == {"primary"}
    assert abs(len(ours["time"]) - len(theirs["time"])) < 4 * np.sqrt(2 * len(theirs["time"]))
    # Most reflect once within the slab, and so go straight on towards its edge at the group velocity of 3 eV.
    path, speed = 49.5 / np.cos(np.radians(30)) * np.hypot(1, 0.3), 164.83
    assert [np.median(hits["time"]) for hits in (ours, theirs)] == pytest.approx([path / speed] * 2, rel=2e-3)


def test_a_border_from_the_world_detects():
    gun = "/gun/particle opticalphoton\n/gun/energy 3 eV\n/gun/position 0 0 50 mm\n"
    hits = run("surface", "on", 2, gun + "/gun/polarization 1 0 0\n/gun/number 500", 10)[0]
    expected = 5000 * (1 - 0.2) * 0.4
    assert abs(len(hits["time"]) - expected) < 4 * np.sqrt(expected)


def test_each_run_takes_the_physics_as_it_then_is():
    clear = "/run/beamOn 1\n/process/inactivate OpAbsorption"
    assert len(run("surface", "on", 2, clear)[0]["time"]) > 1.2 * len(run("surface", "on", 1)[0]["time"])


def test_what_cannot_be_done_stops_the_run_with_its_name(tmp_path):
    done = start("entry", "/lucerna/detectOnEntry nothing\n/run/initialize\n/run/beamOn 1\n", tmp_path)
    assert done.returncode != 0
    assert "no volume has the sensitive detector 'nothing'" in done.stdout + done.stderr


def test_the_page_shows_the_examples_own_lines(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "geant4.md").read_text(), re.DOTALL))
    example = "".join(file.read_text() for file in (ROOT / "bindings" / "geant4" / "example").iterdir())
    for line in (blocks["cpp"] + blocks["cmake"]).splitlines():
        assert line.strip() in example
    done = start("surface", blocks["text"], tmp_path)
    assert done.returncode == 0
    assert "the two agree" in done.stdout
