"""The PMT model from the command line: scans, tables as labs save them, Opticks' folders, and bare tubes."""

import csv
import json
import shutil
from collections import defaultdict

import numpy as np
import pytest

HC = 1239.841984332
HAMAMATSU = "1.48426,1.94133:36.49,2.27348+1.40706i:21.13,1"
SHAPES = {
    "pmtcat_rindex": (3, 4, 2, 1396),
    "pmtcat_qeshape": (3, 1396),
    "pmtcat_cetheta": (3, 91),
    "pmtcat_cecosth": (3, 91),
    "pmtcat_stackspec": (3, 1396, 4, 4),
    "spec": (7, 900, 4, 4),
    "spec_ce": (7, 900, 4, 4),
    "art": (7, 900, 4, 4),
    "comp": (7, 900, 1, 4, 4, 2),
    "ll": (7, 900, 4, 4, 4, 2),
    "arte": (7, 900, 4),
    "atqc": (7, 900, 4),
    "pmtcat_s_qeshape": (1, 1396),
    "s_qescale": (100,),
}


def rows(file):
    with file.open(newline="") as table:
        return list(csv.DictReader(table))


@pytest.fixture
def scan(lucerna, tmp_path):
    def run(*args):
        lucerna("scan", *args, "--out", "scan.npy")
        return np.load(tmp_path / "scan.npy")

    return run


@pytest.fixture
def setup(tmp_path):
    def write(text):
        (tmp_path / "pmts.toml").write_text('geometry = "example:tank.gdml"\n' + text)
        return "pmts.toml"

    return write


def test_film_matches_the_reference_table(scan, shared, backend):
    stacks = defaultdict(list)
    for row in rows(shared / "reference" / "thin-film.csv"):
        layers = "{n0},{n1}+{k1}i:{d1_nm},{n2}+{k2}i:{d2_nm},{n3}".format(**row)
        stacks[layers, row["wavelength_nm"]].append(row)
    for (layers, wavelength), group in stacks.items():
        cosines = ",".join(row["cos_theta"] for row in group)
        found = scan(
            "film", "--layers", layers, "--wavelength", wavelength, "--cos-theta", cosines, "--backend", backend
        )
        expected = np.array([[float(row[key]) for key in ("Rs", "Rp", "Ts", "Tp", "As", "Ap")] for row in group])
        critical = np.sqrt(max(0, 1 - (float(group[0]["n3"]) / float(group[0]["n0"])) ** 2)) or -1
        tolerance = np.where(abs(found[:, 0] - critical) < 5e-4, 1e-3, 5e-5)
        assert (abs(found[:, 1:] - expected).max(axis=1) < tolerance).all(), layers


def test_film_of_a_bare_interface_is_fresnel_from_0_to_90_degrees(lucerna, tmp_path):
    lucerna("scan", "film", "--layers", "1,1.5", "--out", "film.csv")
    table = rows(tmp_path / "film.csv")
    assert list(table[0]) == ["cos_theta", "Rs", "Rp", "Ts", "Tp", "As", "Ap"]
    c = np.cos(np.radians(np.arange(91)))
    q = np.sqrt(1.25 + c**2)
    assert np.allclose([float(row["Rs"]) for row in table], ((c - q) / (c + q)) ** 2, atol=1e-5)


def test_built_in_tubes_give_the_published_absorption_and_qe(scan):
    arte = scan("arte", "--ids", "0,1", "--wavelength", 420, "--theta", 0)
    assert arte[:, 0, 0] == pytest.approx([0.564818, 0.646974], abs=2e-6)
    assert scan("qeshape", "--energy", 2.9524)[:2, 0] == pytest.approx([0.273, 0.339])
    assert scan("cetheta", "--theta", "85,87.5")[1] == pytest.approx([0.6261, 0.4497], abs=1e-5)


def test_all_has_opticks_shapes_and_its_arrays_read_back_as_the_same_model(lucerna, tmp_path, backend):
    lucerna("scan", "all", "--out", "first", "--backend", backend)
    lucerna("scan", "all", "first", "--out", "second", "--backend", backend)
    for name, shape in SHAPES.items():
        first, second = (np.load(tmp_path / folder / "qscan" / f"{name}.npy") for folder in ("first", "second"))
        assert first.shape == shape and first.dtype == np.float32
        if name not in ("ll", "comp"):
            assert np.allclose(first, second, atol=1e-3), name


