"""A run in one file has the hits that its folders would, however it was made."""

import json
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from results import columns, near, sets, summary
from small_gdml import place, volume, write
from test_cluster import ARRAYS, CELL, mpirun  # noqa: F401

SHARED_ARRAYS = ARRAYS.replace("rec,domain,", "").replace("seqnib_table,", "")
RUN = ["run", CELL, "--count", 301, "--events", 7, "--seed", 4, "--merge-window", 0.5, "--max-record", 4]


def datasets(file):
    found = {}
    with h5py.File(file) as run:
        run.visititems(lambda name, item: found.update({name: item[()]}) if isinstance(item, h5py.Dataset) else None)
    totals = json.loads(found.pop("summary"))
    found["totals"] = np.array([totals["photons"], totals["steps"], totals["hits"], *totals["fates"].values()])
    return {
        name: np.asarray(values).tobytes() if name != "sensors/path" else list(values) for name, values in found.items()
    }


@pytest.mark.parametrize("arrays", [ARRAYS, SHARED_ARRAYS])
def test_the_file_holds_what_the_folders_do(lucerna, tmp_path, backend, arrays):
    lucerna(*RUN, "--save", arrays, "--backend", backend, "--out", "folders")
    lucerna(*RUN, "--save", arrays, "--backend", backend, "--out", "run.h5", "--max-slot", 250)
    for array in arrays.split(",")[:-1]:
        lucerna("export", "folders", "--array", array, "--out", "a.npy")
        lucerna("export", "run.h5", "--array", array, "--out", "b.npy")
        assert (tmp_path / "a.npy").read_bytes() == (tmp_path / "b.npy").read_bytes(), array

    lucerna("export", "folders", "--out", "hits.h5")
    with h5py.File(tmp_path / "run.h5") as run, h5py.File(tmp_path / "hits.h5") as exported:
        assert set(run["hit"]) == {"track", *exported["hit"]}
        for name, values in exported["hit"].items():
            assert np.array_equal(run["hit"][name][:], values[:]), name
        events = {name: values[:] for name, values in run["events"].items()}
        for row in range(7):
            alone = summary(tmp_path / "folders" / f"A00{row}")
            assert {name: events[name][row] for name in alone["fates"]} == alone["fates"]
            assert [events[name][row] for name in ("photons", "steps")] == [alone["photons"], alone["steps"]]
            hits = slice(events["first_row"][row], events["first_row"][row] + events["hits"][row])
            assert list(run["hit/event"][hits]) == [row] * alone["hits"]
            assert events["first_time"][row] == run["hit/time"][hits].min()
        assert list(run["sensors/hits"]) == list(columns(tmp_path / "folders" / "sensors.csv")["hits"])
        spread = json.loads(run["summary"][()])["hits_per_event"]["spread"]
        assert spread == pytest.approx(events["hits"].std(ddof=1))
    lucerna("compare", "run.h5", "folders")
    lucerna("run", "run.h5", "--out", "again.h5")
    assert datasets(tmp_path / "again.h5") == datasets(tmp_path / "run.h5")


@pytest.mark.parametrize("suffix", ["", ".h5"])
def test_shards_join_into_the_same_file(lucerna, tmp_path, backend, suffix):
    job = [*RUN, "--save", ARRAYS if suffix else SHARED_ARRAYS, "--backend", backend, *sets("source.time=1e7")]
    lucerna(*job, "--out", "whole.h5")
    for index in range(3):
        lucerna(*job, "--shard", f"{index}/3", "--out", f"part{index}{suffix}")
    lucerna("merge", *(f"part{index}{suffix}" for index in (2, 0, 1)), "--out", "joined.h5")
    assert datasets(tmp_path / "joined.h5") == datasets(tmp_path / "whole.h5")


def test_three_ranks_write_what_one_does(lucerna, mpirun, exe, tmp_path):  # noqa: F811
    job = [*RUN, "--save", SHARED_ARRAYS, "--backend", "cpu"]
    lucerna(*job, "--out", "one.h5")
    mpirun("-n", 3, exe, *job, "--out", "three.h5")
    assert datasets(tmp_path / "three.h5") == datasets(tmp_path / "one.h5")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one.h5", "three.h5"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP])
