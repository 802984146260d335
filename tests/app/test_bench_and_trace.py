"""`lucerna bench` against `run`, and `lucerna trace` against closed forms."""

import csv
import json
import math
import tomllib
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "assets" / "examples"
CELL = Path(__file__).resolve().parents[1] / "data" / "cell" / "setup.toml"
RAINBOW = '[[workload]]\nname = "bow"\nfile = "example:rainbow.toml"\n'

BALLS = """<gdml>
<materials>
  <material name="Air" Z="7"><D value="0.001"/><atom value="14"/></material>
  <material name="Glass" Z="14"><D value="2"/><atom value="28"/></material>
</materials>
<solids><box name="room" x="200" y="200" z="200"/><orb name="ball" r="10"/></solids>
<structure>
  <volume name="Ball0x7f12ab"><materialref ref="Glass"/><solidref ref="ball"/></volume>
  <volume name="Room"><materialref ref="Air"/><solidref ref="room"/>
    <physvol copynumber="3"><volumeref ref="Ball0x7f12ab"/></physvol>
    <physvol copynumber="8"><volumeref ref="Ball0x7f12ab"/><position name="p" x="40"/></physvol>
  </volume>
</structure>
<setup name="Default" version="1"><world ref="Room"/></setup>
</gdml>"""


def rows_of(output):
    """The figures of each workload: photons, steps a photon, hit fraction, three rates, two times and memory."""
    lines = output.split("\nworkload")[1].splitlines()[1:]
    return {line[:20].strip(): [float(word) for word in line[20:].split()] for line in lines}


def test_bench_does_the_work_that_run_does(lucerna, tmp_path, backend):
    (tmp_path / "list.toml").write_text(
        f'[[workload]]\nname = "cell"\nfile = "{CELL}"\ncount = 4000\n'
        f'[[workload]]\nname = "cut"\nfile = "{CELL}"\ncount = 3000\nset = ["run.max_bounce=1"]\n'
    )
    rows = rows_of(lucerna("bench", "--workloads", "list.toml", "--backend", backend).stdout)
    assert [file.name for file in tmp_path.iterdir()] == ["list.toml"]
    for name, options in {"cell": ["--count", 4000], "cut": ["--count", 3000, "--max-bounce", 1]}.items():
        lucerna("run", CELL, *options, "--backend", backend, "--out", name)
        summary = json.loads((tmp_path / name / "summary.json").read_text())
        photons, steps, hits, photon_rate, step_rate = rows[name][:5]
        assert photons == summary["photons"]
        assert steps == round(summary["steps"] / photons, 3)
        assert hits == round(summary["hits"] / photons, 5) > 0
        assert step_rate / photon_rate == pytest.approx(steps, rel=0.011)  # each rate has three figures
    assert rows["cut"][1] < rows["cell"][1]


def test_bench_compares_with_a_peer(lucerna, tmp_path):
    (tmp_path / "list.toml").write_text(f'peer = "Other"\n{RAINBOW}peer = {{ photons_per_s = 1e3 }}\n')
    rows = rows_of(lucerna("bench", "--workloads", "list.toml", "--count", 2000).stdout)
    assert rows["Other"] == [0.001]
    assert rows["times as fast"] == [pytest.approx(rows["bow"][3] / 0.001, rel=0.006)]