def test_layer_matrices_multiply_to_the_stack_and_give_the_powers(scan):
    light = ("--ids", 1, "--theta", "0,30,60,120,170")
    layers, stack = (scan(kind, *light).view(np.complex64)[0, ..., 0] for kind in ("ll", "comp"))
    art = scan("art", *light)[0]
    for point in range(5):
        for column, row in enumerate((2, 3)):
            product = np.linalg.multi_dot(list(layers[point, :, row].reshape(4, 2, 2)))
            assert np.allclose(product.ravel(), stack[point, 0, row], atol=1e-5)
            assert abs(stack[point, 0, 1, column]) ** 2 == pytest.approx(art[point, 1, column], abs=1e-5)


def test_csv_holds_the_array_with_labels(lucerna, scan, tmp_path):
    lucerna("scan", "rindex", "--wavelength", "420,440", "--out", "n.csv")
    row = rows(tmp_path / "n.csv")[3]
    assert (row["category"], row["wavelength_nm"]) == ("r12860", "440")
    assert (float(row["layer2_n"]), float(row["layer2_k"])) == pytest.approx((2.429, 1.366))
    lucerna("scan", "atqc", "--ids", "7,3", "--out", "atqc.csv")
    table = np.array(
        [[float(row[key]) for key in ("A", "T_if_unabsorbed", "eta", "ce")] for row in rows(tmp_path / "atqc.csv")]
    )
    assert np.array_equal(table.astype(np.float32), scan("atqc", "--ids", "7,3").reshape(-1, 4))


