"""The optical audit: each fault is planted in a detector that is otherwise clean."""

import json

import pytest
from small_gdml import CATHODE, TAG, WATER, border, box, place, skin, volume, write

BLOCK = volume("Block", "cube", "Glass")


@pytest.fixture
def detector(tmp_path):
    def make(inside="", volumes="", attached="", surfaces=None, sensor="Glass", **parts):
        return write(
            tmp_path / "d.gdml",
            place("PMT", z=400, name="pmt") + inside,
            volume("PMT", "cube", sensor) + volumes,
            attached=skin("Cathode", "PMT") + attached,
            surfaces={"Cathode": CATHODE} | (surfaces or {}),
            **parts,
        )

    return make


@pytest.fixture
def audit(lucerna):
    """The findings, less the one that counts the sensors."""

    def run(file, *options):
        report = json.loads(lucerna("check", file, "--json", *options).stdout)
        return [f for f in report["findings"] if (f["kind"], f["severity"]) != ("sensors", "note")]

    return run


def only(findings, kind, severity):
    assert [(f["kind"], f["severity"]) for f in findings] == [(kind, severity)]
    return findings[0]


def test_faces_that_touch_are_no_fault(lucerna, detector, audit):
    wire = '<tube name="wire" rmax="0.5" z="80" deltaphi="7"/>'
    inside = place("Block", -450) + place("Block", -350, 30) + place("Wire", -299.5, 30) + place("Wire", -298.5, 30)
    file = detector(inside, BLOCK + volume("Wire", "wire", "Glass"), solids=wire)
    assert audit(file) == []
    text = lucerna("check", file, "--strict").stdout
    assert "1 sensor, by Geant4's rule" in text and "sampled" in text and "0 errors, 0 warnings" in text


@pytest.mark.parametrize(("depth", "severity"), [(5, "error"), (0.001, "warning")])
def test_overlap_has_its_depth_and_place(lucerna, detector, audit, depth, severity):
    file = detector(place("Block") + place("Block", 100 - depth, 20), BLOCK)
    found = only(audit(file), "overlap", severity)
    assert ("by 5 mm" if depth == 5 else "by 1 um") in found["message"]
    x, y, z = found["position"]
    assert 1050 - depth <= x <= 1050 and -30 <= y <= 50 and abs(z) <= 50
    lucerna("check", file, "--strict", status=2)


@pytest.mark.parametrize("order", [1, -1])
def test_volume_wholly_within_its_sibling(detector, audit, order):
    inside = "".join([place("Block"), place("Pea")][::order])
    file = detector(inside, BLOCK + volume("Pea", "pea", "Glass"), solids='<orb name="pea" r="1"/>')
    assert "'Pea'" in only(audit(file), "overlap", "error")["message"]


def test_daughter_that_sticks_out(detector, audit):
    found = only(audit(detector(place("Block", y=452), BLOCK)), "overlap", "error")
    assert "sticks out of its mother 'Tank' by 2 mm" in found["message"]
    assert 500 <= found["position"][1] <= 502


def test_hairline_gap_but_not_a_wider_one(detector, audit):
    found = only(audit(detector(place("Block") + place("Block", 100.00002), BLOCK)), "gap", "warning")
    assert "20 nm" in found["message"] and found["position"][0] == pytest.approx(1050, abs=1e-3)
    assert audit(detector(place("Block") + place("Block", 100.001), BLOCK)) == []


def test_like_findings_are_grouped(lucerna, detector):
    volumes = "".join(volume(f"B{i}", "cube", "Glass") for i in range(9))
    file = detector("".join(place(f"B{i}", 99 * i - 400) for i in range(9)), volumes)
    short, full = lucerna("check", file).stdout, lucerna("check", file, "--all").stdout
    assert short.count("[overlap]") == 1 and "and 4 more like it" in short
    assert full.count("overlap in 'Tank'") == 8


def test_missing_index_counts_only_where_light_arrives(detector, audit):
    bare = {"Quartz": {}}
    window = volume("Window", "cube", "Quartz")
    found = only(audit(detector(place("Window"), window, materials=bare)), "missing_index", "warning")
    assert "'Quartz'" in found["message"] and found["origin"].endswith("d.gdml:8")
    mirror = {"Mirror": {"REFLECTIVITY": 0.9}}
    assert audit(detector(place("Window"), window, skin("Mirror", "Window"), mirror, materials=bare)) == []
    canned = volume("Core", "core", "Quartz") + volume("Can", "cube", "Steel", place("Core"))
    found = audit(detector(place("Can"), canned, solids=box("core", 50), materials=bare))
    assert "'Steel'" in only(found, "missing_index", "note")["message"]


