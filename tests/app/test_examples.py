"""Each example shows what it says that it shows."""

import json

import numpy as np
import pytest

HC = 1239.841984  # eV nm
MASSES = {"pi+": 139.5704, "kaon+": 493.677}


@pytest.fixture
def run(lucerna, tmp_path, backend):
    """The hits, the photons as born, and the index of each hit among those."""

    def simulate(*args):
        lucerna("run", *args, "--save", "hit,inphoton,seq", "--backend", backend, "--out", "out", "--overwrite")
        assert json.loads((tmp_path / "out" / "summary.json").read_text())["fates"]["lost"] == 0
        hits = np.load(tmp_path / "out" / "hit.npy")
        return hits, np.load(tmp_path / "out" / "inphoton.npy"), hits.view("u4")[:, 3, 2]

    return simulate


def angle_from(axis, photons):
    directions = photons[:, 1, :3].astype(float)
    return np.arctan2(np.linalg.norm(np.cross(directions, axis), axis=1), directions @ axis)


def cerenkov_angle(particle, momentum, index):
    return np.arccos(np.hypot(momentum, MASSES[particle]) / momentum / index)


def unscattered(hits):
    return hits.view("u4")[:, 3, 3] & 0x20 == 0


def test_the_crystal_needs_its_wrap(run):
    hits, born, _ = run("example:crystal")
    assert abs(len(born) - 0.511 * 8500) < 4 * 66
    # From a bare, polished crystal, only the two cones within the critical angle to the grease can reach the SiPM.
    bare, _, _ = run(
        "example:crystal", "--set", "surface.Teflon.REFLECTIVITY=0", "--set", "surface.Lapped.finish=polished"
    )
    cone = (1 - np.sqrt(1 - (1.465 / 2.15) ** 2)) / 2
    assert 0.3 * cone < len(bare) / len(born) < 0.48 * 2 * cone
    assert len(hits) > 1.3 * len(bare)
    assert abs(hits[:, 0, 3].mean() - (0.1 * 60 + 0.9 * 300)) < 4 * 300 / len(hits) ** 0.5


def test_the_fibre_traps_the_share_that_its_indices_give(run):
    # Light shifted on the axis is meridional. In black cladding, only what the core traps arrives.
    on_axis = ["source.kind=point", "source.position=0,0,0", "material.Core.WLSABSLENGTH.scale=1e-3"]
    clear = ["material.Core.WLSCOMPONENT={wavelength=[700,750],value=[1,1]}", "material.Core.ABSLENGTH=1e9"]
    changes = [*on_axis, *clear, "material.Cladding.ABSLENGTH=1e-3", "surface.SiPMFace.EFFICIENCY=1"]
    hits, born, _ = run("example:fibre", *[word for change in changes for word in ("--set", change)])
    share = 1 - 1.49 / 1.59
    assert abs(len(hits) / len(born) - share) < 4 * (share / len(born)) ** 0.5

    hits, _, _ = run("example:fibre", "--count", 5000)
    assert min((hits[:, 0, 2] < 0).sum(), (hits[:, 0, 2] > 0).sum()) > 200
    assert 490 < np.median(hits[:, 2, 3]) < 530


def test_the_rich_has_two_rings(run):
    hits, _, _ = run("example:rich", "--set", "source.pion.yield_scale=300", "--set", "source.kaon.yield_scale=300")
    radii = np.hypot(*hits[unscattered(hits), 0, :2].T)
    for particle, ring in [("pi+", radii[radii > 43]), ("kaon+", radii[radii < 43])]:
        inside = cerenkov_angle(particle, 3000, 1.03)
        expected = 10 * np.tan(inside) + 190 * np.tan(np.arcsin(1.03 * np.sin(inside)))
        assert len(ring) > 2000
        assert abs(np.median(ring) - expected) < 0.7


def test_the_rainbow_ends_at_descartes_angle(run, tmp_path):
    for wavelength, index in [(HC / 3.10, 1.344), (HC / 1.77, 1.331)]:
        hits, _, rows = run("example:rainbow", "--count", 1e5, "--wavelength", wavelength)
        once_reflected = np.load(tmp_path / "out" / "seq.npy")[rows, 0, 0] == 0x7CBC3  # TO BT BR BT SD
        angles = np.degrees(angle_from([0, 0, -1], hits[once_reflected]))
        incidence = np.arccos(np.sqrt((index**2 - 1) / 3))
        bow = np.degrees(4 * np.arcsin(np.sin(incidence) / index) - 2 * incidence)
        assert (angles > bow - 0.1).sum() > 100
        assert abs(angles.max() - bow) < 0.001


def test_the_muon_lights_its_chord_of_the_ball(run):
    hits, born, _ = run("example:muon", "--set", "source.yield_scale=0.002")
    start, direction = np.array([-3000, 1500, 10900]), np.array([0.45, 0, -1]) / np.hypot(0.45, 1)
    chord = 2 * np.sqrt(6000**2 - np.sum(np.cross(start, direction) ** 2))
    mean = 0.002 * chord * 0.2 * 0.86 * 10000
    assert abs((born.view("u4")[:, 3, 3] == 2).sum() - mean) < 4 * mean**0.5
    assert len(hits) > 0.05 * len(born)


@pytest.mark.parametrize("particle", MASSES)
def test_drich_tells_a_pion_from_a_kaon(run, shared, particle):
    keys = ["kind=track", f"particle={particle}", "momentum_mev=10000", "direction=0.2,0,1", "yield_scale=100"]
    file = shared / "gdml" / "BNLNPPS_simphony" / "drich.gdml"
    hits, born, index = run(file, *[word for key in keys for word in ("--set", f"source.{key}")])
    origins = born[index[unscattered(hits)]]
    angles = angle_from(np.array([0.2, 0, 1]) / np.hypot(0.2, 1), origins)
    aerogel, gas = angles[(angles > 0.1) & (angles < 0.3)], angles[angles < 0.1]
    assert len(aerogel) > 50
    assert np.all(aerogel > cerenkov_angle(particle, 10000, 1.0249))
    assert np.all(aerogel < cerenkov_angle(particle, 10000, 1.0305))
    if particle == "kaon+":
        assert len(gas) == 0
    else:
        assert len(gas) > 2000
        assert abs(np.median(gas) - cerenkov_angle(particle, 10000, 1.00078)) < 5e-4
