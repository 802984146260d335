"""The sensors' response through the program: its arrays, its files and its plots. The closed forms are in C++."""

import json

import h5py
import numpy as np
import pytest
from results import columns, near, sets, summary

TANK = ["example:tank.toml", "--count", 3000, "--events", 6]
TUBES = sets("response.preset=r12860")
ALL = ["--save", "hit,pulse,digit,waveform", *sets("response.window=300")]


def arrays(file):
    with h5py.File(file) as run:
        return {name: run[name][:] for name in ("pulse", "digit", "waveform")}


def same(a, b):
    return all(np.array_equal(a[name], b[name], equal_nan=True) and len(a[name]) for name in a)


def test_batches_threads_shards_and_a_later_response_give_the_same(lucerna, tmp_path, backend):
    run = ["run", *TANK, *TUBES, *ALL, "--backend", backend]
    lucerna(*run, "--out", "whole.h5")
    whole = arrays(tmp_path / "whole.h5")
    lucerna(*run, "--max-slot", 700, "--threads", 1, "--out", "small.h5")
    assert same(whole, arrays(tmp_path / "small.h5"))
    for shard in range(4):
        lucerna(*run, "--shard", f"{shard}/4", "--out", f"part{shard}.h5")
    lucerna("merge", *(f"part{shard}.h5" for shard in range(4)), "--out", "merged.h5")
    assert same(whole, arrays(tmp_path / "merged.h5"))
    lucerna("run", *TANK, "--backend", backend, "--out", "light.h5")
    lucerna("response", "light.h5", *TUBES, *ALL, "--backend", backend, "--out", "later.h5")
    assert same(whole, arrays(tmp_path / "later.h5"))


def test_the_hits_stay_as_they_were_and_each_gives_one_pulse(lucerna, tmp_path, backend):
    run = ["run", "example:tank.toml", "--count", 20000, "--backend", backend]
    lucerna(*run, "--out", "plain")
    lucerna(*run, *TUBES, "--save", "hit,pulse,digit", "--out", "with")
    assert (tmp_path / "plain/hit.npy").read_bytes() == (tmp_path / "with/hit.npy").read_bytes()
    assert "response" not in summary(tmp_path / "plain")
    pulses = np.load(tmp_path / "with/pulse.npy")
    assert np.count_nonzero(pulses[:, 3] == 0) == summary(tmp_path / "with")["hits"]

    lucerna("export", "with", "--array", "digit", "--out", "digit.csv")
    digits = columns(tmp_path / "digit.csv")
    assert np.allclose(
        np.column_stack([digits[name] for name in ("sensor_id", "time", "charge")]),
        np.load(tmp_path / "with/digit.npy"),
    )


def test_groups_have_their_own_response_and_a_calibration(lucerna, tmp_path):
    (tmp_path / "gains.csv").write_text(
        "Calibration of May\nID;Gain;Offset (ns)\n\n" + "".join(f"{i};2;100\n" for i in range(1000, 2500))
    )
    (tmp_path / "two.toml").write_text(
        'geometry = "example:tank.gdml"\n[[response]]\nsensors = "0-999"\ntransit.centre = 1000\n'
        '[[response]]\ncalibration = "gains.csv"\n'
    )
    lucerna("run", "two.toml", "--count", 5000, "--save", "hit,pulse", "--out", "out")
    lucerna("export", "out", "--array", "hit", "--out", "hit.csv")
    hits, (ids, times, charges, _) = columns(tmp_path / "hit.csv"), np.load(tmp_path / "out/pulse.npy").T
    assert np.allclose(np.sort(times - np.where(ids < 1000, 1000, 100)), np.sort(hits["time"]), atol=1e-3)
    assert np.array_equal(charges, np.where(ids < 1000, 1, 2))


def test_a_table_of_gains_leaves_the_offsets_as_they_were_drawn(lucerna, tmp_path):
    (tmp_path / "gains.csv").write_text("id,gain\n" + "".join(f"{i},2\n" for i in range(2500)))
    run = ["run", "example:tank.toml", "--count", 1000, "--save", "pulse", *sets("response.offset_spread=5")]
    lucerna(*run, "--out", "drawn")
    lucerna(*run, *sets("response.calibration=gains.csv"), "--out", "listed")
    drawn, listed = (np.load(tmp_path / name / "pulse.npy") for name in ("drawn", "listed"))
    assert np.array_equal(listed[:, 1:3], drawn[:, 1:3] * [1, 2])


