"""Files of photons, gensteps and steps, and setups as files, through the command line."""

import json
import re
import zipfile

import numpy as np
import pytest

CRYSTAL = "example:crystal.gdml"  # BGO, 6 x 6 x 20 mm about the origin
PHOTONS = np.array([[1, 2, 3, 0.5, 0, 0, 1, 1, 0, 0, 420], [-1, 0.25, 0, 7, 0, 1, 0, 0, 0, 1, 500]])
PHOTON_HEADER = "x,y,z,t,dx,dy,dz,px,py,pz,wavelength"
STEP_HEADER = "event,x0,y0,z0,t0,x1,y1,z1,t1,edep,beta,charge"


def photon_array(table, dtype="f4"):
    rows = np.zeros((len(table), 16), dtype)
    rows[:, [0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11]] = table
    return rows.reshape(-1, 4, 4)


def lines(table, separator):
    return "".join(separator.join(f"{value:g}" for value in row) + "\n" for row in table)


def genstep(code, count, body, integers=()):
    row = np.zeros(24, "f4")
    row[4 : 4 + len(body)] = body
    row.view("u4")[[0, 3]] = code, count
    for cell, value in integers:
        row.view("u4")[cell] = value
    return row.reshape(6, 4)


def scintillation(z=0, component=1):
    return genstep(5, 100, [0, 0, z, 0, 0, 0, 1, 1, 0, -1, 1, 200, 0, 0, 0, 0, 60], [(16, component)])


def cerenkov(x=0):
    return genstep(18, 50, [x, 0, 0, 0, 0, 0, 1, 1, 0, -1, 1, 299, 1.01, 350, 800, 0, 0.81, 1, 1, 299])


@pytest.fixture
def born(lucerna, tmp_path):
    def run(*args):
        lucerna("run", *args, "--save", "inphoton,genstep", "--max-bounce", 0, "--out", "out", "--overwrite")
        return np.load(tmp_path / "out" / "inphoton.npy")

    return run


@pytest.fixture
def refused(lucerna, tmp_path):
    def run(*args):
        message = lucerna("run", *args, "--out", "out", status=2).stderr
        assert not (tmp_path / "out").exists()
        return message

    return run


def test_photons_read_alike_in_every_format(born, tmp_path, backend):
    np.save(tmp_path / "single.npy", photon_array(PHOTONS))
    np.save(tmp_path / "double.npy", photon_array(PHOTONS, ">f8"))
    (tmp_path / "eic.txt").write_text("# two photons\n\n" + lines(PHOTONS, "  "))
    (tmp_path / "plain.CSV").write_text(lines(PHOTONS, ","))
    in_cm = (PHOTONS / [10, 10, 10, 1, 1, 1, 1, 1, 1, 1, 1])[:, ::-1]
    header = "Wavelength (nm);pz;py;px;dz;dy;dx;Time;z (cm);y (cm);x (cm)\n"
    (tmp_path / "excel.csv").write_text(header + lines(in_cm, ";").replace(".", ","), "utf-8-sig", newline="\r\n")
    for name in ["single.npy", "double.npy", "eic.txt", "plain.CSV", "excel.csv"]:
        photons = born(CRYSTAL, "--photons", name, "--backend", backend)
        np.testing.assert_array_equal(photons[:, :3], photon_array(PHOTONS)[:, :3], err_msg=name)


def test_photons_without_polarisation_are_unpolarised(born, tmp_path):
    (tmp_path / "in.csv").write_text("x,y,z,dx,dy,dz,wavelength\n" + "0,0,0,0,0,5,420\n" * 4000)
    photons = born(CRYSTAL, "--photons", "in.csv")
    np.testing.assert_allclose(photons[:, 1, :3], [[0, 0, 1]] * 4000, atol=1e-6)
    np.testing.assert_allclose((photons[:, 2, :3] ** 2).mean(0), [0.5, 0.5, 0], atol=0.025)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (0, np.nan, "(NaN|not a finite)"),
        (5, 0, "direction is zero"),
        (2, 1e4, "outside the world"),
        (10, 0, "wavelength"),
    ],
)
def test_a_bad_photon_is_named_by_its_row(refused, tmp_path, column, value, cause):
    table = PHOTONS.copy()
    table[1, column] = value
    np.save(tmp_path / "in.npy", photon_array(table))
    (tmp_path / "in.csv").write_text(PHOTON_HEADER + "\n" + lines(table, ","))
    assert re.search(f"in.npy: row 1: .*{cause}", refused(CRYSTAL, "--photons", "in.npy", "--max-slot", 1))
    assert re.search(f"in.csv:3: .*{cause}", refused(CRYSTAL, "--photons", "in.csv"))


