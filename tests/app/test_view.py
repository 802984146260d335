"""Pictures with no display: what lies at known places in them."""

import json
from pathlib import Path

import numpy as np
import pytest
from pictures import HEIGHT_MM, SENSORS, read_png, write_box

NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None}
SIDE = 300
ONLY_GEOMETRY = ["view.light.photons=false", "view.light.hits=false", "view.light.gensteps=false"]


@pytest.fixture
def picture(lucerna, tmp_path):
    write_box(tmp_path)

    def take(*options, keys=(), file="box.toml", size=f"{SIDE}x{SIDE}"):
        sets = [word for key in keys for word in ("--set", key)]
        command = ["view", file, "--screenshot", "out.png", "--size", size, "--scale", "0.5", *options, *sets]
        take.output = lucerna(*command, env=NO_DISPLAY).stdout
        return read_png(tmp_path / "out.png")

    return take


def at(pixels, x, z):
    return pixels[int(SIDE * (0.5 - z / HEIGHT_MM)), int(SIDE * (0.5 + x / HEIGHT_MM))]


def distances_from(mask, x, z):
    """In mm, of the pixels that are set."""
    rows, columns = np.nonzero(mask)
    return np.hypot(((columns + 0.5) / SIDE - 0.5) * HEIGHT_MM - x, (0.5 - (rows + 0.5) / SIDE) * HEIGHT_MM - z)


def test_solids_lie_where_the_file_puts_them_and_the_nearest_sensor_is_brightest(picture, backend):
    pixels = picture("--no-ui", "--backend", backend, keys=ONLY_GEOMETRY)
    assert ("by interop" if backend == "cuda" else "by copy") in picture.output
    assert at(pixels, 0, 0).sum() > at(pixels, 0, 95).sum() + 150  # the ball, and just beyond it
    assert at(pixels, 0, 70).sum() > at(pixels, 0, 95).sum() + 100
    brightness = {sensor: at(pixels, x, z).sum() for sensor, (x, z) in SENSORS.items()}
    assert max(brightness, key=brightness.get) == 11
    assert min(brightness, key=brightness.get) == 12


def test_photons_fill_a_disc_whose_radius_is_their_speed_times_the_time(picture, backend):
    keys = ["view.light.gensteps=false", "view.light.trails=false"]
    pixels = picture("--no-ui", "--backend", backend, keys=keys)
    green = pixels[..., 1] > pixels[..., 2] + 30
    green[-60:] = False  # the legends and the axes
    reach = distances_from(green, 200, 150)
    assert len(reach) > 3000
    assert reach.max() == pytest.approx(299.79 / 1.33, abs=8)


def test_a_hidden_volume_and_one_beyond_a_cut_are_not_drawn(picture):
    hidden = picture("--no-ui", keys=[*ONLY_GEOMETRY, 'view.volume=[{name="Ba*", opacity=0}]', "view.white=true"])
    assert at(hidden, 0, 0).min() > 235
    assert at(hidden, -300, 300).min() < 200
    cut = picture("--no-ui", keys=[*ONLY_GEOMETRY, "view.cut=[{normal=[-1,0,0], offset=0}]", "view.white=true"])
    assert at(cut, -300, 300).min() == at(cut, -40, 0).min() == 255
    assert at(cut, 40, 0).max() < 220


@pytest.mark.parametrize("height", [HEIGHT_MM, 0.004])
def test_a_section_shows_a_micron_film_from_afar_and_from_close_by(picture, height):
    keys = [*ONLY_GEOMETRY, "view.white=true", "view.section.centre=[100,0,-300]", f"view.section.height={height}"]
    row = picture("--no-ui", "--tab", "section", keys=keys)[SIDE // 2, SIDE // 2 - 60 : SIDE // 2 + 60]
    lines = np.nonzero(row.sum(axis=1) < 380)[0] - 59.5
    half_width = 0.0005 / height * SIDE
    assert lines.min() == pytest.approx(-half_width, abs=1.6)
    assert lines.max() == pytest.approx(half_width, abs=1.6)


def test_interop_and_copies_give_the_same_picture(picture, backend):
    if backend != "cuda":
        pytest.skip("interop needs a GPU")
    shared = picture("--no-ui", "--backend", backend)
    assert "by interop" in picture.output
    copied = picture("--no-ui", "--backend", backend, "--no-interop")
    assert "by copy" in picture.output
    assert np.array_equal(shared, copied)


def test_with_opengl_on_another_device_than_cuda_one_line_says_so(picture, backend, monkeypatch):
    mesa = next(Path("/usr/share/glvnd/egl_vendor.d").glob("*mesa*.json"), None)
    if mesa is None:
        pytest.skip("Mesa's EGL is not installed")
    usual = picture("--no-ui", "--backend", backend, keys=ONLY_GEOMETRY)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(mesa))
    copied = picture("--no-ui", "--backend", backend, keys=ONLY_GEOMETRY)
    assert "by copy" in picture.output
    assert picture.output.count("Pictures go through the host: OpenGL runs on") == (backend == "cuda")
    assert np.array_equal(usual[50:-110], copied[50:-110])  # each OpenGL draws the captions in its own way


