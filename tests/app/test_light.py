"""The light of steps, its times, and photons that live long, against closed forms."""

import numpy as np
import pytest
from results import LIGHT_SPEED, columns, near, sets, summary
from small_gdml import CATHODE, box, place, skin, volume, write

ELECTRON = 0.510999  # MeV
OLD_COLUMNS = "x0,y0,z0,t0,x1,y1,z1,t1,edep,beta,charge"
GLOW = {"RINDEX": 1.0, "SCINTILLATIONCOMPONENT1": "2.5*eV 1 3*eV 1", "SCINTILLATIONTIMECONSTANT1": 6}


@pytest.fixture
def run(lucerna, tmp_path, backend):
    def simulate(*args, status=0):
        done = lucerna("run", *args, "--backend", backend, "--out", "out", "--overwrite", status=status)
        return (summary(tmp_path / "out") if status == 0 else {}) | {"said": done.stdout + done.stderr}

    return simulate


def bath(tmp_path, water, **more):
    """The tank, filled with that, and detecting all that reaches its wall."""
    attached = skin("Wall", "Tank")
    return write(
        tmp_path / "d.gdml", "", attached=attached, materials={"Water": water}, surfaces={"Wall": CATHODE}, **more
    )


def beta_of(kinetic):
    return np.sqrt(1 - (ELECTRON / (ELECTRON + kinetic)) ** 2)


def test_cerenkov_light_follows_the_true_path_as_the_particle_slows(run, tmp_path):
    bath(tmp_path, {"RINDEX": "2*eV 1.4 4*eV 1.4"})
    first = beta_of(0.6)
    step = f"1000,0,0,0,1000,0,1.5,{1.5 / first / LIGHT_SPEED},0.6,{first / 2},-1"
    (tmp_path / "new.csv").write_text(f"{OLD_COLUMNS},length,beta0,beta1\n" + f"{step},2.2,{first},0\n" * 2000)
    yields = 1 - 1 / (1.4 * beta_of(np.linspace(1e-6, 0.6, 100_000))) ** 2
    assert near(run("d.gdml", "--steps", "new.csv")["photons"], 2000 * 36.981 * 2 * 2.2 * yields.clip(0).mean())

    (tmp_path / "old.csv").write_text(f"{OLD_COLUMNS}\n{step}\n")
    assert "add the column length" in run("d.gdml", "--steps", "old.csv", status=2)["said"]


def test_the_times_of_a_muons_steps_give_its_speeds(run, tmp_path):
    bath(tmp_path, {"RINDEX": "2*eV 1.4 4*eV 1.4"})
    mass, kinetic = 105.6584, np.linspace(80, 20, 100_000)
    betas = np.sqrt(1 - (mass / (mass + kinetic)) ** 2)
    step = f"1000,0,0,0,1000,0,250,{250 / betas[0] / LIGHT_SPEED},60,{(betas[0] + betas[-1]) / 2},-1\n"
    (tmp_path / "old.csv").write_text(f"{OLD_COLUMNS}\n" + step * 40)
    expected = 40 * 36.981 * 2 * 250 * (1 - 1 / (1.4 * betas) ** 2).clip(0).mean()
    assert near(run("d.gdml", "--steps", "old.csv", "--save", "none")["photons"], expected)


