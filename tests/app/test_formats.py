"""Other programs' files: written ones are read back with uproot and h5py, and steps are made to their layouts."""

import subprocess
import sys

import h5py
import lucerna as package
import numpy as np
import pytest
import uproot
from results import columns, near, summary

# A cloudy box, with sensor 4 beyond its corner at high x, low y and high z, and sensor 9 far away.
CORNER = """<gdml><define>
  <matrix name="n" coldim="2" values="1*eV 1.3 6*eV 1.3"/>
  <matrix name="absorption" coldim="2" values="1*eV 150 6*eV 150"/>
</define><materials>
  <material name="Oil" Z="1"><property name="RINDEX" ref="n"/><property name="ABSLENGTH" ref="absorption"/>
    <D value="1"/><atom value="1"/></material>
</materials><solids><box name="world" x="9000" y="9000" z="9000"/><box name="box" x="400" y="600" z="800"/>
  <box name="tile" x="100" y="100" z="10"/></solids>
<structure>
  <volume name="Tile"><materialref ref="Oil"/><solidref ref="tile"/></volume>
  <volume name="Box"><materialref ref="Oil"/><solidref ref="box"/></volume>
  <volume name="World"><materialref ref="Oil"/><solidref ref="world"/>
    <physvol name="box"><volumeref ref="Box"/><position name="a" x="1000"/></physvol>
    <physvol name="near" copynumber="4"><volumeref ref="Tile"/><position name="b" x="1100" y="-200" z="420"/></physvol>
    <physvol name="far" copynumber="9"><volumeref ref="Tile"/><position name="c" z="-4000"/></physvol></volume>
</structure><setup name="Default" version="1"><world ref="World"/></setup></gdml>"""
GRID = (2, 3, 4)
BRIGHT = (1, 0, 3)


