"""Pictures with no display: what lies at known places in them."""

import json
import shutil
import subprocess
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


def beam(y):
    """One photon that flies along x at z = 0, in front of the lead ball or behind it."""
    keys = ["source.kind=beam", f"source.position=[-300,{y},0]", "source.direction=[1,0,0]", "source.count=1"]
    return [*keys, "material.Water.ABSLENGTH=1e9", "view.light.gensteps=false", "view.light.trails=false"]


def green_in(pixels):
    green = pixels[..., 1] > pixels[..., 2] + 30
    green[-60:] = False  # the legends and the axes
    return green


@pytest.mark.parametrize("x", [-200, 0, 250])
def test_a_photon_is_where_its_record_puts_it_unless_an_opaque_body_is_in_front(picture, lucerna, tmp_path, backend, x):
    sets = [word for key in beam(420) for word in ("--set", key)]
    lucerna("run", "box.toml", *sets, "--save", "record", "--out", "event", "--backend", backend)
    start, end = np.load(tmp_path / "event" / "record.npy")[0, :2, 0]
    moment = f"view.time={start[3] + (end[3] - start[3]) * (x - start[0]) / (end[0] - start[0])}"
    before = green_in(picture("--no-ui", "--backend", backend, keys=[*beam(0), moment]))
    behind = green_in(picture("--no-ui", "--backend", backend, keys=[*beam(420), moment]))
    assert before.any()
    assert distances_from(before, x, 0).max() < 2 * HEIGHT_MM / SIDE
    assert np.array_equal(behind, before) if x != 0 else not behind.any()


def test_a_cut_that_lies_in_a_face_leaves_no_speckle(picture, backend):
    def cut_at(y):
        camera = ["view.camera.azimuth_deg=-70", "view.camera.elevation_deg=15", "view.camera.orthographic=false"]
        cut = f"view.cut=[{{normal=[0,-1,0], offset={-y}}}]"
        return picture("--no-ui", "--backend", backend, keys=[*ONLY_GEOMETRY, *camera, cut])

    # The tank's far wall is at 500 mm, and the sensors' backs are at 460.
    for face in (460, 500):
        assert (abs(cut_at(face) - cut_at(face + 0.02)).max(axis=2) > 8).mean() < 0.001


def test_no_light_floats_in_the_part_that_is_cut_away(picture):
    keys = ["view.light.gensteps=false", "view.cut=[{normal=[1,0,0], offset=200}]"]
    columns = np.nonzero(green_in(picture("--no-ui", keys=keys)))[1]
    assert (columns.max() / SIDE - 0.5) * HEIGHT_MM == pytest.approx(200, abs=8)


@pytest.mark.parametrize("white", ["false", "true"])
def test_a_sensor_has_the_colour_that_its_legend_gives_its_hits_so_far(picture, lucerna, tmp_path, backend, white):
    lucerna("run", "box.toml", "--out", "event", "--backend", backend)
    hits = np.load(tmp_path / "event" / "hit.npy")
    ids, times = (hits.view(np.uint32)[:, 3, 1] & 0xFFFFFF) - 1, hits[:, 0, 3]
    most = np.bincount(ids).max()
    grain = 4 * 10 ** np.floor(np.log10(most / 40))
    top = grain * np.ceil(most / grain)  # the number at the end of the bar
    for moment in (2.2, 3.3, 50):
        keys = ["view.light.gensteps=false", "view.light.brightness=0.01", f"view.white={white}", f"view.time={moment}"]
        pixels = picture("--no-ui", "--backend", backend, keys=keys)
        corner = pixels[-70:, -80:]
        row = corner[np.argmax((corner[..., 0] > corner[..., 1] + 10).sum(axis=1))]
        bar = row[row.max(axis=1) - row.min(axis=1) > 60]
        assert len(bar) > 55
        for sensor in (10, 11, 12):
            count, colour = (times[ids == sensor] <= moment).sum(), at(pixels, *SENSORS[sensor])
            if count == 0:
                assert colour[2] > colour[0]
                assert np.ptp(colour) < 40
            else:
                nearest = np.argmin(np.linalg.norm(bar - colour, axis=1))
                assert np.linalg.norm(bar[nearest] - colour) < 8
                assert (nearest + 0.5) / len(bar) == pytest.approx(np.sqrt(count / top), abs=0.04)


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
    assert (abs(usual - copied)[50:-110] > 2).mean() < 0.002  # each OpenGL rounds, and draws captions, in its own way


def test_what_the_cutaway_leaves_of_a_flat_cylinder_is_in_the_middle(picture, shared):
    file = shared / "gdml" / "BNLNPPS_esi-g4ox" / "pfRICH_complex.gdml"
    pixels = picture("--no-ui", "--count", 1000, file=file, keys=["view.white=true"], size="800x450")
    rows = np.nonzero((pixels[:, 250:550].min(axis=2) < 230).any(axis=1))[0]
    above, below = rows[0], 449 - rows[-1]
    assert 10 < above < 100
    assert abs(above - below) < 35


def test_frames_are_numbered_and_move(lucerna, tmp_path):
    write_box(tmp_path)
    command = ["view", "box.toml", "--screenshot", "film", "--frames", 3, "--size", "160x120", "--no-ui"]
    lucerna(*command)
    frames = [read_png(tmp_path / "film" / f"frame_{i:04}.png") for i in range(3)]
    assert not np.array_equal(frames[0], frames[1])
    assert "new folder" in lucerna(*command, status=2).stderr


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_a_movie_holds_the_frames_of_its_orbit(lucerna, tmp_path):
    write_box(tmp_path)
    options = ["--frames", 4, "--motion", "orbit", "--size", "160x120", "--no-ui"]
    for name in ("film", "film.mp4"):
        lucerna("view", "box.toml", "--screenshot", name, *options)
    decode = ["ffmpeg", "-v", "error", "-i", "film.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    raw = subprocess.run(decode, cwd=tmp_path, capture_output=True, check=True).stdout
    movie = np.frombuffer(raw, np.uint8).reshape(-1, 120, 160, 3)
    frames = [read_png(tmp_path / "film" / f"frame_{i:04}.png") for i in range(4)]
    assert [np.argmin([abs(frame - shown).mean() for frame in frames]) for shown in movie] == [0, 1, 2, 3]
    failed = lucerna("view", "box.toml", "--screenshot", "none.mp4", *options, status=1, env={"PATH": str(tmp_path)})
    assert "ffmpeg" in failed.stderr
    assert not list(tmp_path.glob("*none*"))


def test_a_cerenkov_detector_opens_on_a_track_whose_ring_is_seen(lucerna, tmp_path):
    lucerna("view", "example:rich.gdml", "--count", 20000, "--size", "160x120", env=NO_DISPLAY)
    places = np.load(tmp_path / "lucerna-out" / "hit.npy")[:, 0, :2]
    radii = np.linalg.norm(places - np.median(places, axis=0), axis=1)
    assert len(radii) > 1000
    assert np.percentile(radii, 75) < 1.3 * np.percentile(radii, 25)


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
        (["box.toml", "--screenshot", "out.mp4"], "--frames"),
        (["box.toml", "--screenshot", "out.png", "--view", "top"], "no view named"),
        (["box.toml", "--no-ui"], "--screenshot"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(lucerna, tmp_path, options, cause):
    write_box(tmp_path)
    (tmp_path / "broken.gdml").write_text("<gdml><solids>")
    assert cause in lucerna("view", *options, status=2, env=NO_DISPLAY).stderr
    assert {file.name for file in tmp_path.iterdir()} == {"box.gdml", "box.toml", "broken.gdml"}
