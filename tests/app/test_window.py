"""The real window, worked as a user would."""

import contextlib
import csv
import math
import os
import shutil
import subprocess
import time
import tomllib

import numpy as np
import pytest
from driver import Window
from dropping import drop
from pictures import GDML, HEIGHT_MM, SENSORS, SETUP, read_png, write_box

pytestmark = pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")


@pytest.fixture(scope="module")
def display():
    """The test runner's, or else one of its own."""
    if os.environ.get("DISPLAY"):
        yield os.environ["DISPLAY"]
        return
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()


@pytest.fixture
def window(exe, tmp_path, display):
    """On the box, with its event run."""
    write_box(tmp_path)
    with contextlib.closing(Window(exe, tmp_path, display, "box.toml")) as opened:
        opened.attach()
        opened.wait_for_run(1)
        yield opened


def in_picture(window, x, z):
    left, top, right, bottom = window.settle()["controls"]["picture"]
    scale = (bottom - top) / HEIGHT_MM
    return round((left + right) / 2 + x * scale), round((top + bottom) / 2 - z * scale)


def rows_of(file):
    with file.open(newline="") as table:
        return list(csv.DictReader(table))


def wait_until_written(window, name):
    window.wait(lambda state: state["message"].startswith("Wrote") and state["message"].endswith(name))
    window.key("Escape")
    return window.folder / name


def chosen(window):
    return window.settle()["event"]["chosen_photons"]


def test_picks_and_filters_agree_with_the_arrays_of_a_batch_run(window, lucerna, tmp_path):
    lucerna("run", "box.toml", "--save", "hit,photon,record", "--out", "batch")
    hits = np.load(tmp_path / "batch" / "hit.npy")
    by_sensor = {int(row["id"]): int(row["hits"]) for row in rows_of(tmp_path / "batch" / "sensors.csv")}
    assert window.state["event"]["hits"] == len(hits)

    window.click_at(*in_picture(window, *SENSORS[13]))
    assert window.state["picked"] == {"sensor": 13, "face": ["Tank", "Tile"]}
    assert chosen(window) == by_sensor[13]
    window.click_at(*in_picture(window, 0, 0))
    assert window.state["picked"] == {"face": ["Tank", "Ball"]}
    assert chosen(window) == 20000

    last_flags = np.load(tmp_path / "batch" / "photon.npy").view(np.uint32)[:, 3, 0] & 0xFFFF
    window.click("tab Histories", "row TO AB")
    assert chosen(window) == (last_flags == 8).sum()
    window.key("Escape")

    window.drag(window.place("hit_times", 0.3), window.place("hit_times", 0.6))
    low, high = window.state["event"]["times"]
    assert chosen(window) == ((hits[:, 0, 3] >= np.float32(low)) & (hits[:, 0, 3] <= np.float32(high))).sum() > 0
    window.key("Escape")

    number = int(np.nonzero(last_flags == 64)[0][5])
    window.fill("photon number", str(number))
    assert window.wait(lambda state: "photon" in state["picked"])["picked"] == {"photon": number, "flags": ["TO", "SD"]}

    window.click("tab Sensors", "first sensor")
    assert window.state["picked"]["sensor"] == max(by_sensor, key=by_sensor.get)
    window.click("tab Scene")
    assert window.settle()["tab"] == "scene"

    # The light is a ball of 225 mm about the source, and the photon at its rim flies across the line of sight.
    rim = np.array([200 - 222, 150])
    window.key("Escape")
    window.ctrl_click_at(*in_picture(window, *rim))
    first, second = np.load(tmp_path / "batch" / "record.npy")[window.state["picked"]["photon"], :2, 0]
    at_one_ns = first + (second - first) / second[3]
    assert math.dist(at_one_ns[[0, 2]], rim) < 15
    window.ctrl_click_at(*in_picture(window, -400, 0))
    assert "No photon" in window.state["message"]


def test_edits_can_be_run_undone_saved_and_opened_again(window, tmp_path):
    window.fill("Photons", "3e3")
    window.click("Run")
    assert window.wait_for_run(2)["event"]["photons"] == 3000
    window.key("ctrl+z")
    assert not window.state["modified"]
    window.key("ctrl+y")

    window.click("mode", "Live")
    window.drag(window.place("source 1"), in_picture(window, -300, 0))
    hits = window.wait(lambda s: s["runs"] > 2 and not s["work"] and not s["event"]["stale"])["event"]["hits"]
    window.drag(in_picture(window, 0, -150), in_picture(window, 200, -150))
    camera = window.state["camera"]
    assert camera["azimuth_deg"] < -100

    window.key("ctrl+q")
    window.click("Cancel")
    window.key("ctrl+shift+s")
    window.choose_file("moved")
    window.wait(lambda state: state["file"].endswith("moved.toml") and not state["modified"])
    source = tomllib.loads((tmp_path / "moved.toml").read_text())["source"][0]
    assert source["count"] == 3000
    assert math.dist(source["position"], (-300, 0, 0)) < 10

    runs = window.state["runs"]
    window.fill("Photons", "500")
    window.wait_for_run(runs + 1)
    window.click("File", "Recent", str(tmp_path / "moved.toml"), "Discard")
    state = window.wait_for_run(runs + 2)
    assert (state["event"]["photons"], state["event"]["hits"], state["camera"]) == (3000, hits, camera)

    window.xdotool("key", "ctrl+q")
    assert window.process.wait(60) == 0