def test_a_run_that_was_ended_goes_on_to_the_same_file(lucerna, exe, tmp_path, ending):
    job = ["run", CELL, "--count", 500, "--events", 600, "--backend", "cpu", "--save", "hit,seq", "--threads", 1]
    lucerna(*job, "--out", "whole.h5")
    command = [exe, *map(str, job), "--max-slot", "1000", "--checkpoint", "0", "--out", "run.h5"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        while not (tmp_path / "run.h5.checkpoint" / "part-00001.h5").exists() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(ending)
    assert process.returncode == -ending
    assert not (tmp_path / "run.h5").exists()
    assert "another setup" in lucerna(*job, "--seed", 1, "--out", "run.h5", status=2).stderr
    assert "Resumed" in lucerna(*job, "--out", "run.h5").stdout
    assert datasets(tmp_path / "run.h5") == datasets(tmp_path / "whole.h5")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.h5", "whole.h5"]


def test_a_full_disk_leaves_no_file(exe, tmp_path):
    command = f"ulimit -f 200; exec {exe} run {CELL} --count 1000 --events 100 --backend cpu --out run.h5"
    done = subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "free some space" in done.stderr


def test_step_files_of_several_threads_make_one_run_whose_hits_know_their_tracks(lucerna, tmp_path, backend):
    header = "event,track,x0,y0,z0,t0,x1,y1,z1,t1,edep,beta,charge\n"
    for thread, steps in enumerate([[(5, 1), (2, 7), (5, 2)], [(9, 3), (2, 4)]]):
        rows = (f"{event},{track},0,0,0,{1e5 * track},0,0,1,{1e5 * track},0.1,0.1,1\n" for event, track in steps)
        (tmp_path / f"steps_t{thread}.csv").write_text(header + "".join(rows))
    lucerna("run", "example:crystal.gdml", "--steps", "steps_t*.csv", "--backend", backend, "--out", "run.h5")
    with h5py.File(tmp_path / "run.h5") as run:
        assert list(run["events/event"]) == [2, 5, 9]
        assert list(run["events/energy"]) == pytest.approx([0.2, 0.2, 0.1])
        assert np.array_equal(run["hit/track"], run["hit/time"][:] // 1e5)
        assert set(zip(run["hit/event"], run["hit/track"], strict=True)) == {(5, 1), (2, 7), (5, 2), (9, 3), (2, 4)}


def events_of(lucerna, tmp_path, *assignments, events=4000):
    write(tmp_path / "d.gdml", place("Cube", y=200), volume("Cube", "cube", "Glass"))
    count = ["--events", events] if events else []
    lucerna("run", "d.gdml", *count, *sets(*assignments), "--save", "inphoton", "--out", "run.h5", "--overwrite")
    with h5py.File(tmp_path / "run.h5") as run:
        return {name: values[:] for name, values in run["events"].items()} | {"born": run["inphoton"][:]}


def test_positions_are_drawn_evenly_and_the_light_starts_there(lucerna, tmp_path):
    point = ["source.position=1000,200,0", "source.count=1"]
    for region in ("volume=Cube", "box=100,100,100"):
        events = events_of(lucerna, tmp_path, *point, f"source.each_event.{region}")
        assert events["born"][:, 0, 1] == pytest.approx(events["y"], abs=1e-4)
        assert np.abs(events["y"] - 200).max() <= 50
        assert near(np.sum(events["x"] > 1025), 1000)
    events = events_of(lucerna, tmp_path, *point, "source.each_event.radius=40")
    assert near(np.sum(np.hypot(np.hypot(events["x"] - 1000, events["y"] - 200), events["z"]) < 20), 500)


def test_directions_and_energies_follow_their_laws(lucerna, tmp_path):
    track = ["source.kind=track", "source.position=1000,0,0", "source.direction=0,0,-1", "source.length=0.01"]
    for law, steep in (("cosmic", 1 - 0.5**3), ("isotropic", 0.25), ("cone", 1)):
        assert near(
            np.sum(events_of(lucerna, tmp_path, *track, f"source.each_event.direction={law}")["dz"] < -0.5),
            4000 * steep,
        )
    assert near(
        np.sum(events_of(lucerna, tmp_path, *track, "source.each_event.energy_mev=[100,500]")["energy"] < 200), 1000
    )
    (tmp_path / "spectrum.csv").write_text("energy (keV),rate\n0,0\n2000,1\n")
    assert near(
        np.sum(events_of(lucerna, tmp_path, *track, "source.each_event.energy_file=spectrum.csv")["energy"] < 1), 1000
    )


def test_a_table_gives_each_event_its_source(lucerna, tmp_path):
    (tmp_path / "points.csv").write_text("X (cm);Y (cm);Z (cm);count\n100;0;1;3\n101;2;0;0\n90;0;5;2\n")
    events = events_of(lucerna, tmp_path, "source.position=1000,0,0", "source.each_event.table=points.csv", events=0)
    assert list(events["photons"]) == [3, 0, 2]
    assert list(events["born"][:, 0, 2]) == [10, 10, 10, 50, 50]


def test_events_also_limits_a_table_that_comes_with_set(lucerna, tmp_path):
    (tmp_path / "points.csv").write_text("Pulses of May\n\ncount\n3\n4\n5\n")
    table = sets("source.position=0,0,0", "source.each_event.table=points.csv")
    lucerna("run", CELL, "--events", 1, *table, "--out", "out")
    assert summary(tmp_path / "out")["photons"] == 3


def test_a_rank_that_had_finished_does_not_run_again(lucerna, mpirun, exe, tmp_path):  # noqa: F811
    (tmp_path / "run.h5.checkpoint").mkdir()
    finished = tmp_path / "run.h5.checkpoint" / "rank-1-of-2.h5"
    lucerna(*RUN, "--shard", "1/2", "--out", finished)
    with h5py.File(finished, "r+") as part:
        part["hit/wavelength"][0] = 123
    mpirun("-n", 2, exe, *RUN, "--out", "run.h5")
    with h5py.File(tmp_path / "run.h5") as run:
        assert np.count_nonzero(run["hit/wavelength"][:] == 123) == 1


@pytest.mark.parametrize(
    ("name", "shape"), [("hit/x", (0,)), ("hit/photon", (2**40,)), ("events/event", ()), ("seq", (2107, 3))]
)
def test_a_damaged_file_is_refused(lucerna, tmp_path, name, shape):
    lucerna(*RUN, "--save", "hit,seq", "--out", "run.h5")
    with h5py.File(tmp_path / "run.h5", "r+") as run:
        kind = run[name].dtype
        del run[name]
        run.create_dataset(name, shape, kind)
    array = "seq" if name == "seq" else "hit"
    assert "run.h5" in lucerna("export", "run.h5", "--array", array, "--out", "out.csv", status=2).stderr


@pytest.mark.parametrize(("name", "shape"), [("sensors/id", (0,)), ("summary", ()), ("sensors/path", (1,))])
def test_a_file_that_lacks_a_text_or_a_sensor_is_refused(lucerna, tmp_path, name, shape):
    lucerna(*RUN, "--out", "run.h5")
    with h5py.File(tmp_path / "run.h5", "r+") as run:
        kind = run[name].dtype
        del run[name]
        run.create_dataset(name, shape, kind)
    assert "run.h5" in lucerna("response", "run.h5", *sets("response.preset=r7081"), status=2).stderr


@pytest.mark.parametrize(
    ("array", "rows"), [("digit", [[1e20, 1, 1]]), ("waveform", np.float32([[3, 0, 0, 2, -1e11]]))]
)
def test_an_id_or_a_count_that_is_none_is_refused(lucerna, tmp_path, array, rows):
    (tmp_path / "out").mkdir()
    np.save(tmp_path / "out" / f"{array}.npy", rows)
    assert "whole number" in lucerna("export", "out", "--array", array, "--out", "a.csv", status=2).stderr


def test_a_count_that_is_no_whole_number_is_refused(lucerna, tmp_path):
    lucerna("run", CELL, "--count", 300, "--out", "out")
    (tmp_path / "out/summary.json").write_text(json.dumps(summary(tmp_path / "out") | {"photons": 1e30}))
    assert "not a whole number" in lucerna("export", "out", "--out", "hits.csv", status=2).stderr


def test_times_of_other_rows_are_refused(lucerna, tmp_path):
    lucerna("run", CELL, "--count", 300, "--save", "hit,hit_time", "--out", "out")
    np.save(tmp_path / "out/hit.npy", np.load(tmp_path / "out/hit.npy")[::2])
    assert "do not match" in lucerna("export", "out", "--out", "hits.csv", status=2).stderr
