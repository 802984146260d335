"""Whole jobs of a designer, done in the real window with the mouse and the keys."""

import contextlib
import shutil
import tomllib

import h5py
import numpy as np
import pytest
from driver import Window
from results import columns, near, sets, summary
from test_design import GDML, SETUP
from test_window import display  # noqa: F401

pytestmark = pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")


@pytest.fixture
def open_window(exe, tmp_path, display):  # noqa: F811
    with contextlib.ExitStack() as windows:

        def opened(*arguments):
            window = windows.enter_context(
                contextlib.closing(Window(exe, tmp_path, display, *arguments, size="1280x720"))
            )
            window.attach()
            window.wait_for_run(1)
            return window

        yield opened


def saved_setup(window):
    window.key("ctrl+shift+s")
    window.choose_file("saved.toml")
    window.wait(lambda state: state["file"].endswith("saved.toml"))
    return tomllib.loads((window.folder / "saved.toml").read_text())


def after_run(window, action):
    runs = window.state["runs"]
    action()
    return window.wait_for_run(runs + 1)


def test_a_crystal_is_redesigned_against_a_pin(open_window, lucerna, tmp_path):
    window = open_window("example:crystal.toml")
    before = window.state["event"]["hits"]
    window.click("Pin", "section Sources", "section Geometry")
    after_run(window, lambda: window.fill("define length", "40"))
    window.click("tab Volumes", "volume Wrap")
    state = after_run(window, lambda: window.click("Reflectors…", "titanium-dioxide"))
    window.look("crystal")
    change, error = state["event"]["change"]
    assert change == pytest.approx(100 * (state["event"]["hits"] / before - 1))
    assert 1 < error < 4 < -change / 3

    window.click("Pin", "tab Compare", "Pin 1 as A", "Pin 2 as B", "Compare folders")
    window.place("A and B differ")
    window.click("tab Sweep", "Vary")
    window.type("define.length")
    window.click("Values")
    window.key("ctrl+a")
    window.type("10:40:3")
    window.click("Run sweep")
    window.wait(lambda state: state["answered"] and not state["work"])
    window.look("sweep")
    window.click("Save table")
    window.choose_file("sweep.csv")
    window.wait(lambda state: (tmp_path / "sweep.csv").exists())
    assert columns(tmp_path / "sweep.csv")["hits"][-1] == state["event"]["hits"]

    window.click("File", "Write the detector as GDML…")
    window.choose_file("design.gdml")
    window.wait(lambda state: "Wrote" in state["message"] and "design" in state["message"])
    assert saved_setup(window)["define"] == {"length": 40}
    lucerna("run", "saved.toml", "--out", "saved")
    assert summary(tmp_path / "saved")["hits"] == state["event"]["hits"]
    lucerna("run", "example:crystal.toml", *sets("geometry=design.gdml"), "--out", "written")
    assert near(summary(tmp_path / "written")["hits"], state["event"]["hits"])


def test_a_face_is_edited_and_every_edit_undone(open_window, tmp_path):
    (tmp_path / "pipe.gdml").write_text(GDML)
    (tmp_path / "pipe.toml").write_text(
        SETUP.replace("[0, 0, 1]", "[0, 0, -1]") + "[view.section]\ncentre = [0, 0, -100]\nheight = 300\n"
    )
    (tmp_path / "foil.csv").write_text("Wavelength (nm),Reflectivity\n200,0.5\n800,0.5\n")
    window = open_window("pipe.toml", "--tab", "section")
    assert window.state["event"]["hits"] == 0
    window.click_at(*window.place("picture", 0.56))
    assert set(window.settle()["picked"]["face"]) == {"Mirror", "World"}
    after_run(window, lambda: window.click("Add a skin…", "esr"))

    def expect(state, reflectivity, absorption=400):
        assert near(state["event"]["hits"], 4e4 * reflectivity * np.exp(-400 / absorption))

    window.click("Load a table…")
    expect(after_run(window, lambda: window.choose_file("foil.csv")), 0.5)
    expect(after_run(window, lambda: window.fill("Scale", "0.5")), 0.25)
    window.look("face")
    window.reveal("Scale")
    x, y = window.place("point 1")
    after_run(window, lambda: window.drag((x, y), (x, y - 25)))
    assert 0.25 < max(saved_setup(window)["surface"]["MirrorSkin"]["REFLECTIVITY"]["value"]) < 0.3
    window.key("ctrl+z")
    window.key("ctrl+z")
    expect(after_run(window, lambda: window.key("F5")), 0.5)