def test_a_folder_of_scans_is_replaced_only_on_request_and_keeps_a_users_file(lucerna, tmp_path):
    lucerna("scan", "qeshape", "--out", "out")
    (tmp_path / "out/qscan/notes.txt").write_text("mine")
    assert "--overwrite" in lucerna("scan", "cetheta", "--out", "out", status=2).stderr
    lucerna("scan", "cetheta", "--out", "out", "--overwrite")
    assert (tmp_path / "out/qscan/notes.txt").exists() and not (tmp_path / "out/qscan/pmtcat_qeshape.npy").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("art", "--ids", "2500"), "2500 is not in the model"),
        (("s_qescale", "--ids", "0"), "large"),
        (("qeshape", "--ids", "0"), "no effect"),
        (("art", "--layers", "1,2"), "no effect"),
        (("atq",), "atqc"),
        (("film", "--layers", "1.5,2.0,1"), "thickness"),
        (("film", "--layers", "1.5,2-1i:20,1"), "positive k"),
        (("film", "--layers", HAMAMATSU, "--cos-theta", "1.2"), "--cos-theta"),
        (("art", "--set", "pmt.category.r12860.thickness.phk=3"), "phc"),
        (("art", "--set", "pmt.category.nnvt.ids=0-9"), "both"),
        (("art", "example:tank.gdml"), "no PMT model"),
    ],
)
def test_a_bad_scan_names_its_cause_and_writes_nothing(lucerna, tmp_path, args, cause):
    assert cause in lucerna("scan", *args, "--out", "out.npy", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_set_reaches_a_film_and_the_saved_setup_keeps_it(lucerna, scan):
    change = "pmt.category.r12860.thickness.phc=30"
    lucerna("run", "example:tank.toml", "--count", 10, "--set", change, "--out", "event")
    expected = scan("film", "--layers", HAMAMATSU.replace("21.13", "30"), "--wavelength", 420, "--theta", 30)[0]
    assert scan("art", "event", "--ids", 1, "--wavelength", 420, "--theta", 30)[0, 0, 1, :2] == pytest.approx(
        expected[1:3], abs=1e-5
    )


QE_TABLES = [
    "wavelength (nm),QE\n400,0.3\n500,0.2\n",
    "\ufeffTube 17, dark box\r\nQE [%];Wellenl\u00e4nge [nm];QE error\r\n20,0;500;0,4\r\n30,0;400;0,4\r\n",
    "400\t30\n500\t20\n",
    "Wavelength_nm,QE (%)\n500,20%\n400,30%\n400,30%\n",
    f"energy_eV,qe\n{HC / 400},0.3\n{HC / 500},0.2\n",
    f"{HC / 500} 0.2\n{HC / 400} 0.3\n",
    "wl,qe\n0.4,0.3\n0.5,0.2\n",
]


@pytest.mark.parametrize("table", QE_TABLES)
def test_qe_tables_as_labs_save_them(scan, setup, tmp_path, table):
    (tmp_path / "qe.csv").write_bytes(table.encode())
    file = setup('[[pmt.category]]\ntube = "nnvt"\nids = 0\nqe.file = "qe.csv"')
    middle = (HC / 400 + HC / 500) / 2
    assert scan("qeshape", file, "--energy", f"1,{middle},9")[0] == pytest.approx([0.2, 0.25, 0.3])


@pytest.mark.parametrize(
    ("key", "table", "cause"),
    [
        ("qe", "nm,qe\n400,0.3\n400,0.2\n", "t.csv:3"),
        ("qe", "nm,qe\n400,130\n500,20\n", "t.csv:2"),
        ("qe", "nm,first,second\n400,0.3,0.2\n", "column ="),
        ("ce_theta", "0,1\n1.5,0.7\n", "degrees or radians"),
    ],
)
def test_a_doubtful_table_is_refused(lucerna, setup, tmp_path, key, table, cause):
    (tmp_path / "t.csv").write_text(table)
    file = setup(f'[[pmt.category]]\ntube = "nnvt"\nids = 0\n{key}.file = "t.csv"')
    assert cause in lucerna("scan", "qeshape", file, "--out", "out.npy", status=2).stderr


def test_a_model_of_ones_own_survives_being_saved(lucerna, scan, setup, tmp_path):
    (tmp_path / "nk.csv").write_text("lambda (nm);k;n\n400;1,5;2,5\n500;1,0;3,0\n")
    (tmp_path / "ce.csv").write_text("theta (rad),CE (%)\n0,100\n1.5707963268,70\n")
    (tmp_path / "tubes.csv").write_text("ID;Category;QE scale\n9;Mine;1,2\n4;mine;0,9\n")
    films = "".join(f"[[pmt.category.film]]\nthickness = {d}\nn = 1.7\n" for d in (10, 20))
    file = setup(
        '[pmt]\nsurfaces = "Photocathode"\ntubes = "tubes.csv"\n[[pmt.category]]\ntube = "nnvt"\n'
        f'[[pmt.category]]\nname = "mine"\nqe = 0.2\nglass = 1.5\nce_theta.file = "ce.csv"\n{films}'
        '[[pmt.category.film]]\nthickness = 30\nn.file = "nk.csv"\nk.file = "nk.csv"\n'
    )
    light = ("--ids", "9,4,0", "--wavelength", 500, "--theta", 0)
    spec = scan("spec_ce", file, *light)[:, 0]
    expected = [[1.5, 0, 0, 1], [1.7, 0, 10, 0.8], [1.7, 0, 20, 0.2], [3, 1, 30, 0.24], [1, 0, 0, 0]]
    assert np.allclose(spec[0], expected)
    assert spec[1, 3, 3] == pytest.approx(0.18) and spec[2, 0, 3] == 0
    lucerna("run", file, "--count", 10, "--out", "event")
    assert np.array_equal(scan("spec_ce", "event", *light)[:, 0], spec)


def write_jpmt(folder):
    """Three central tubes, two small ones, one in the pool, two MPMTs that have no scales, and one more."""

    def save(name, array, dtype=float):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, np.array(array, dtype))

    def flat(value):
        return [[1.55e-6, value], [15.5e-6, value]]

    save("PMT_RINDEX/PyrexRINDEX", flat(1.48))
    save("PMT_RINDEX/VacuumRINDEX", flat(1.001))
    data = "PMTSimParamData"
    kinds = [("000", "NNVT", "NNVTMCP"), ("001", "R12860", "R12860"), ("003", "NNVT_HiQE", "NNVTMCP_HiQE")]
    for i, (number, qe, ce) in enumerate(kinds):
        for name, value in {"ARC_RINDEX": 1.9, "ARC_KINDEX": 0, "PHC_RINDEX": 2.2 + i / 10, "PHC_KINDEX": 1.4}.items():
            save(f"{data}/MPT/{number}/{name}", flat(value))
        save(f"{data}/CONST/{number}", [(20 + i) * 1e-6, 40e-6])
        (folder / data / f"CONST/{number}_names.txt").write_text("PHC_THICKNESS\nARC_THICKNESS\n")
        save(f"{data}/QEshape/QEshape_{qe}", flat(0.2 + i / 20))
        save(f"{data}/CEtheta/CE_{ce}", [[0, 1], [np.pi / 2, 0.7]])
        save(f"{data}/CECOStheta/CECOS_{ce}", [[0, 0.7], [1, 1]])
    save(f"{data}/QEshape/QEshape_HZC", flat(0.25))
    save(f"{data}/qeScale", [1, 1.1, 1.2, 1.3, 1.4, 0.8, 0.9])
    save(f"{data}/lpmtCat", [0, 1, 3], np.int32)
    save(f"{data}/pmtTotal", [3, 2, 1, 0, 2, 1, 9], np.int32)
    ids, categories = [0, 1, 2, 20, 21, 50, 53, 54, 60], [0, 1, 3, 2, 2, -1, 4, 4, 3]
    save("PMTParamData/pmtCat", np.transpose([ids, categories]), np.int32)