def test_a_light_curve_serves_steps_tracks_and_deposits(run, tmp_path):
    curves = {"ALPHASCINTILLATIONYIELD": "0 0 2*MeV 2000 6*MeV 30000", "IONSCINTILLATIONYIELD": "0 0 10*MeV 70000"}
    bath(tmp_path, GLOW | curves | {"SCINTILLATIONYIELD": 9000})
    rows = f"{OLD_COLUMNS},pdg,ekin\n1000,0,0,0,1000,0,0.01,0.001,2,0.03,2,1000020040,3\n"
    (tmp_path / "alpha.csv").write_text(rows)
    done = run("d.gdml", "--steps", "alpha.csv")
    assert near(done["photons"], 9000 - 1000)
    assert "by particle type" in done["said"]
    assert near(run("d.gdml", "--steps", "alpha.csv", *sets("physics.scintillation=plain"))["photons"], 18000)

    (tmp_path / "neutron.csv").write_text(rows.replace("2,1000020040", "0,2112"))
    assert near(run("d.gdml", "--steps", "neutron.csv")["photons"], 14000)
    (tmp_path / "unnamed.csv").write_text(rows.replace(",pdg", ",other"))
    assert "add the column pdg" in run("d.gdml", "--steps", "unnamed.csv", status=2)["said"]

    alpha = ["source.position=1000,0,0", "source.particle=alpha"]
    assert near(run("d.gdml", *sets("source.kind=deposit", *alpha, "source.energy_mev=4"))["photons"], 16000)
    momentum = np.sqrt(4 * (4 + 2 * 3727.379))
    assert near(run("d.gdml", *sets("source.kind=track", *alpha, f"source.momentum_mev={momentum}"))["photons"], 16000)


@pytest.mark.parametrize("start", [2e5, 5e9, -3e11])
def test_a_late_flash_keeps_its_flight_times(run, lucerna, tmp_path, start):
    bath(tmp_path, {"RINDEX": 1.25})
    beam = sets("source.kind=beam", "source.position=1000,0,0", f"source.time={start + 0.123}")
    run("d.gdml", "--count", 10, *beam, "--save", "hit,hitmerged,record,rec,tallies", "--merge-window", 0.1)
    arrival = start + 0.123 + 500 * 1.25 / LIGHT_SPEED
    assert np.all(np.load(tmp_path / "out" / "hit.npy")[:, 0, 3] == np.float32(arrival))
    assert columns(tmp_path / "out" / "sensors.csv")["first_time"] == pytest.approx(arrival, abs=2e-4, rel=0)
    for array, tolerance in (("hit", 2e-4), ("hitmerged", 2e-4), ("record", 2e-4), ("rec", 0.01 + abs(start) * 4e-12)):
        lucerna("export", "out", "--array", array, "--out", "times.csv")
        assert columns(tmp_path / "times.csv")["time"][-1] == pytest.approx(arrival, abs=tolerance, rel=0)
    histogram = columns(tmp_path / "out" / "hit_times.csv")
    assert histogram["low_ns"][0] <= arrival <= histogram["high_ns"][0] < histogram["low_ns"][0] + 0.1


def test_late_light_is_merged_by_its_whole_time(run, lucerna, tmp_path):
    bath(tmp_path, GLOW | {"SCINTILLATIONYIELD": 5000})
    deposit = sets("source.kind=deposit", "source.position=1000,0,0", "source.time=5e9")
    run("d.gdml", *deposit, "--save", "hit,hitmerged", "--merge-window", 2)
    times = np.load(tmp_path / "out" / "hit_time.npy")
    assert abs(times.std() - 6) < 0.6
    counts = np.load(tmp_path / "out" / "hitmerged.npy").view("u4")[:, 1, 3] >> 16
    assert list(counts) == list(np.unique(np.floor(times / 2), return_counts=True)[1])


def guide(tmp_path, length, ends):
    """A lossless glass bar of 1 mm, along z in air."""
    inside = place("Bar") + "".join(place("End", z=side * (length + 1) / 2, copy=side + 1) for side in ends)
    volumes = volume("Bar", "bar", "Glass") + volume("End", "end", "Steel")
    materials = {"Water": {"RINDEX": 1}, "Glass": {"RINDEX": 1.5}}
    solids = box("bar", 0.02, 0.02, length) + box("end", 1)
    write(tmp_path / "d.gdml", inside, volumes, solids, skin("Face", "End"), materials, {"Face": CATHODE})


def test_light_that_needs_many_steps_arrives_and_on_time(run, lucerna, tmp_path, backend):
    guide(tmp_path, 980, [1])
    beam = sets("source.kind=beam", "source.position=1000,0,-480", "source.direction=1,0,1", "source.time=4000")
    done = run("d.gdml", "--count", 20, *beam)
    assert (done["hits"], done["fates"]["truncated"]) == (20, 0)
    assert done["steps"] > 20 * 48_000
    flight = 970 * 2**0.5 * 1.5 / LIGHT_SPEED
    assert np.load(tmp_path / "out" / "hit.npy")[:, 0, 3] == pytest.approx(4000 + flight, abs=5e-4, rel=0)
    assert "set it to auto" in run("d.gdml", "--count", 20, *beam, "--max-bounce", 1000)["said"]


