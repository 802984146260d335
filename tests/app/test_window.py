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
from pictures import GDML, HEIGHT_MM, SENSORS, read_png, write_box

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

    window.key("ctrl+p")
    window.fill("Width", "400")
    window.fill("Height", "300")
    window.click("On white", "Save…")
    window.choose_file("print")
    pixels = read_png(wait_until_written(window, "print.png"))
    assert pixels.shape == (300, 400, 3)
    assert (pixels[150, 5] == 255).all()
    assert pixels[150, 200].max() < 230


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
    def press(place):
        """A click that does not wait for the window to settle, which it never does while events arrive."""
        window.xdotool("mousemove", "--window", window.id, *place)
        window.wait(lambda state: state["mouse"] == list(place))
        for action in ("mousedown", "mouseup"):
            inputs = window.state["inputs"]
            window.xdotool(action, 1)
            window.wait(lambda state, inputs=inputs: state["inputs"] > inputs)

    photons, stop = window.state["event"]["photons"], window.place("Stop")
    window.click("mode")
    press(window.place("Accumulate"))
    window.wait(lambda state: state["event"]["events"] >= 3)
    press(stop)
    event = window.wait(lambda state: state["answered"] and not state["work"])["event"]
    assert event["photons"] == event["events"] * photons
