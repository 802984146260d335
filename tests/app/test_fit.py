"""Sensitivities and fits through the program. The closed forms of the derivatives are in C++."""

import json
import tomllib

import numpy as np
import pytest
from results import columns, sets, summary

TANK = ["example:tank.toml", "--count", 20000]
ABSORPTION = "material.Scintillator.ABSLENGTH.scale"


def make_data(lucerna, tmp_path, name, *assignments):
    lucerna("run", *TANK, "--seed", 77, *sets(*assignments), "--save", "none", "--out", name)
    return columns(tmp_path / name / "sensors.csv")


def fitted(tmp_path):
    return json.loads((tmp_path / "fit.json").read_text())


def test_the_ranking_has_what_a_change_would_do(lucerna, tmp_path, backend):
    crystal = ["example:crystal.toml", "--events", 5, "--backend", backend]
    lucerna("sensitivity", *crystal, "--quick", "--out", "rank.csv")
    keys = [line.split(",")[0] for line in (tmp_path / "rank.csv").read_text().splitlines()[1:]]
    change = dict(zip(keys, columns(tmp_path / "rank.csv")["change_percent"], strict=True))
    assert keys[0] == "surface.Teflon.REFLECTIVITY.scale"
    assert change["surface.SiPMFace.EFFICIENCY.scale"] == pytest.approx(1, abs=0.05)
    hits = []
    for scale in (1, 0.99):
        lucerna("run", *crystal, *sets(f"{keys[0]}={scale}"), "--save", "none", "--out", f"at{scale}")
        hits.append(summary(tmp_path / f"at{scale}")["hits"])
    assert 100 * np.log(hits[0] / hits[1]) == pytest.approx(change[keys[0]], rel=0.15)


def test_a_length_too_short_to_score_goes_by_differences(lucerna, tmp_path, backend):
    opaque = "material.Core.WLSABSLENGTH={wavelength=[300,440,441,800],value=[1e-11,1e-11,1e12,1e12]}"
    lucerna("sensitivity", "example:fibre.toml", "--count", 3000, *sets(opaque), "--backend", backend, "--out", "r.csv")
    rows = [line.split(",") for line in (tmp_path / "r.csv").read_text().splitlines()]
    (row,) = (row for row in rows if "WLSABSLENGTH" in row[0])
    assert row[2] == "difference"
    assert abs(float(row[3])) <= 4 * float(row[4]) + 0.01


def test_a_fit_finds_the_value_that_made_the_data(lucerna, tmp_path, backend):
    make_data(lucerna, tmp_path, "data", f"{ABSORPTION}=0.3")
    lucerna("fit", *TANK, "--data", "data/sensors.csv", "--free", ABSORPTION, "--backend", backend, "--out", "fit.json")
    result = fitted(tmp_path)
    found = result["parameters"][ABSORPTION]
    assert result["converged"]
    assert abs(found["value"] - 0.3) < 4 * found["error"] < 0.1
    assert abs(result["chi2"] - result["ndf"]) < 5 * np.sqrt(2 * result["ndf"])

    setup = tomllib.loads((tmp_path / "fit-setup.toml").read_text())
    assert setup["material"]["Scintillator"]["ABSLENGTH"]["scale"] == pytest.approx(found["value"])
    lucerna("run", "fit-setup.toml", "--save", "none", "--out", "again")
    assert summary(tmp_path / "again")["hits"] == pytest.approx(summary(tmp_path / "data")["hits"], rel=0.08)


def test_dark_counts_dead_sensors_and_a_table_as_people_save_it(lucerna, tmp_path):
    data = make_data(lucerna, tmp_path, "data", f"{ABSORPTION}=0.3")
    hits = np.where(data["id"] < 500, 0, data["hits"] + np.random.default_rng(1).poisson(0.5, len(data["id"])))
    rows = "".join(f"{id_:.0f};{count:.0f}\r\n" for id_, count in zip(data["id"][::-1], hits[::-1], strict=True))
    (tmp_path / "counts.csv").write_text("\ufeffLaser run 12\r\n\r\nID;Hits\r\n" + rows + ";\r\n", newline="")
    lucerna(
        "fit",
        *TANK,
        "--data",
        "counts.csv",
        "--free",
        ABSORPTION,
        "--dark",
        0.5,
        "--dead",
        "0-499",
        "--out",
        "fit.json",
    )
    found = fitted(tmp_path)["parameters"][ABSORPTION]
    assert abs(found["value"] - 0.3) < 4 * found["error"] < 0.15
    assert min(fitted(tmp_path)["pulls"]["id"]) == 500


def test_a_position_is_found_with_a_free_amount_of_light(lucerna, tmp_path):
    make_data(lucerna, tmp_path, "data", "source.position.z=2000")
    free = ["--free", "source.position.z", "--normalisation", "common", "--data-photons", 25000]
    lucerna("fit", *TANK, "--data", "data/sensors.csv", *free, "--effort", 3, "--out", "fit.json")
    place, light = fitted(tmp_path)["parameters"].values()
    assert abs(place["value"] - 2000) < 4 * place["error"] < 800
    assert abs(light["value"] - 0.8) < 4 * light["error"] < 0.1


def test_it_says_what_the_data_cannot_tell_and_what_the_model_cannot_do(lucerna, tmp_path):
    make_data(lucerna, tmp_path, "data", "source.position.x=-2600")
    fit = ["fit", *TANK, "--data", "data/sensors.csv", "--effort", 2, "--out", "fit.json", "--overwrite"]
    assert "does not describe" in lucerna(*fit, "--free", ABSORPTION).stderr

    make_data(lucerna, tmp_path, "plain", "pmt.enabled=false")
    fit[fit.index("data/sensors.csv")] = "plain/sensors.csv"
    alike = ["--free", "surface.Photocathode.EFFICIENCY.scale", "--normalisation", "common", *sets("pmt.enabled=false")]
    said = lucerna(*fit, *alike, status=(0, 1)).stderr
    assert "cannot tell" in said
    assert "EFFICIENCY" in said.split("cannot tell")[1]


def test_a_sensor_that_the_detector_lacks_is_named_with_its_line(lucerna, tmp_path):
    (tmp_path / "counts.csv").write_text("id,hits\n1,5\n\n99999,4\n")
    said = lucerna("fit", *TANK, "--data", "counts.csv", "--free", ABSORPTION, "--out", "fit.json", status=2).stderr
    assert "counts.csv:4" in said
    assert "99999" in said
    assert not (tmp_path / "fit.json").exists()