def test_a_lossless_trap_ends_with_a_message(run, tmp_path):
    materials = {"Water": {"RINDEX": 1}, "Glass": {"RINDEX": 2}}
    write(tmp_path / "d.gdml", place("Cube"), volume("Cube", "cube", "Glass"), materials=materials)
    done = run("d.gdml", "--count", 5000, *sets("source.position=1000,0,0"))
    trapped = 1 - 3 * (1 - 0.75**0.5)
    assert near(done["fates"]["truncated"], 5000 * trapped, 5000 * trapped * (1 - trapped))
    assert "trapped" in done["said"]
    assert done["steps"] < 5000 * 1000


def test_a_step_in_a_thin_far_layer_is_born_in_it(run, tmp_path):
    film = GLOW | {"RINDEX": 1.33, "ABSLENGTH": 1e-9, "SCINTILLATIONYIELD": 5000}
    volumes = volume("Film", "film", "Glass")
    write(
        tmp_path / "d.gdml", place("Film", x=400.00003), volumes, box("film", 4e-5, 100, 100), materials={"Glass": film}
    )
    (tmp_path / "s.csv").write_text(f"{OLD_COLUMNS}\n1400.000015,0,0,0,1400.000045,1,0,0.1,1,0.1,1\n")
    done = run("d.gdml", "--steps", "s.csv", "--max-bounce", 1)
    assert done["fates"]["bulk_absorbed"] == done["photons"] > 4000


def test_an_emission_spectrum_by_wavelength_is_per_unit_wavelength(run, tmp_path):
    bath(tmp_path, GLOW)
    spectrum = "material.Water.SCINTILLATIONCOMPONENT1={wavelength=[400,600],value=[0,1]}"
    run("d.gdml", "--count", 20000, *sets("source.position=1000,0,0", spectrum))
    first = np.load(tmp_path / "out" / "hit.npy")
    assert near(first[:, 2, 3].mean(), 400 + 200 * 2 / 3, 200**2 / 18 / 20000)
    run("out")
    assert np.array_equal(np.load(tmp_path / "out" / "hit.npy").view("u4"), first.view("u4"))


def test_a_gensteps_component_is_found_by_its_decay_time_and_not_its_label(run, tmp_path):
    slow = {"SCINTILLATIONCOMPONENT2": "2*eV 1 2.1*eV 1", "SCINTILLATIONTIMECONSTANT2": 90}
    bath(tmp_path, GLOW | slow)
    gensteps = np.zeros((3, 6, 4), "f4")
    gensteps[:, 1, 0] = 1000
    gensteps[:, 5, 0] = [6, 90, 90]
    words = gensteps.view("u4")
    words[:, 0, 0], words[:, 0, 3], words[:, 4, 0] = 5, 100, [0, 1, 3]
    np.save(tmp_path / "g.npy", gensteps)
    run("d.gdml", "--gensteps", "g.npy", "--save", "inphoton")
    assert list(np.load(tmp_path / "out" / "inphoton.npy")[:, 2, 3] > 550) == [False] * 100 + [True] * 200


def test_a_sweep_holds_its_automatic_source_and_its_median_moves_with_time(lucerna, tmp_path, backend):
    bath(tmp_path, {"RINDEX": 1.25})
    vary = ["--vary", "source.time=-5,0,1e10", "--vary", "material.Water.RINDEX=1.25,1.5"]
    lucerna("sweep", "d.gdml", "--backend", backend, "--count", 70_000, *vary, "--out", "s.csv")
    table = columns(tmp_path / "s.csv")
    # The source stands in the air, so the water's index plays no part.
    assert len(set(table["hits"])) == 1
    assert np.ptp(table["median_time"] - table["source.time"]) < 1e-4