def test_both_of_opticks_layouts(lucerna, scan, tmp_path):
    write_jpmt(tmp_path / "geometry/CSGFoundry/SSim/extra/jpmt")
    lucerna("scan", "qeshape", "geometry", "--out", "derived")
    for folder in ("geometry", "derived/qpmt"):
        spec = scan("spec", "--set", f"pmt.opticks={folder}", "--ids", 60, "--theta", 0)[0, 0]
        assert np.allclose(spec, [[1.48, 0, 0, 2], [1.9, 0, 40, 1.4], [2.4, 1.4, 22, 0.3], [1, 0, 0, 0.42]])
        assert scan("s_qescale", folder, "--ids", "21,20") == pytest.approx([0.9, 0.8])
        assert scan("cetheta", folder, "--theta", 45)[0] == pytest.approx([0.85])
        for stackless in (50, 53):
            assert (
                "not in the model"
                in lucerna("scan", "art", folder, "--ids", stackless, "--out", "a.npy", status=2).stderr
            )

    packed = np.load(tmp_path / "derived/qpmt/qeshape.npy")
    assert packed.shape == (3, 3, 2) and packed.view(np.int32)[0, -1, 1] == 2

    # Opticks' own derived folder has no lists of ids: they are those of its jpmt, or else JUNO's.
    derived = tmp_path / "derived/qpmt"
    (derived / "lpmtid.npy").unlink()
    scales = np.linspace(0.5, 1.5, 20365, dtype=np.float32)
    np.save(derived / "lcqs.npy", np.stack([np.ones(20365, np.int32), scales.view(np.int32)], axis=1))
    assert np.array_equal(scan("spec", derived, "--ids", "50000,54004", "--theta", 0)[:, 0, 1, 3], scales[[17612, -1]])
    np.save(derived / "lcqs.npy", np.load(derived / "lcqs.npy")[:5])
    shutil.copytree(tmp_path / "geometry/CSGFoundry/SSim/extra/jpmt", derived / "jpmt")
    assert scan("spec", derived, "--ids", 60, "--theta", 0)[0, 0, 1, 3] == scales[4]


def test_the_main_example_collects_through_the_model_unless_it_is_off(lucerna, tmp_path, backend):
    for enabled, flag in (("true", 1 << 13), ("false", 1 << 6)):
        lucerna(
            "run",
            "example:tank.toml",
            "--count",
            3000,
            "--set",
            f"pmt.enabled={enabled}",
            "--backend",
            backend,
            "--out",
            enabled,
        )
        flags = np.load(tmp_path / enabled / "hit.npy").view(np.uint32)[:, 3, 0] & 0xFFFF
        assert len(flags) > 200 and (flags == flag).all()


def test_the_bench_returns_qe_times_ce_at_the_apex_and_little_from_behind(lucerna, tmp_path):
    lucerna("scan", "bench", "--category", "r12860", "--medium", 1.48426, "--count", 4000, "--out", "bench.csv")
    table = rows(tmp_path / "bench.csv")
    apex = next(row for row in table if row["position_mm"] and abs(float(row["position_mm"])) < 1)
    assert float(apex["efficiency"]) == pytest.approx(0.339 * 0.911, abs=4 * float(apex["error"]))
    by_tilt = {float(row["tilt_deg"]): float(row["efficiency"]) for row in table if row["tilt_deg"]}
    assert by_tilt[0] > 0.25 > by_tilt[90] > 0.05 > by_tilt[180]


def test_a_muon_lights_discs_of_water_from_a_setup_alone(lucerna, tmp_path, shared, backend):
    geometry = shared / "gdml/EricMEsch_ReMaGe-WaterVeto-Fork/WLGDOptical.gdml"
    (tmp_path / "veto.toml").write_text(
        f'geometry = "{geometry}"\n[[source]]\nkind = "track"\nposition = [3900, 0, 3000]\ndirection = [0, 0, -1]\n'
        'length = 1000\n[pmt]\nvolumes = "PMT_log"\nfront = "-z"\n'
    )
    assert "face outwards" in lucerna("run", "veto.toml", "--set", "pmt.front=+z", "--out", "reversed").stderr
    assert "face outwards" not in lucerna("run", "veto.toml", "--backend", backend, "--out", "event").stderr
    assert json.loads((tmp_path / "event/summary.json").read_text())["hits"] > 100
    assert (np.load(tmp_path / "event/hit.npy").view(np.uint32)[:, 3, 0] & 0xFFFF == 1 << 13).all()
    brightest = max(rows(tmp_path / "event/sensors.csv"), key=lambda row: int(row["hits"]))
    assert float(brightest["x"]) > 4000 and float(brightest["z"]) < 3000