def test_arrays_plots_and_pictures_are_exported(window):
    hits = window.state["event"]["hits"]
    window.click("File", "Export array", "hit")
    window.choose_file("hits.csv")
    assert len(rows_of(wait_until_written(window, "hits.csv"))) == hits

    window.move(*window.place("hit_times"))
    window.click("save plot", "as csv")
    window.choose_file("times")
    assert sum(int(row["count"]) for row in rows_of(wait_until_written(window, "times.csv"))) == hits

    left, top, right, bottom = window.state["controls"]["hit_times"]
    window.move(*window.place("hit_times"))
    window.click("save plot", "as white png")
    window.choose_file("times")
    pixels = read_png(wait_until_written(window, "times.png"))
    assert pixels.shape == (3 * int(bottom - top), 3 * int(right - left), 3)
    assert (pixels[[0, -1]] == 255).all()
    assert (pixels[..., 2] > pixels[..., 0] + 20).mean() > 0.05  # the bars
    assert (pixels.max(axis=2) < 80).mean() > 0.005  # the words

    window.key("ctrl+p")
    window.fill("Width", "400")
    window.fill("Height", "300")
    window.click("On white", "Save…")
    window.choose_file("print")
    pixels = read_png(wait_until_written(window, "print.png"))
    assert pixels.shape == (300, 400, 3)
    assert (pixels[150, 5] == 255).all()
    assert pixels[150, 200].max() < 230


def test_an_override_is_run_and_written_and_a_stored_event_is_laid_over(window, lucerna, tmp_path):
    plain = window.state["event"]
    window.click("section Sources", "section Property overrides", "Add an override", "override action", "Set to")
    window.key("F5")
    assert window.wait_for_run(2)["event"] == plain  # the value that it starts from is the file's
    window.fill("Value", "400")
    window.key("F5")
    murky = window.wait_for_run(3)["event"]
    window.click("File", "Write results…")
    window.choose_file("murky")
    written = wait_until_written(window, "murky")
    lucerna("run", "box.toml", "--set", "material.Water.ABSLENGTH=400", "--out", "batch")
    assert (written / "hit.npy").read_bytes() == (tmp_path / "batch" / "hit.npy").read_bytes()
    assert len(np.load(written / "hit.npy")) == murky["hits"] < 0.5 * plain["hits"]

    lucerna("run", "box.toml", "--count", 3000, "--save", "photon,record", "--out", "stored")
    by_sensor = {int(row["id"]): int(row["hits"]) for row in rows_of(tmp_path / "stored" / "sensors.csv")}
    window.click("File", "Lay event over detector…")
    window.choose_file("stored")
    state = window.wait_for_run(4)
    assert (state["file"], state["event"]["folder"]) == (str(tmp_path / "box.toml"), str(tmp_path / "stored"))
    assert (state["event"]["photons"], state["event"]["hits"]) == (3000, sum(by_sensor.values()))
    window.click_at(*in_picture(window, *SENSORS[11]))
    assert chosen(window) == by_sensor[11]


def test_a_dropped_file_opens_and_the_audit_slices_across_its_overlap(window, tmp_path):
    # The ball now dips 10 mm into a tile, whose face lies in the section's usual plane.
    dented = tmp_path / "dented ü ##1.gdml"
    dented.write_text(GDML.replace('<position y="300"/>', '<position x="300" y="370" z="300"/>'))
    setup = tmp_path / "dented ü ##1.toml"
    setup.write_text(SETUP.replace("box.gdml", dented.name), encoding="utf-8")
    drop(window, dented, setup)
    window.wait(lambda state: state["message"] == "Drop one file at a time")
    drop(window, setup)
    assert window.wait_for_run(2)["file"] == str(setup)

    window.click("tab Audit", "finding overlap")
    assert window.place("flaw") == pytest.approx(window.place("picture"), abs=1)
    state = window.state
    assert (state["tab"], state["section"]["normal"][1]) == ("section", 0)
    assert math.dist(state["section"]["centre"], (300, 445, 300)) < 15
    window.click("tab Scene")
    window.wait(lambda now: math.dist(now["target"], state["section"]["centre"]) < 1e-6)


def test_a_long_run_stops_and_a_broken_file_leaves_the_work_as_it_was(window, tmp_path):
    before = window.state["event"]
    window.fill("Photons", "1e12")
    window.key("F5")
    window.wait(lambda state: state["work"] == ["Running"])
    window.click("Stop")
    assert window.wait(lambda state: not state["work"])["event"] == {**before, "stale": True}
    window.key("ctrl+z")

    (tmp_path / "broken.gdml").write_text(GDML.replace('ref="ball"', 'ref="bal"'))
    window.key("ctrl+o")
    window.choose_file("broken.gdml")
    state = window.wait(lambda state: state["message"])
    assert "broken.gdml" in state["message"]
    assert (state["file"], state["event"]) == (str(tmp_path / "box.toml"), before)
    window.key("Escape")

    (tmp_path / "box.gdml").write_text(GDML.replace('y="450"', 'y="150"'))
    assert window.wait_for_run(2)["event"]["hits"] > 1.3 * before["hits"]

    frames = window.wait(lambda state: state["idle"])["frames"]
    time.sleep(1.2)
    assert window.state["frames"] == frames


def test_accumulating_adds_whole_events(window):
    photons = window.state["event"]["photons"]
    event = window.accumulate(3)
    assert event["photons"] == event["events"] * photons
