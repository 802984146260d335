"""The studies in the real window give what their commands give."""

import contextlib
import csv
import shutil
from pathlib import Path

import pytest
from driver import Window
from pictures import read_png
from test_window import display, pytestmark, wait_until_written  # noqa: F401

DATA = Path(__file__).resolve().parents[1] / "data" / "format-1"


@pytest.fixture
def window(exe, tmp_path, display):  # noqa: F811
    shutil.copy(DATA.parent / "cell" / "cell.gdml", tmp_path)
    (tmp_path / "cell.toml").write_text('geometry = "cell.gdml"\n[[source]]\nkind = "point"\ncount = 2000\n')
    with contextlib.closing(Window(exe, tmp_path, display, "cell.toml")) as opened:
        opened.attach()
        opened.wait_for_run(1)
        yield opened


def wait_for(window, control):
    window.wait(lambda state: control in state["controls"] and not state["work"])


def saved(window, name):
    window.choose_file(name)
    return wait_until_written(window, name)


def test_a_map_fills_stops_goes_on_and_shows_one_sensor(window, lucerna, tmp_path):
    window.click("tab Light map")
    window.fill("Per voxel", "1e9")
    window.click("Make map")
    window.wait(lambda state: "map-slice-z" in state["controls"] and state["work"] == ["Light map"])
    window.click("Stop Light map")
    wait_for(window, "Go on")

    window.fill("Per voxel", "40")
    window.click("Go on")
    wait_for(window, "Make map")
    window.click("Save map")
    lucerna("map", "cell.toml", "--volume", "Tank", "--grid", "15,15,15", "--count", 40, "--out", "batch.h5")
    assert saved(window, "window.h5").read_bytes() == (tmp_path / "batch.h5").read_bytes()

    window.fill("map sensor", "7")
    assert window.settle()["picked"]["sensor"] == 7
    window.move(*window.place("map-slice-y"))
    window.click("save plot", "as csv")
    header, *rows = csv.reader(saved(window, "slice.csv").read_text().splitlines())
    assert header[3].endswith("sensor 7")
    below, above = (sum(float(row[3] or 0) for row in rows if sign * float(row[2]) > 0) for sign in (-1, 1))
    assert below > 2 * above


def test_a_sweep_gives_the_table_of_the_command(window, lucerna, tmp_path):
    window.click("tab Sweep")
    window.click("Values")
    window.key("ctrl+a")
    window.type("0:50:3")
    window.fill("With a curve for each", "run.seed")  # the values that it offers must be whole
    window.click("Run sweep")
    wait_for(window, "sweep")
    window.click("Save table")
    lucerna(
        "sweep", "cell.toml", "--vary", "source.position.z=0:50:3", "--vary", "run.seed=0:5:6", "--out", "batch.csv"
    )
    assert saved(window, "window.csv").read_text() == (tmp_path / "batch.csv").read_text()


def test_the_worst_history_opens_in_the_scene(window, lucerna, tmp_path):
    run = ["run", "cell.toml", "--count", 5000, "--save", "photon,seq,record,tallies"]
    lucerna(*run, "--out", "a")
    lucerna(*run, "--set", "surface.cathode.EFFICIENCY=0.3", "--out", "b")
    window.click("tab Compare")
    window.fill("Folder A", "a")
    window.fill("Folder B", "b")
    window.click("Compare folders", "Open it in the scene")
    state = window.wait(lambda state: state["file"].endswith("b") and state["tab"] == "scene" and not state["work"])
    histories = dict(csv.reader((tmp_path / "b" / "histories.csv").read_text().splitlines()))
    assert state["event"]["chosen_photons"] == int(histories["TO SA"])


def test_a_map_opens_without_its_detector(lucerna, tmp_path):
    shutil.copy(DATA / "map.h5", tmp_path)
    for name, file in ("alone.png", "map.h5"), ("beside.png", DATA / "map.h5"):
        lucerna("view", file, "--tab", "map", "--screenshot", name, "--size", "800x500")
        assert (tmp_path / name).stat().st_size > 10_000


def test_a_map_alone_on_white_has_no_controls(lucerna, tmp_path):
    lucerna(
        "view", DATA / "map.h5", "--screenshot", "map.png", "--size", "480x360", "--no-ui", "--set", "view.white=true"
    )
    pixels = read_png(tmp_path / "map.png")
    assert (pixels[5:-5, 2] == 255).all()
    coloured = pixels.max(axis=2) - pixels.min(axis=2) > 40
    assert coloured[:, :200].mean() > 0.1  # slices, where the controls would be