def test_gensteps_take_their_material_from_their_position(born, tmp_path, backend):
    gensteps = np.array([cerenkov(), scintillation(component=2), cerenkov()])
    gensteps[2, 1, 2], gensteps[2, 2, 2:] = 10.01, 0.08  # in the grease
    gensteps.view("u4")[:, 0, 2] = 12345  # a material line of some other geometry
    np.save(tmp_path / "in.npy", gensteps)
    photons = born(CRYSTAL, "--gensteps", "in.npy", "--backend", backend)
    assert photons.view("u4")[:, 3, 3].tolist() == [1] * 50 + [2] * 100 + [1] * 50
    assert np.all(1.01 / photons[:50, 1, 2] > 2.06)
    np.testing.assert_allclose(1.01 / photons[150:, 1, 2], 1.465, rtol=1e-5)
    assert np.load(tmp_path / "out" / "genstep.npy").tobytes() == gensteps.tobytes()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (genstep(7, 1, []), "gencode 7 is not known"),
        (genstep(6, 1, []), "shape is not known"),
        (scintillation(z=500), "outside the world"),
        (scintillation(z=np.nan), "NaN"),
        (scintillation(z=-12), "has no scintillation spectrum"),
        (cerenkov(x=8), "Air .* no RINDEX above"),
    ],
)
def test_a_bad_genstep_is_named_by_its_row(refused, tmp_path, bad, cause):
    np.save(tmp_path / "in.npy", np.array([scintillation(), bad]))
    assert re.search(f"in.npy: row 1: .*{cause}", refused(CRYSTAL, "--gensteps", "in.npy"))


def test_steps_keep_their_event_numbers_and_repeat_alone(lucerna, tmp_path, backend):
    rows = ["7,0,0,0,5,0,0,1,5.01,0.2,0.3,-1", "0,0,0,0,0,2,0,0,0.01,0,1,2", "7,8,0,0,0,8,0,1,1,9,0.3,-1"]
    (tmp_path / "steps.csv").write_text("\n".join([STEP_HEADER, *rows]))
    done = lucerna("run", CRYSTAL, "--steps", "steps.csv", "--backend", backend, "--out", "out")
    assert "8500 photons/MeV" in done.stdout
    assert re.search("Air: 1 steps.*no light", done.stdout)
    energies, indices = [1.55, 2.07, 2.58, 3.10, 3.54], np.array([2.07, 2.11, 2.15, 2.22, 2.31])
    frank_tamm = 36.98 * np.trapezoid(1 - indices**-2, energies)
    for name, mean, flag in [("A000", 4 * 2 * frank_tamm, 1), ("A007", 1700, 2)]:
        folder = tmp_path / "out" / name
        assert abs(json.loads((folder / "summary.json").read_text())["photons"] - mean) < 4 * mean**0.5
        hits = np.load(folder / "hit.npy")
        assert len(hits) > 20
        assert np.all(hits.view("u4")[:, 3, 3] & 3 == flag)
        lucerna("run", folder, "--out", name)
        assert np.load(tmp_path / name / "hit.npy").tobytes() == hits.tobytes()
    lucerna("export", "out", "--array", "hit", "--out", "hits.csv")
    assert set(np.genfromtxt(tmp_path / "hits.csv", delimiter=",", names=True)["event"]) == {0, 7}


def test_a_steps_photon_count_replaces_the_yield(born, tmp_path):
    (tmp_path / "total.csv").write_text("0,0,0,0,0,0,0,1,0.01,0.01,0.99,-1,500\n")
    assert len(born(CRYSTAL, "--steps", "total.csv")) == 500
    (tmp_path / "each.csv").write_text(STEP_HEADER + ",scintillation_photons\n0,0,0,0,0,0,0,1,3,1,1,0,40\n")
    photons = born(CRYSTAL, "--steps", "each.csv")
    assert photons[:, 0, :3].tolist() == [[0, 0, 1]] * 40  # a neutral particle shines at its step's end
    assert photons[:, 0, 3].min() >= 3


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,0,0,900,0,0,0,901,1,1,1,1", "outside the world"),
        ("0,0,0,0,0,0,0,1,1,-1,1,1", "energy is negative"),
        ("0,0,0,0,0,0,0,1,1,1,299,1", "beta must be"),
        ("0,0,0,0,2,0,0,1,1,1,1,1", "ends before it starts"),
        ("0.5,0,0,0,0,0,0,1,1,1,1,1", "event number"),
        ("0,0,0,0,0,0,0,1,1,1e15,1,1", "energies are in MeV"),
    ],
)
def test_a_bad_step_is_named_by_its_line(refused, tmp_path, row, cause):
    (tmp_path / "steps.csv").write_text(f"{STEP_HEADER}\n{row}\n")
    assert re.search(f"steps.csv:2: .*{cause}", refused(CRYSTAL, "--steps", "steps.csv"))