@pytest.mark.parametrize(
    ("water", "kind", "severity", "words"),
    [
        ({"RINDEX": 1.33}, "clear_medium", "warning", "neither absorbs nor scatters"),
        (WATER | {"MIEHGG": 5}, "misspelt_property", "warning", "write MIEHG"),
        (WATER | {"REFLECTIVITY": 0.5}, "unused_property", "note", "only a surface"),
        (WATER | {"COLOUR": 3}, "unused_property", "note", "COLOUR"),
        (WATER | {"RINDEX": 0.33}, "out_of_range", "warning", "0.33"),
        (WATER | {"ABSLENGTH": -1}, "out_of_range", "warning", "negative"),
        (WATER | {"RAYLEIGH": 5}, "implausible_units", "warning", "within 5 mm"),
        (WATER | {"RINDEX": "2 1.33 4 1.35"}, "implausible_units", "warning", "2.5*eV"),
        (WATER | {"RINDEX": "300 1.35 600 1.33"}, "implausible_units", "warning", "wavelengths"),
        (WATER | {"GROUPVEL": 2.2e8}, "implausible_units", "warning", "mm/ns"),
    ],
)
def test_material_properties(detector, audit, water, kind, severity, words):
    # A material that is named Water scatters by itself.
    file = detector(materials={"Sea": water})
    file.write_text(file.read_text().replace('ref="Water"', 'ref="Sea"'))
    found = only(audit(file), kind, severity)
    assert words in found["message"] + found["remedy"] and found["volume"] == "Tank"


@pytest.mark.parametrize(
    ("surface", "kind", "words"),
    [
        ({"REFLECTIVITY": 95}, "out_of_range", "is a fraction"),
        ({"REFLECTIVITY": 0.8, "TRANSMITTANCE": 0.5}, "out_of_range", "add up to 1.3"),
        ({"TRANSMITTANCE": 0.5}, "unused_property", "1 by default"),
        ({"REFLECTIVTY": 0.5}, "misspelt_property", "write REFLECTIVITY"),
        ({"finish": "ground", "value": 12}, "implausible_units", "degrees"),
    ],
)
def test_surface_properties(detector, audit, surface, kind, words):
    found = only(audit(detector(place("Block"), BLOCK, skin("Wrap", "Block"), {"Wrap": surface})), kind, "warning")
    assert words in found["message"] + found["remedy"]


def test_surfaces_that_light_never_meets(detector, audit):
    wrap = {"Wrap": {"REFLECTIVITY": 0.9}}
    only(audit(detector(surfaces=wrap)), "unattached_surface", "note")
    inside = place("Block", name="a") + place("Block", 100, name="b") + place("Block", 300, name="c")
    assert audit(detector(inside, BLOCK, border("Wrap", "a", "b") + border("Wrap", "tank", "c"), wrap)) == []
    found = only(audit(detector(inside, BLOCK, border("Wrap", "a", "c"), wrap)), "unattached_surface", "warning")
    assert "a_c" in found["message"]


@pytest.mark.parametrize(
    ("cathode", "sensor", "words"),
    [
        ({"EFFICIENCY": 1}, "Glass", "1 by default"),
        ({"EFFICIENCY": 1, "REFLECTIVITY": 1}, "Glass", "REFLECTIVITY is 1"),
        (CATHODE | {"type": "dielectric_dielectric"}, "Water", "one material on both sides"),
        (CATHODE | {"type": "dielectric_dielectric"}, "Steel", "has no RINDEX"),
    ],
)
def test_blind_sensor_gives_no_hit_and_run_says_so(lucerna, detector, audit, tmp_path, cathode, sensor, words):
    file = detector(surfaces={"Cathode": cathode}, sensor=sensor)
    assert words in only(audit(file)[:1], "blind_sensor", "error")["message"]
    source = ["--set", "source.kind=point", "--set", "source.position=[1000,0,300]"]
    assert words in lucerna("run", file, *source, "--count", 1000, "--out", "out").stderr
    assert json.loads((tmp_path / "out/summary.json").read_text())["hits"] == 0


def test_sensor_sealed_in_an_opaque_can(audit, tmp_path):
    volumes = volume("PMT", "core", "Glass", TAG) + volume("Can", "cube", "Steel", place("PMT"))
    found = audit(write(tmp_path / "d.gdml", place("Can"), volumes, box("core", 50)))
    assert "has a RINDEX" in only(found[:1], "blind_sensor", "error")["message"]


def test_names_stay_text_in_json(detector, audit):
    file = detector(place("Blöck {0} &quot;", y=452), volume("Blöck {0} &quot;", "cube", "Glass"))
    assert only(audit(file), "overlap", "error")["volume"] == 'Blöck {0} "'


def test_main_example_is_clean(lucerna):
    lucerna("check", "example:tank.gdml", "--strict")


def test_pfrich_gives_hits_once_the_remedy_is_followed(lucerna, audit, shared):
    file = shared / "gdml/BNLNPPS_simphony/pfrich_min_FINAL.gdml"
    found = audit(file)[0]
    assert found["kind"] == "blind_sensor" and "all 64 sensors" in found["message"]
    for remedy in (
        ["--set", next(word for word in found["remedy"].split() if "=" in word).strip(",")],
        ["--sensors", "tagged"],
    ):
        assert "blind_sensor" not in [f["kind"] for f in audit(file, *remedy)]
        assert " 0 hits" not in lucerna("run", file, *remedy, "--count", 2000, "--out", "out", "--overwrite").stdout


def test_drich_aerogel(lucerna, shared):
    done = lucerna("run", shared / "gdml/BNLNPPS_simphony/drich.gdml", "--count", 10, "--out", "out")
    assert "'Aerogel_DRICH' scatters within 5.87 mm" in done.stderr
