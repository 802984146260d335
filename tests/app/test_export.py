"""`lucerna export`, against NumPy's own unpacking of the arrays."""

import csv
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

KEPT = Path(__file__).resolve().parents[1] / "data" / "format-1"
EVENT = KEPT / "event"
FLAGS = ["CK", "SI", "TO", "AB", "RE", "SC", "SD", "SA", "DR", "SR", "BR", "BT", "NA", "EC", "EX", "MI"]


@pytest.fixture
def export(lucerna, tmp_path):
    """The columns of an array's CSV table, as text."""

    def run(folder, array):
        lucerna("export", folder, "--array", array, "--out", "table.csv")
        header, *rows = csv.reader((tmp_path / "table.csv").read_text().splitlines())
        assert all(len(row) == len(header) for row in rows)
        return {name: np.array([row[i] for row in rows], str) for i, name in enumerate(header)}

    return run


@pytest.fixture
def event(tmp_path):
    return shutil.copytree(EVENT, tmp_path / "event")


def assert_columns(table, **expected):
    for name, values in expected.items():
        np.testing.assert_array_equal(table[name].astype(np.asarray(values).dtype), values, err_msg=name)


def assert_photons(table, photons):
    bits = photons.view("u4")
    names = ["x", "y", "z", "time", "dx", "dy", "dz", None, "px", "py", "pz", "wavelength"]
    assert_columns(table, **{name: photons[:, i // 4, i % 4] for i, name in enumerate(names) if name})
    assert_columns(
        table,
        photon=bits[:, 3, 2],
        sensor_id=(bits[:, 3, 1] & 0xFFFFFF).astype(int) - 1,
        hit_count=bits[:, 1, 3] >> 16,
        instance=bits[:, 1, 3] & 0xFFFF,
        boundary=bits[:, 3, 0] >> 16 & 0x7FFF,
        inward=bits[:, 3, 0] >> 31,
        flag_mask=bits[:, 3, 3],
    )
    assert list(table["flag"]) == [FLAGS[int(word & 0xFFFF).bit_length() - 1] for word in bits[:, 3, 0]]
    assert list(table["flags"]) == ["|".join(f for i, f in enumerate(FLAGS) if m >> i & 1) for m in bits[:, 3, 3]]


def test_a_folder_of_format_1_opens_whole(export, lucerna, tmp_path):
    saved = {path.stem: np.load(path) for path in EVENT.glob("*.npy")}
    assert len(saved) == 20
    for name, array in saved.items():
        rows = len(next(iter(export(EVENT, name).values())))
        assert rows > 0
        assert rows == len(array) or name in {"record", "rec", "prd", "tag", "flat", "domain"}
    for setup in [KEPT / "setup.toml", EVENT]:
        lucerna("run", setup, "--out", "again", "--overwrite")
        assert {path.stem for path in (tmp_path / "again").glob("*.npy")} == set(saved)
        assert np.load(tmp_path / "again/record.npy").shape == saved["record"].shape


@pytest.mark.parametrize("array", ["photon", "hit", "hitmerged", "hitlocal"])
def test_photons_unpack_without_loss(export, array):
    assert_photons(export(EVENT, array), np.load(EVENT / f"{array}.npy"))


def test_lite_hits_unpack(export):
    table, words = export(EVENT, "hitlite"), np.load(EVENT / "hitlite.npy")
    assert_columns(table, time=words[:, 1].view("f4"), identity=words[:, 0] & 0xFFFF, hit_count=words[:, 0] >> 16)
    x, y, z = np.load(EVENT / "hitlocal.npy")[:, 0, :3].T
    np.testing.assert_allclose(table["phi"].astype(float), np.arctan2(y, x), atol=1e-4)
    np.testing.assert_allclose(table["cos_theta"].astype(float), (z / np.hypot(np.hypot(x, y), z)).clip(0), atol=1e-4)


def test_arrays_of_points_give_a_row_for_each_one_used(export):
    record = np.load(EVENT / "record.npy")
    used = record.view("u4")[:, :, 3, 3] != 0
    assert 0 < used.mean() < 1
    table = export(EVENT, "record")
    assert_photons(table, record[used])
    assert_columns(table, point=used.nonzero()[1])

    packed = export(EVENT, "rec")
    for name, step in [("x", 200 / 32767), ("z", 200 / 32767), ("time", 5e-4), ("py", 1 / 127), ("wavelength", 3)]:
        np.testing.assert_allclose(packed[name].astype(float), table[name].astype(float), atol=0.51 * step)

    prd = np.load(EVENT / "prd.npy")
    assert_columns(export(EVENT, "prd"), distance=prd[prd[:, :, 0, 3] > 0][:, 0, 3])
    flat = np.load(EVENT / "flat.npy")
    assert_columns(export(EVENT, "flat"), value=flat[flat > 0])
    labels = (np.load(EVENT / "tag.npy")[:, :, None] >> np.arange(0, 64, 4, dtype="u8") & 15).reshape(-1, 64)
    assert_columns(export(EVENT, "tag"), photon=labels.nonzero()[0], draw=labels.nonzero()[1], label=labels[labels > 0])

    for photon, history in enumerate(export(EVENT, "seq")["history"]):
        flags = [flag for flag in table["flag"][table["photon"] == str(photon)] if flag != "MI"]
        assert history.split()[: len(flags)] == flags


def test_gensteps_show_the_fields_of_their_codes(export, event):
    assert_columns(
        export(event, "genstep"), code=[64], photons=[24], x=[10.0], z=[-20.0], time=[2.0], wavelength=[450.0]
    )
    steps = np.tile(np.arange(24, dtype="f4").reshape(6, 4), (3, 1, 1))
    steps.view("i4")[:, 0, 0] = [6, 18, 5]
    steps.view("i4")[:, 3, 0] = -11
    np.save(event / "genstep.npy", steps)
    table = export(event, "genstep")
    assert_columns(table, time=["7"] * 3, radius=["20", "", ""], step_length=["", "11", "11"], pdg=[0, -11, -11])
    assert_columns(table, wavelength_max=["", "18", ""], decay_time=["", "", "20"])


def test_hdf5_has_the_same_columns_with_units(lucerna, export, tmp_path):
    if not shutil.which("h5dump"):
        pytest.skip("h5dump is not on the path")
    lucerna("export", EVENT, "--array", "hit", "--out", "Hits.H5")

    def dump(*options):
        return subprocess.check_output(["h5dump", *options, "Hits.H5"], cwd=tmp_path, text=True)

    table = export(EVENT, "hit")
    assert re.findall(r"dataset +/hit/(\w+)", dump("-n", "-q", "creation_order")) == list(table)
    for name, kind in [("x", "f4"), ("time", "f4"), ("sensor_id", "i4"), ("photon", "u8")]:
        dump("-d", f"/hit/{name}", "-b", "LE", "-o", "raw")
        assert_columns(table, **{name: np.fromfile(tmp_path / "raw", kind)})
    for name, unit in [("x", "mm"), ("time", "ns"), ("wavelength", "nm")]:
        assert f'"{unit}"' in dump("-a", f"/hit/{name}/units")
    assert f'"{table["flags"][0]}' in dump("-d", "/hit/flags")


def test_hit_text_is_as_eic_opticks_writes_it(lucerna, tmp_path):
    hits = np.zeros((3, 4, 4), "f4")
    hits[:, :3] = [[1.5, -2, 100, 12.5], [0, 0, 1, 0], [0, -1, 0, 420.12345]]
    hits.view("u4")[:, 3, 3] = [0x43, 0x42, 0x44]
    np.save(tmp_path / "hit.npy", hits)
    lucerna("export", ".", "--out", "hits.txt")
    start = "12.5 420.123  (1.5, -2, 100)  (0, 0, 1)  (0, -1, 0)  CreationProcessID="
    assert (tmp_path / "hits.txt").read_text() == f"{start}0\n{start}1\n{start}-1\n"


def test_a_run_is_one_table_with_an_event_column(lucerna, export, tmp_path):
    lucerna("run", KEPT.parent / "cell" / "cell.gdml", "--count", 2, "--events", 12, "--out", "run")
    hits = [np.load(tmp_path / f"run/A{number:03}/hit.npy") for number in range(12)]
    assert min(map(len, hits)) == 0
    table = export("run/", "hit")
    assert_photons(table, np.concatenate(hits))
    assert_columns(table, event=np.repeat(np.arange(12), [len(part) for part in hits]))


def test_an_opticks_run_may_lack_hits_and_hold_stale_points(export, tmp_path):
    for name in ["A1000", "A999", "B999"]:
        (tmp_path / "run" / name).mkdir(parents=True)
        np.save(tmp_path / "run" / name / "seq.npy", np.array([[[0x73, 0], [0, 0]]], "u8"))
        np.save(tmp_path / "run" / name / "record.npy", np.ones((1, 4, 4, 4), "f4"))
    np.save(tmp_path / "run/A1000/hit.npy", np.load(EVENT / "hit.npy")[:2])
    assert_columns(export("run", "hit"), event=[1000, 1000])
    assert_columns(export("run", "record"), event=[999, 999, 1000, 1000], point=[0, 1, 0, 1])


@pytest.mark.parametrize("form", ["big-endian", "fortran", "float64", "widened"])
def test_arrays_saved_in_other_ways_read_alike(export, event, form):
    hits = np.load(EVENT / "hit.npy")
    other = {"big-endian": hits.byteswap().view(">f4"), "fortran": np.asfortranarray(hits)}.get(form, hits.astype("f8"))
    if form == "widened":
        other.view("u8")[:, 3], other.view("u8")[:, 1, 3] = hits.view("u4")[:, 3], hits.view("u4")[:, 1, 3]
    np.save(event / "hit.npy", other)
    assert_photons(export(event, "hit"), hits)


def test_opticks_folders_export_every_array(export, shared):
    for path in sorted((shared / "reference/opticks-events").glob("*/*.npy")):
        if path.stem == "sfr":
            continue
        table, array = export(path.parent, path.stem), np.load(path)
        if path.stem in {"hit", "hitmerged", "photon", "photonlocal"}:
            assert_photons(table, array)
        elif path.stem == "record":
            assert len(table["point"]) == np.load(path.with_stem("seqnib")).sum()
        elif path.stem == "simtrace":
            assert_columns(table, distance=array[:, 0, 3], x=array[:, 1, 0], origin_z=array[:, 2, 2])
        elif path.stem == "genstep":
            assert_columns(table, photons=array.view("u4")[:, 0, 3])


def test_an_older_opticks_layout_is_pointed_out(lucerna, tmp_path):
    hits = np.ones((1, 4, 4), "f4")
    hits.view("u4")[0, 3] = [0x40, 0, 5, 0x1840]
    np.save(tmp_path / "hit.npy", hits)
    assert "older than v0.5.5" in lucerna("export", ".", "--out", "hits.csv").stderr


def test_a_newer_format_is_refused_by_name(lucerna, event):
    (event / "summary.json").write_text(json.dumps({"format": 2, "version": "3.1.4"}))
    assert "format 2, from Lucerna 3.1.4" in lucerna("export", event, "--out", "hits.csv", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere", "--out", "x.csv"], "nowhere: cannot open"),
        ([".", "--out", "x.csv"], "holds no event"),
        (["event/hit.npy", "--out", "x.csv"], "this is a file"),
        (["event", "--array", "hits", "--out", "x.csv"], "did you mean 'hit'"),
        (["event", "--array", "simtrace", "--out", "x.csv"], "simtrace in run.save"),
        (["event", "--out", "x.xls"], "use .csv, .h5"),
        (["event", "--out", "x.root"], "python -m lucerna tree"),
        (["event", "--array", "seq", "--out", "x.txt"], "whole photons"),
        (["event", "--out", "event/sensors.csv"], "belongs to the event folder"),
    ],
)
def test_bad_requests_are_named(lucerna, event, tmp_path, arguments, message):
    assert message in lucerna("export", *arguments, status=2).stderr
    assert list(tmp_path.iterdir()) == [event]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("hit.npy", lambda data: data[:-10], "cut short"),
        ("hit.npy", lambda data: b"", "not a .npy file"),
        ("hit.npy", lambda data: (EVENT / "seq.npy").read_bytes(), "uint64"),
        ("summary.json", lambda data: data[:50], "summary.json"),
    ],
)
def test_damaged_files_are_named(lucerna, event, name, damage, message):
    (event / name).write_bytes(damage((event / name).read_bytes()))
    assert message in lucerna("export", event, "--out", "x.csv", status=2).stderr