def test_a_value_that_makes_an_overlap_is_shown(open_window, tmp_path):
    (tmp_path / "pipe.gdml").write_text(GDML)
    (tmp_path / "pipe.toml").write_text(SETUP)
    window = open_window("pipe.toml")
    window.click("section Sources", "section Geometry")
    after_run(window, lambda: window.fill("define depth", "-10.5"))
    window.place("finding overlap")
    window.look("overlap")
    assert any("overlap" in warning for warning in window.state["warnings"])
    state = after_run(window, lambda: window.key("ctrl+z"))
    assert not any("overlap" in warning for warning in state["warnings"])


def test_a_new_tube_is_given_to_sensors(open_window, lucerna, tmp_path):
    (tmp_path / "qe.csv").write_text("Wavelength (nm);QE (%)\n250;10\n700;10\n")
    window = open_window("example:tank.toml", "--count", "1e5")
    window.click("tab PMT lab", "New tube from this one", "Load QE…")
    window.choose_file("qe.csv")
    window.click("Add a film")
    window.click("Save tube…")
    window.choose_file("mine.toml")
    window.wait(lambda state: "Wrote" in state["message"])
    tube = tomllib.loads((tmp_path / "mine.toml").read_text())
    assert (tube["qe"]["value"], len(tube["film"]), tube["note"]) == ([0.1, 0.1], 3, "Started from nnvt.")

    window.fill("Sensors", "0-1199")
    window.click("fit tube", "Bench")
    window.wait(lambda state: state["answered"] and not state["work"])
    window.look("tube")
    hits = after_run(window, lambda: window.key("F5"))["event"]["hits"]
    assert saved_setup(window)["pmt"]["category"][-1]["ids"] == "0-1199"
    lucerna("run", "saved.toml", "--out", "with")
    lucerna("run", "example:tank.toml", "--count", "1e5", "--out", "without")
    assert summary(tmp_path / "with")["hits"] == hits
    now, before = (columns(tmp_path / name / "sensors.csv") for name in ("with", "without"))
    given = now["id"] < 1200
    assert 0.25 < now["hits"][given].sum() / before["hits"][given].sum() < 0.5
    assert near(now["hits"][~given].sum(), before["hits"][~given].sum())


