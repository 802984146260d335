"""The window shows what the files hold, writes what it shows, and loses nothing without asking."""

import contextlib
import json
import tomllib

import numpy as np
import pytest
from driver import Window
from pictures import GDML, SENSORS, SETUP, write_box
from test_window import chosen, display, in_picture, pytestmark, rows_of, wait_until_written, window  # noqa: F401

# ruff: noqa: F811


@pytest.mark.parametrize("array", ["hit", "hitlite", "hitmerged", "hitlitemerged"])
def test_a_stored_run_of_hits_shows_the_totals_of_its_summary(exe, lucerna, tmp_path, display, array):
    write_box(tmp_path)
    merging = ["--set", "run.merge_window=1"] if "merged" in array else []
    lucerna("run", "box.toml", "--save", array, *merging, "--out", "stored")
    summary = json.loads((tmp_path / "stored" / "summary.json").read_text())
    by_sensor = {int(row["id"]): int(row["hits"]) for row in rows_of(tmp_path / "stored" / "sensors.csv")}
    with contextlib.closing(Window(exe, tmp_path, display, "stored")) as opened:
        opened.attach()
        event = opened.wait_for_run(1)["event"]
        assert (event["photons"], event["hits"]) == (20000, summary["hits"])
        assert event["fates"][:3] == [summary["fates"][f] for f in ("detected", "surface_absorbed", "bulk_absorbed")]
        opened.key("Escape")
        opened.click_at(*in_picture(opened, *SENSORS[13]))
        assert chosen(opened) == by_sensor[13] > 0


def test_a_setup_edited_on_disk_is_read_again_and_saving_keeps_edits_and_comments(window, tmp_path):
    file = tmp_path / "box.toml"
    file.write_text("# Run 7.\n" + SETUP.replace("count = 20000", "count = 3000  # for a quick look"))
    assert window.wait_for_run(2)["event"]["photons"] == 3000
    window.fill("Photons", "4000")
    window.key("ctrl+s")
    window.wait(lambda state: not state["modified"])
    assert file.read_text().startswith("# Run 7.\n")
    assert "count = 4000  # for a quick look" in file.read_text()

    window.key("Escape")
    window.fill("Photons", "5000")
    edited = file.read_text().replace("count = 4000", "count = 600")
    file.write_text(edited)
    window.wait(lambda state: "changed on disk" in state["message"])
    window.key("ctrl+s")
    window.click("Cancel")
    assert file.read_text() == edited
    window.key("ctrl+s")
    window.click("Take the file's")
    assert window.wait_for_run(3)["event"]["photons"] == 600

    window.fill("Photons", "700")
    file.write_text(edited.replace("count = 600", "count = 800"))
    window.key("ctrl+s")
    window.click("Replace it")
    assert tomllib.loads(file.read_text())["source"][0]["count"] == 700


def test_a_finished_map_outlives_a_changed_detector_and_is_not_dropped_unasked(window, tmp_path):
    window.click("tab Light map")
    window.fill("Per voxel", "2")
    window.click("Make map")
    state = window.wait(lambda state: "map-slice-z" in state["controls"] and not state["work"])
    assert "out of date" not in state["controls"]

    (tmp_path / "box.gdml").write_text(GDML.replace('y="450"', 'y="150"'))
    window.wait_for_run(2)
    assert {"out of date", "map-slice-z"} <= window.settle()["controls"].keys()

    window.click("Make map", "Cancel")
    assert "out of date" in window.settle()["controls"]
    window.click("Make map", "Discard")
    window.wait(lambda state: "out of date" not in state["controls"] and not state["work"])

    window.key("ctrl+o")
    window.choose_file("box.gdml")
    window.click("Cancel")
    window.key("ctrl+q")
    window.click("Save…")
    window.choose_file("kept.h5")
    assert wait_until_written(window, "kept.h5").stat().st_size > 0
    window.xdotool("key", "ctrl+q")
    assert window.process.wait(60) == 0


def test_export_writes_every_accumulated_hit_in_each_format(window):
    window.accumulate(3)
    hits = window.state["event"]["hits"]
    for name, read in ("hits.csv", rows_of), ("hits.npy", np.load):
        window.click("File", "Export array", "hit")
        window.choose_file(name)
        window.wait(lambda state, name=name: state["message"].startswith("Wrote") and name in state["message"])
        window.key("Escape")
        assert len(read(window.folder / name)) == hits


def test_the_window_has_the_warnings_of_the_command_line(exe, lucerna, tmp_path, display):
    options = ["example:tank.gdml", "--count", "500", "--set", "run.max_bounce=1", "--set", "sensors.rule=tagged"]
    printed = lucerna("run", *options, "--out", "out")
    with contextlib.closing(Window(exe, tmp_path, display, *options)) as opened:
        opened.attach()
        warnings = opened.wait_for_run(1)["warnings"]
        assert "warnings" in opened.settle()["controls"]
    assert any("cut off" in warning for warning in warnings)
    assert len(warnings) == printed.stderr.lower().count("warning:") > 1
    assert all(warning in printed.stderr for warning in warnings)