def test_bench_times_every_example_that_takes_a_count(lucerna):
    listed = tomllib.loads((EXAMPLES / "bench" / "examples.toml").read_text())["workload"]
    countable = {
        f"example:{file.name}"
        for file in EXAMPLES.glob("*.toml")
        if any(source["kind"] not in ("track", "deposit") for source in tomllib.loads(file.read_text())["source"])
    }
    assert {workload["file"] for workload in listed} == countable
    rows = rows_of(lucerna("bench", "--count", 1000, "--repeats", 1).stdout)
    assert list(rows) == [workload["name"] for workload in listed]
    assert rows["tank"][1:3] != rows["tank-plain-pmts"][1:3]


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        (RAINBOW + "cuont = 5", ["list.toml:4:", "did you mean 'count'"]),
        (RAINBOW + "count = 0", ["list.toml:4:", "above 0"]),
        (RAINBOW + "count = 2.5", ["list.toml:4:", "whole number"]),
        (RAINBOW + 'count = "many"', ["list.toml:4:", "number"]),
        (RAINBOW + 'set = "run.seed=1"', ["list.toml:4:", "list"]),
        (RAINBOW + 'set = ["run.sead=1"]', ["list.toml:4:", "seed"]),
        (RAINBOW + 'torch = "none.json"', ["list.toml:4:", "none.json"]),
        (RAINBOW + "count = ", ["list.toml:4:", "not valid TOML"]),
        (RAINBOW + '[[workload]]\nname = "b"', ["list.toml:4:", "'file' is missing"]),
        (RAINBOW + '[[workload]]\nname = "b"\nfile = "none.toml"', ["list.toml:6:", "none.toml"]),
        ("# nothing", ["list.toml", "no [[workload]]"]),
    ],
)
def test_a_bad_list_is_refused_by_line_before_any_work(lucerna, tmp_path, text, messages):
    (tmp_path / "list.toml").write_text(text + "\n")
    done = lucerna("bench", "--workloads", "list.toml", status=2)
    assert all(message in done.stderr for message in messages), done.stderr
    assert done.stdout == ""


@pytest.fixture
def trace(lucerna, tmp_path):
    def run(rays, *options, status=0):
        (tmp_path / "balls.gdml").write_text(BALLS)
        (tmp_path / "rays.csv").write_text("x,y,z,dx,dy,dz\n" + rays)
        done = lucerna("trace", "balls.gdml", "--rays", "rays.csv", "--out", "out.csv", *options, status=status)
        if status != 0:
            return done.stderr
        header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
        assert header == ["ray", "distance", "volume", "copy", "material"]
        return [(int(ray), float(distance), *rest) for ray, distance, *rest in rows]

    return run


def test_trace_gives_the_chords_of_two_balls(trace, backend):
    rows = trace("-50,6,0,1,0,0\n0,0,0,0,3,3\n", "--backend", backend)
    room, outside = ("Room", "0", "Air"), ("", "", "")
    first, second = ("Ball", "3", "Glass"), ("Ball", "8", "Glass")
    expected = [
        *[(0, 0, *room), (0, 42, *first), (0, 58, *room), (0, 82, *second), (0, 98, *room), (0, 150, *outside)],
        *[(1, 0, *first), (1, 10, *room), (1, 100 * math.sqrt(2), *outside)],
    ]
    assert rows == [pytest.approx(row, abs=1e-4) for row in expected]


@pytest.mark.parametrize("most", [0, 2])
def test_trace_stops_at_the_most_crossings(trace, backend, most):
    rows = trace("-50,6,0,1,0,0\n", "--max-crossings", most, "--backend", backend)
    assert [row[1] for row in rows] == pytest.approx([0, 42, 58][: most + 1], abs=1e-4)


def test_a_bad_ray_leaves_the_earlier_table(trace, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    assert "rays.csv:3" in trace("0,0,0,1,0,0\n0,0,0,0,0,0\n", status=2)
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    "solid",
    [
        '<twistedtrd name="s" PhiTwist="0.5" x1="20" x2="10" y1="30" y2="1e6" z="40"/>',
        '<hype name="s" rmin="5" rmax="4294967296" inst="0.2" outst="0.5" z="40"/>',
    ],
)
def test_a_solid_too_skewed_for_floats_does_not_hang_a_run(lucerna, tmp_path, backend, solid):
    (tmp_path / "skew.gdml").write_text(
        f"""<gdml><define><matrix name="n" coldim="2" values="1*eV 1.3 6*eV 1.3"/></define>
<materials><material name="W" Z="8"><property name="RINDEX" ref="n"/><D value="1"/><atom value="16"/></material>
</materials><solids><box name="w" x="500" y="500" z="500"/>{solid}</solids>
<structure><volume name="S"><materialref ref="W"/><solidref ref="s"/></volume>
<volume name="World"><materialref ref="W"/><solidref ref="w"/>
<physvol><volumeref ref="S"/><position name="p" x="80" y="40"/></physvol></volume></structure>
<setup name="Default" version="1"><world ref="World"/></setup></gdml>"""
    )
    lucerna("run", "skew.gdml", "--count", 50, "--max-bounce", 20, "--backend", backend, "--out", "out")
    fates = json.loads((tmp_path / "out" / "summary.json").read_text())["fates"]
    assert sum(fates.values()) == 50
    assert fates["escaped"] > 25