def test_a_setup_saved_on_windows_finds_its_files(born, tmp_path):
    (tmp_path / "lab" / "data").mkdir(parents=True)
    (tmp_path / "lab" / "data" / "led.csv").write_text("Wavelength (nm);Counts\n449,5;0\n450;7\n450,5;0\n")
    text = f"geometry = '{CRYSTAL}'\n[source]\ncount = 100\nspectrum.file = 'data\\led.csv'\n"
    (tmp_path / "lab" / "LED.TOML").write_text(text, "utf-8-sig", newline="\r\n")
    photons = born("lab/LED.TOML")
    assert np.all(abs(photons[:, 2, 3] - 450) <= 0.5)
    (tmp_path / "lab" / "data" / "led.csv").unlink()  # the event folder holds the curve itself
    (tmp_path / "out").rename(tmp_path / "first")
    assert born("first").tobytes() == photons.tobytes()


@pytest.mark.parametrize(
    ("pattern", "options", "medium"),
    [
        ("*/sbnd_v02_00_full_simulation.gdml.gz", [], "in LAr"),
        ("*/dune10kt_v6_refactored_1x2x6.gdml.gz", [], "in LAr"),
        ("*/WLGDOptical.gdml", [], "in Water"),
        ("*/WLGDOptical.gdml", ["--sensors", "PMT*"], "in Water"),
    ],
)
def test_the_automatic_source_finds_the_medium_of_real_detectors(lucerna, shared, pattern, options, medium):
    file = next((shared / "gdml").glob(pattern))
    assert medium in lucerna("run", file, *options, "--count", 100, "--out", "out").stdout


def test_a_curves_table_is_read_by_its_headings(born, refused, tmp_path):
    option = ["--set", "material.BGO.ABSLENGTH.file=curve.csv"]
    (tmp_path / "curve.csv").write_text("error,value (m),Wavelength (nm)\n0.1,1.5,400\n0.1,2,500\n")
    born("example:crystal", *option)
    assert "wavelength = [400, 500], value = [1500, 2000]" in (tmp_path / "out" / "setup.toml").read_text()
    (tmp_path / "out").rename(tmp_path / "first")
    (tmp_path / "curve.csv").write_text("wavelength,value\nblue,15\n450,18\n500,20\n")
    assert "curve.csv:2: column 'wavelength' holds 'blue'" in refused("example:crystal", *option)


def test_a_photon_table_is_read_by_its_plainest_headings(born, tmp_path):
    header = "x_cm,y,z,time_ps,dx,dy,dz,px,py,pz,pol_x,pol_y,pol_z,wavelength"
    (tmp_path / "a.csv").write_text(f"{header}\n0.1,2,3,500,0,0,1,0,7,0,1,0,0,420\n")
    [photon] = born(CRYSTAL, "--photons", "a.csv")
    np.testing.assert_allclose(photon[[0, 2]], [[1, 2, 3, 0.5], [1, 0, 0, 420]])


def test_a_photon_tables_unused_columns_are_named(lucerna, tmp_path):
    (tmp_path / "a.csv").write_text("x,y,z,tiem,dx,dy,dz,wavelength\n1,2,3,5,0,0,1,420\n")
    assert "not used: tiem\n" in lucerna("run", CRYSTAL, "--photons", "a.csv", "--out", "out").stdout


def test_a_steps_deposit_is_not_the_particles_energy(lucerna, tmp_path):
    (tmp_path / "a.csv").write_text(f"energy,{STEP_HEADER}\n2,0,0,0,0,0,0,0,1,1,0.01,0.1,1\n")
    assert "1 steps, 0.01 MeV" in lucerna("run", CRYSTAL, "--steps", "a.csv", "--out", "out").stdout


def test_files_that_nest_without_end_are_refused(refused, tmp_path):
    (tmp_path / "a.json").write_text('{"torch": {"numphoton": ' + "[" * 200_000 + "]" * 200_000 + "}}")
    assert "a.json: it is nested" in refused(CRYSTAL, "--torch", "a.json")
    (tmp_path / "a.toml").write_text(f"# {'a.' * 99}\ngeometry = '{'./' * 99}a.gdml'\na{'.a' * 200_000} = 1\n")
    assert "a.toml:3: tables are nested" in refused("a.toml")


def test_an_array_or_a_workbook_is_not_taken_for_a_table(refused, tmp_path):
    with (tmp_path / "photons.dat").open("wb") as file:
        np.save(file, photon_array(PHOTONS))
    assert "photons.dat: this is a NumPy array" in refused(CRYSTAL, "--photons", "photons.dat")
    with zipfile.ZipFile(tmp_path / "steps.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "save it as CSV" in refused(CRYSTAL, "--steps", "steps.xlsx")