def test_a_later_response_needs_the_same_light_and_a_file_for_a_file(lucerna, tmp_path):
    (tmp_path / "points.csv").write_text("time,count\n0,300\n0,400\n")
    lucerna("run", "example:tank.toml", *sets("source.each_event.table=points.csv"), "--out", "run.h5")
    respond = ["response", "run.h5", *sets("response.dark_rate_khz=10")]
    assert "go into a file" in lucerna(*respond, "--out", "folder", status=2).stderr
    lucerna(*respond, "--out", "digits.h5")
    with h5py.File(tmp_path / "digits.h5") as digits:
        pedestal = json.loads(digits["summary"][()])["response"]["charge"]["pedestal"]
    assert near(2 * pedestal, 2 * 2500 * 10e3 * 1e-6)
    (tmp_path / "points.csv").write_text("time,count\n0,300\n0,4\n")
    assert "has changed" in lucerna(*respond, "--out", "other.h5", status=2).stderr


def test_the_trigger_counts_sensors_in_its_window(lucerna, tmp_path):
    run = ["run", "example:tank.toml", "--count", 100, "--events", 60, "--save", "digit", *sets("response.threshold=0")]
    lucerna(*run, "--out", "all.h5")
    lucerna(*run, *sets("trigger.sensors=10", "trigger.window=30"), "--out", "some.h5")
    with h5py.File(tmp_path / "all.h5") as every, h5py.File(tmp_path / "some.h5") as some:
        expected = [
            any(len(set(rows[(rows[:, 1] >= start) & (rows[:, 1] <= start + 30), 0])) >= 10 for start in rows[:, 1])
            for rows in np.split(every["digit"][:], np.cumsum(every["events/digits"][:-1]).astype(int))
        ]
        assert 5 < sum(expected) < 55
        assert list(some["events/digits"][:] > 0) == expected


def test_compare_tells_two_electronics_apart(lucerna):
    run = ["run", "example:tank.toml", "--count", 30000, "--save", "digit", *TUBES]
    lucerna(*run, "--out", "a")
    lucerna(*run, "--seed", 1, "--out", "b")
    lucerna(*run, "--seed", 1, *sets("response.threshold=0.8"), "--out", "c")
    assert "digit" in lucerna("compare", "a", "b").stdout
    lucerna("compare", "a", "c", status=1)


def test_a_sweep_shows_what_dark_counts_add(lucerna, tmp_path):
    plain = sets("response.threshold=0", "response.window_start=0", "response.window=1000")
    lucerna(
        "sweep",
        "example:tank.toml",
        "--count",
        500,
        "--events",
        100,
        *plain,
        "--vary",
        "response.dark_rate_khz=0,40",
        "--out",
        "dark.csv",
    )
    charge = columns(tmp_path / "dark.csv")["charge"]
    assert near(100 * (charge[1] - charge[0]), 100 * 2500 * 40e3 * 1e-6)
    # They add to the variance, and nothing to the light.
    light = charge[0]
    expected = np.sqrt(light * (1 - light / 500) + np.array([0, 100])) / light
    assert columns(tmp_path / "dark.csv")["resolution"] == pytest.approx(expected, rel=0.25)


def test_a_sipm_shows_its_fingers(lucerna, tmp_path):
    dim = sets("source.kind=point", "source.count=8", "response.preset=s13360")
    lucerna("response", "example:crystal.toml", *dim, "--events", 4000, "--plot", "fingers.csv")
    found = columns(tmp_path / "fingers.csv")
    middle = (found["low"] + found["high"]) / 2
    off_peak = np.abs(middle - np.round(middle)) > 0.3
    assert found["events"][off_peak].sum() < 0.1 * found["events"].sum()
    assert all(found["events"][np.abs(middle - count) < 0.3].sum() > 200 for count in (1, 2, 3))


@pytest.mark.parametrize(
    ("assignments", "key"),
    [
        (["response.dark_rate_khz=1e7", "response.window=1e7"], "dark_rate_khz"),
        (["response.kind=sipm", "response.crosstalk=1"], "crosstalk"),
        (["response.digitiser=threshold", "response.window=1e9"], "window"),
        (["response.preset=r1286"], "r12860"),
    ],
)
def test_what_cannot_be_made_is_refused_before_the_run(lucerna, tmp_path, assignments, key):
    assert key in lucerna("run", *TANK, *sets(*assignments), "--save", "digit", "--out", "out", status=2).stderr
    assert not (tmp_path / "out").exists()
