"""The PMT lab, worked in the real window."""

import contextlib
import shutil
import tomllib

import pytest
from driver import Window
from pictures import write_box
from test_window import display, rows_of, wait_until_written  # noqa: F401

pytestmark = pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")


def saved_plot(window, plot):
    window.move(*window.place(plot))
    window.click("save plot", "as csv")
    window.choose_file(f"{plot}.csv")
    return rows_of(wait_until_written(window, f"{plot}.csv"))


def test_a_tube_is_fitted_edited_plotted_overlaid_and_applied(exe, lucerna, tmp_path, display):  # noqa: F811
    (tmp_path / "measured.csv").write_text("angle (deg);Rs (%)\n33,3;12,5\n")
    arguments = ("example:tank.gdml", "--count", "100", "--tab", "pmt")
    with contextlib.closing(Window(exe, tmp_path, display, *arguments)) as window:
        window.attach()
        window.wait_for_run(1)
        window.click("fit tube")
        window.wait(lambda state: state["modified"] and not state["work"])
        window.fill("phc", "30")
        window.fill("Medium n", "1.5")
        window.click("lay over", "over pmt-from-glass")
        window.choose_file("measured.csv")
        plotted = {row["Angle of incidence (deg)"]: row for row in saved_plot(window, "pmt-from-glass")}
        window.click("Apply to detector")
        window.wait(lambda state: not state["work"])
        window.key("ctrl+shift+s")
        window.choose_file("edited.toml")
        window.wait(lambda state: (tmp_path / "edited.toml").exists())

    layers = "1.48426,1.94133:36.49,2.27348+1.40706i:30,1"
    lucerna("scan", "film", "--layers", layers, "--wavelength", 420, "--theta", 60, "--out", "film.csv")
    assert float(plotted["60"]["Rp (%)"]) == pytest.approx(
        100 * float(rows_of(tmp_path / "film.csv")[0]["Rp"]), abs=1e-3
    )
    assert plotted["33.3"]["measured.csv rs (%)"] == "12.5"
    setup = tomllib.loads((tmp_path / "edited.toml").read_text())
    assert setup["pmt"]["surfaces"] == "Photocathode"
    assert setup["pmt"]["category"][0]["thickness"]["phc"] == 30
    assert setup["material"]["Water"]["RINDEX"]["scale"] == pytest.approx(1.5 / 1.3423, abs=1e-4)


def test_fitted_tubes_face_the_medium(exe, tmp_path, display):  # noqa: F811
    # The tiles lie on the wall at +y, so their fronts are at -y.
    write_box(tmp_path)
    arguments = ("box.toml", "--set", "sensors.rule=Tile", "--tab", "pmt")
    with contextlib.closing(Window(exe, tmp_path, display, *arguments)) as window:
        window.attach()
        bare = window.wait_for_run(1)["event"]["hits"]
        window.click("fit tube")
        window.wait(lambda state: state["modified"] and not state["work"])
        window.key("F5")
        assert window.wait_for_run(2)["event"]["hits"] > 0.02 * bare
        window.key("ctrl+s")
        window.wait(lambda state: not state["modified"])
    assert tomllib.loads((tmp_path / "box.toml").read_text())["pmt"]["front"] in ("-y", [0, -1, 0])