def test_frames_are_numbered_and_move(lucerna, tmp_path):
    write_box(tmp_path)
    command = ["view", "box.toml", "--screenshot", "film", "--frames", 3, "--size", "160x120", "--no-ui"]
    lucerna(*command)
    frames = [read_png(tmp_path / "film" / f"frame_{i:04}.png") for i in range(3)]
    assert not np.array_equal(frames[0], frames[1])
    assert "new folder" in lucerna(*command, status=2).stderr


def test_an_event_folder_is_drawn_as_its_run_was(picture, lucerna):
    keys = ["view.light.gensteps=false", "view.light.trails=false"]
    lucerna("run", "box.toml", "--save", "photon,record,seq", "--out", "event")
    assert np.array_equal(picture("--no-ui", keys=keys), picture("--no-ui", keys=keys, file="event"))


@pytest.mark.parametrize("folder", ["raindrop-debuglite", "raindrop-simtrace", "pmt-sphere-lite-merged"])
def test_opticks_folders_are_drawn_without_a_detector(picture, shared, folder):
    pixels = picture("--no-ui", file=shared / "reference" / "opticks-events" / folder)
    assert "names no detector" in picture.output
    assert (pixels[40:-45].max(axis=2) > 120).sum() > 50


@pytest.mark.parametrize("opengl", [True, False])
def test_with_no_display_results_and_a_picture_are_written_and_replaced(lucerna, tmp_path, opengl):
    write_box(tmp_path)
    env = NO_DISPLAY if opengl else {**NO_DISPLAY, "__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent"}
    for count in (3000, 2000):
        done = lucerna("view", "box.toml", "--count", count, "--size", "320x200", env=env)
    assert "no display" in done.stdout
    assert ("no panels" in done.stdout) != opengl
    out = tmp_path / "lucerna-out"
    summary = json.loads((out / "summary.json").read_text())
    assert summary["photons"] == 2000
    assert len(np.load(out / "hit.npy")) == summary["hits"] > 0
    assert read_png(out / "picture.png").std() > 5


def test_the_benchmark_tells_its_rate(lucerna, tmp_path, backend):
    write_box(tmp_path)
    done = lucerna("view", "box.toml", "--benchmark-frames", 3, "--size", "320x200", "--backend", backend)
    assert "20000 recorded photons" in done.stdout
    assert "frames/s" in done.stdout
    assert ("by interop" in done.stdout) == ("\n0 bytes" in done.stdout) == (backend == "cuda")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["broken.gdml", "--screenshot", "out.png"], "broken.gdml"),
        (["box.toml", "--screenshot", "out.jpg"], ".png"),
        (["box.toml", "--screenshot", "out.png", "--size", "800"], "1920x1080"),
        (["box.toml", "--screenshot", "out.png", "--tab", "secton"], "section"),
        (["box.toml", "--screenshot", "out.png", "--set", "source.position.x=1e6"], "outside"),
        (["box.toml", "--no-ui"], "--screenshot"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(lucerna, tmp_path, options, cause):
    write_box(tmp_path)
    (tmp_path / "broken.gdml").write_text("<gdml><solids>")
    assert cause in lucerna("view", *options, status=2, env=NO_DISPLAY).stderr
    assert {file.name for file in tmp_path.iterdir()} == {"box.gdml", "box.toml", "broken.gdml"}