def convert(tmp_path, *words):
    done = subprocess.run(
        [sys.executable, "-m", "lucerna", *words], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def corner(lucerna, tmp_path):
    """The chances of its map, which is in map.h5."""
    (tmp_path / "corner.gdml").write_text(CORNER)
    lucerna(
        "map",
        "corner.gdml",
        "--sensors",
        "Tile",
        "--volume",
        "Box",
        "--grid",
        "2,3,4",
        "--count",
        5000,
        "--out",
        "map.h5",
    )
    with h5py.File(tmp_path / "map.h5") as stored:
        return stored["probability"][:]


def test_a_photon_library_counts_x_fastest_in_centimetres(corner, tmp_path):
    printed = convert(tmp_path, "larsoft", "map.h5", "--out", "library.root")
    settings = dict(
        line.split(".")[-1].split(": ")
        for line in printed.splitlines()
        if "Min" in line or "Max" in line or ".N" in line
    )
    assert [float(settings[key]) for key in ("XMin", "XMax", "YMin", "ZMax", "NX", "NY", "NZ")] == [
        80,
        120,
        -30,
        40,
        *GRID,
    ]
    with uproot.open(tmp_path / "library.root") as file:
        tree = file["PhotonLibraryData"]
        assert tree.classname == "TTree"
        assert tree.typenames() == {"Voxel": "int32_t", "OpChannel": "int32_t", "Visibility": "float"}
        rows = tree.arrays(library="np")
    brightest = np.argmax(rows["Visibility"])
    assert (rows["Voxel"][brightest], rows["OpChannel"][brightest]) == (1 + 2 * (0 + 3 * 3), 0)
    assert rows["Visibility"][brightest] == pytest.approx(corner[BRIGHT])
    assert rows["OpChannel"].max() == 1


def test_an_optical_map_is_in_metres(corner, tmp_path):
    convert(tmp_path, "lh5", "map.h5", "--out", "map.lh5")
    with h5py.File(tmp_path / "map.lh5") as file:
        assert list(file["channels"]) == ["det004", "det009"]
        chances = file["channels/det004/prob/weights"][:]
        assert np.unravel_index(chances.argmax(), GRID) == BRIGHT
        assert np.allclose(file["all/prob/weights"], corner)
        assert np.allclose(file["all/_nr_det/weights"][:] / file["all/_nr_gen/weights"][:], corner)
        edges = file["all/prob/binning/axis_0/binedges"]
        assert (edges.attrs["units"], edges.attrs["datatype"]) == ("m", "struct{first,last,step}")
        assert [edges[name][()] for name in ("first", "last", "step")] == pytest.approx([0.8, 1.2, 0.2])


def test_slabs_give_the_map_that_one_run_does(corner, tmp_path):
    light_map = package.Simulation(tmp_path / "corner.gdml", {"sensors.rule": "Tile"}).light_map(
        "Box", GRID, 5000, slab_bytes=1
    )
    assert [slab.first for slab in light_map.slabs()] == [0, 1]
    assert np.all(np.abs(light_map.probability() - corner) < 4 * np.sqrt(2 * (corner + 1 / 5000) / 5000))


def test_hits_and_digits_as_trees(lucerna, tmp_path):
    lucerna(
        "run",
        "example:tank.toml",
        "--count",
        2000,
        "--events",
        3,
        "--set",
        "response.preset=r12860",
        "--save",
        "hit,digit",
        "--out",
        "run.h5",
    )
    convert(tmp_path, "tree", "run.h5", "--arrays", "hit,digit", "--out", "run.root")
    with uproot.open(tmp_path / "run.root") as trees, h5py.File(tmp_path / "run.h5") as run:
        assert np.array_equal(trees["hit"]["time"].array(library="np"), run["hit/time"])
        assert np.array_equal(np.bincount(trees["hit"]["event"].array(library="np")), run["events/hits"])
        assert np.allclose(trees["digit"]["charge"].array(library="np"), run["digit"][:, 2])


def born(lucerna, tmp_path, steps):
    lucerna("run", "example:crystal.gdml", "--steps", steps, "--save", "inphoton", "--out", "out")
    lucerna("export", "out", "--array", "inphoton", "--out", "born.csv")
    return columns(tmp_path / "born.csv")


@pytest.mark.parametrize("ragged", [False, True])
def test_remages_steps_have_their_units(lucerna, tmp_path, ragged):
    # Two steps of event 5 and one of event 8, long after a decay.
    given = {"edep": ([100, 300, 200], "keV"), "time": ([3e17, 3e17, 9e12], "ns"), "particle": ([11] * 3, "")}
    given |= {"xloc": ([0.001, -0.002, 0], "m"), "yloc": ([0] * 3, "m"), "zloc": ([0.005] * 3, "m")}
    with h5py.File(tmp_path / "steps.lh5", "w") as file:
        table = file.create_group("stp/crystal")
        table["evtid"] = np.array([5, 8] if ragged else [5, 5, 8], np.int32)
        for name, (values, unit) in given.items():
            if ragged:
                table[f"{name}/cumulative_length"] = [2, 3]
            table[f"{name}/flattened_data" if ragged else name] = values
            table[name].attrs["units"] = unit
        for name in ("edep", "time", "dist_to_surf"):
            file[f"stp/germanium/{name}"] = [1000.0]
    photons = born(lucerna, tmp_path, "steps.lh5")
    for event, x, mev in ((5, 1, 0.1), (5, -2, 0.3), (8, 0, 0.2)):
        assert near(
            np.count_nonzero((photons["event"] == event) & np.isclose(photons["x"], x, atol=1e-4)),
            8500 * mev,
            16 * 8500 * mev,
        )
    assert np.allclose(photons["z"], 5)
    assert 100 < np.median(photons["time"]) < 300


def test_larnd_sims_segments_have_their_units(lucerna, tmp_path):
    fields = {
        "event_id": 2,
        "pdg_id": 13,
        "dE": 5.0,
        "n_photons": 3000.0,
        "t0_start": 4.0,
        "t0_end": 4.0,
        "t_start": 900.0,
    }
    fields |= {"x_start": -0.2, "x_end": 0.2, "y_start": 0.1, "y_end": 0.1, "z_start": 0.0, "z_end": 0.0}
    with h5py.File(tmp_path / "segments.h5", "w") as file:
        file["segments"] = np.array(
            [tuple(fields.values())],
            [(name, "f4" if isinstance(value, float) else "i4") for name, value in fields.items()],
        )
    photons = born(lucerna, tmp_path, "segments.h5")
    assert summary(tmp_path / "out")["photons"] == 3000
    assert np.allclose(photons["y"], 1)
    assert (photons["x"].min(), photons["x"].max()) == pytest.approx((-2, 2), abs=0.02)
    assert photons["time"].min() == pytest.approx(4000, abs=1)