@pytest.mark.parametrize(("out", "events"), [("run.h5", 1000), ("run", 60)])
def test_the_dead_sensor_of_a_run_is_found(open_window, lucerna, tmp_path, out, events):
    (tmp_path / "tubes.csv").write_text(
        "id,category,qe_scale\n" + "".join(f"{i},0,{int(i != 1234)}\n" for i in range(2500))
    )
    (tmp_path / "tank.toml").write_text(
        'geometry = "example:tank.gdml"\npmt.surfaces = "Photocathode"\npmt.tubes = "tubes.csv"\n'
        'pmt.back_reflectivity = 0.9\n[[source]]\nkind = "point"\nposition = [0, 0, 0]\n'
    )
    lucerna("run", "tank.toml", "--count", 420_000 // events, "--events", events, "--out", out)
    if out.endswith(".h5"):
        with h5py.File(tmp_path / out) as run:
            hits = run["events/hits"][:]
    else:
        hits = np.array([summary(tmp_path / out / f"A{i:03}")["hits"] for i in range(events)])
    window = open_window(out)

    def shows(action, number):
        event = after_run(window, action)["event"]
        assert (event["number"], event["hits"]) == (number, hits[number])
        assert event["tracks"] > 0

    shows(lambda: window.click("Brightest"), hits.argmax())
    window.look("brightest")
    shows(lambda: window.fill("go to event", "17"), 17)
    shows(lambda: window.key("Next"), 18)
    shows(lambda: window.click("Previous"), 17)
    shows(lambda: window.click_at(*window.place("plot hits_per_event", 0.005)), hits.argmin())
    assert after_run(window, lambda: window.click("Sum"))["event"]["hits"] == hits.sum()

    window.click("tab Sensors", "column Hits", "first sensor", "section Light that reached it")
    assert window.settle()["picked"]["sensor"] == 1234
    window.place("verdict: Light reaches it, and it detects none.")
    window.look("dead")
    window.key("Escape")
    window.fill("find sensor", "77")
    assert window.settle()["picked"]["sensor"] == 77


CRYOSTAT = (
    GDML.replace(
        """<volume name="World">""",
        """<volume name="Wall"><materialref ref="Steel"/><solidref ref="wall"/></volume>
  <volume name="Cryostat"><materialref ref="Water"/><solidref ref="cryostat"/>
    <physvol><volumeref ref="Wall"/><position name="w1" y="-5"/></physvol>
    <physvol><volumeref ref="Wall"/><position name="w2" y="5"/></physvol></volume>
  <volume name="Foam"><materialref ref="Steel"/><solidref ref="foam"/></volume>
  <volume name="World">""",
    )
    .replace(
        "</materials><solids>",
        """<material name="Steel" Z="26"><D value="8"/><atom value="56"/></material></materials>
  <solids><box name="wall" x="600" y="4" z="600"/><box name="cryostat" x="610" y="20" z="610"/>
  <box name="outside" x="650" y="60" z="650"/><box name="inside" x="610" y="100" z="610"/>
  <subtraction name="foam"><first ref="outside"/><second ref="inside"/></subtraction>""",
    )
    .replace('x="100" y="100" z="4000"', 'x="2000" y="2000" z="2000"')
    .replace(
        "</physvol></volume>\n</structure>",
        """</physvol>
    <physvol name="cryostat"><volumeref ref="Cryostat"/><position name="c" y="-300"/></physvol>
    <physvol name="foam"><volumeref ref="Foam"/><position name="f" y="-300"/></physvol>
    <physvol name="tile" copynumber="1"><volumeref ref="Tile"/><position name="t1" x="123.4" z="235"/></physvol>
    <physvol name="tile" copynumber="2"><volumeref ref="Tile"/><position name="t2" x="-200" z="205"/></physvol></volume>
</structure>""",
    )
)
FROM_THE_FRONT = """[view]
cutaway = "off"
crop = false
camera = { target = [0, 0, 205], distance = 1500, azimuth_deg = -90, elevation_deg = 0, orthographic = true }
light = { gensteps = false }
"""


def test_a_cryostat_is_hidden_and_a_sensor_isolated_and_measured(open_window, tmp_path):
    (tmp_path / "pipe.gdml").write_text(CRYOSTAT)
    (tmp_path / "pipe.toml").write_text(SETUP + FROM_THE_FRONT)
    window = open_window("pipe.toml")
    middle = window.place("picture")

    def face_in_the_middle():
        window.key("Escape")
        window.click_at(*middle)
        return window.settle()["picked"].get("face", [None])[-1]

    assert face_in_the_middle() == "Wall"
    window.right_click_at(*middle)
    window.click("within Cryostat", "Hide it with the walls round it")
    assert face_in_the_middle() == "Tile"
    window.key("ctrl+z")
    assert face_in_the_middle() == "Wall"
    window.key("ctrl+y")

    # With the ruler, between the middles of the first sensor and the third.
    top, bottom = window.state["controls"]["picture"][1::2]
    window.key("r")
    window.act("keydown", "shift")
    window.click_at(*middle)
    window.click_at(middle[0] - round(200 * (bottom - top) / (3000 * np.tan(np.radians(16)))), middle[1])
    window.act("keyup", "shift")
    assert window.settle()["rulers"] == pytest.approx([200], abs=0.01)

    window.right_click_at(*middle)
    window.click("Isolate this copy")
    assert window.settle()["isolated"] == ["/tile"]
    window.wait(lambda state: state["camera"]["distance"] < 500)
    window.right_click_at(*middle)
    window.click("Label it")
    window.right_click_at(*middle)
    window.click("Measure to the next copy")
    assert window.settle()["rulers"][1] == pytest.approx(np.hypot(123.4, 30), abs=0.01)
    window.look("measure")
    view = saved_setup(window)["view"]
    assert (view["hide"], view["isolate"], len(view["ruler"]), view["label"][0]["text"]) == (
        ["/cryostat", "/foam"],
        ["/tile"],
        2,
        "Tile",
    )


def test_a_cut_is_dragged_and_panels_stay_as_they_were_left(open_window):
    window = open_window("example:crystal.toml")
    window.click("tab Display", "section Light", "Add a cut plane")
    x, y = window.place("cut 1")
    window.drag((x, y), (x + 30, y))
    assert abs(saved_setup(window)["view"]["cut"][0]["offset"]) > 0.5

    x, y = window.place("edge left|")
    window.drag((x, y), (x + 60, y))
    window.move(*window.place("edge bottom"))
    window.act("click", "--repeat", 2, "--delay", 60, 1)
    window.place("unfold bottom")
    window.close()
    again = open_window("example:crystal.toml")
    assert again.place("edge left|")[0] == pytest.approx(x + 60, abs=2)
    again.click("unfold bottom")
    again.place("edge bottom")


def test_the_response_is_tried_in_the_lab_and_seen_on_a_sensor(open_window, tmp_path):
    (tmp_path / "charge.csv").write_text(
        "charge,counts\n" + "".join(f"{x / 10},{np.exp(-((x - 10) ** 2) / 18) * 900:.0f}\n" for x in range(25))
    )
    window = open_window("example:tank.toml", "--count", "1e5")
    window.click("tab PMT lab", "Response", "response", "r12860 (built in)")
    window.fill("Transit", "40")
    window.click("Give to all sensors", "Lay over…", "Charge from one photoelectron")
    window.choose_file("charge.csv")
    window.look("response")
    window.click("tab Scene", "tab Display", "sensor colour", "Charge")
    window.wait(lambda state: state["sensor_scale"] == "Charge (pe)")
    window.click("tab Sensors", "first sensor")
    window.place("waveform")
    window.look("waveform")
    assert saved_setup(window)["response"][0]["transit"]["centre"] == 40


def test_a_fit_is_made_and_applied(open_window, lucerna):
    tank = ["example:tank.toml", "--count", "3e4"]
    lucerna(
        "run", *tank, "--seed", 9, *sets("material.Scintillator.ABSLENGTH.scale=0.3"), "--save", "none", "--out", "data"
    )
    window = open_window(*tank, "--tab", "fit")
    window.click("Rank the properties")
    window.place("rank 4")
    window.look("ranking")
    window.click("rank 4", "Add a table…")
    window.choose_file("data/sensors.csv")
    window.click("Fit to the data")
    window.place("fit: Converged")
    window.look("fit")
    window.click("Pulls on the detector")
    window.wait(lambda state: state["sensor_scale"] == "Pull of the data")
    window.look("pulls")
    window.click("tab Fit")
    after_run(window, lambda: window.click("Apply the values"))
    assert saved_setup(window)["material"]["Scintillator"]["ABSLENGTH"]["scale"] == pytest.approx(0.3, abs=0.06)
