"""The Python module, which bindings/python/develop builds."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import lucerna as package
import numpy as np
import pytest
from results import LIGHT_SPEED, columns, near, sets
from test_design import GDML

DOCS = Path(__file__).resolve().parents[2] / "docs"
PIPE = {"sensors.rule": "Tile", "material.Water.RAYLEIGH": 1e12}
BEAM = {"source.kind": "beam", "source.position": [0, 0, 0], "source.direction": [0, 0, 1], "source.count": 4e4}


@pytest.fixture
def pipe(backend):
    """A beam through 200 mm of water that absorbs in 400."""
    return package.Simulation(GDML, {**PIPE, **BEAM}, backend)


def test_the_hits_are_those_of_the_command(lucerna, tmp_path, backend):
    lucerna(
        "run",
        "example:tank.toml",
        "--count",
        20000,
        "--seed",
        5,
        *sets("pmt.back_reflectivity=0.5"),
        "--backend",
        backend,
        "--out",
        "out",
    )
    lucerna("export", "out", "--array", "hit", "--out", "hit.csv")
    simulation = package.Simulation("example:tank.toml", backend=backend)
    simulation["pmt.back_reflectivity"] = 0.5
    results = simulation.run(count=2e4, seed=5)
    assert results.array("hit").tobytes() == np.load(tmp_path / "out/hit.npy").tobytes()
    for name, column in columns(tmp_path / "hit.csv").items():
        assert np.allclose(results.hits[name], column, rtol=1e-6), name
    assert np.array_equal(results.sensors["hits"], columns(tmp_path / "out/sensors.csv")["hits"])
    assert sum(results.fates.values()) == 20000


def test_keys_are_read_and_set(pipe):
    assert pipe["material.Water.ABSLENGTH.scale"] == 1
    assert pipe["define.depth"] == 20
    for scale, depth in ((1, 20), (0.5, 20), (2, 70)):
        pipe.update({"material.Water.ABSLENGTH.scale": scale, "define.depth": depth})
        assert near(pipe.run().summary.hits, 4e4 * np.exp(-10 * depth / (400 * scale)))
    with pytest.raises(package.InputError, match="did you mean 'Water'"):
        pipe["material.Watr.ABSLENGTH"] = 5
    assert pipe["source.position"] == [0, 0, 0]
    assert near(pipe.run().summary.hits, 4e4 * np.exp(-700 / 800))


def test_columns_are_not_copied_and_outlive_their_simulation(backend):
    results = package.Simulation(GDML, {**PIPE, **BEAM}, backend).run()
    times, again = results.hits["time"], results.hits["time"]
    del results
    assert np.shares_memory(times, again)
    assert not times.flags.owndata
    assert np.allclose(times, 200 * 1.3 / LIGHT_SPEED)


def test_photons_and_gensteps_come_from_arrays(pipe):
    z = np.repeat([0.0, 100.0], 10000)
    zero = np.zeros_like(z)
    hits = pipe.run(
        photons={"x": zero, "y": zero, "z": z, "dx": zero, "dy": zero, "dz": zero + 1, "wavelength": zero + 400}
    ).hits
    assert near(np.count_nonzero(hits["photon"] < 10000), 1e4 * np.exp(-0.5))
    assert near(np.count_nonzero(hits["photon"] >= 10000), 1e4 * np.exp(-0.25))

    torch = package.Simulation(GDML, {**PIPE, "source.kind": "torch", "source.count": 1e4})
    first = torch.run(save="genstep")
    assert first.summary.hits > 0
    assert np.array_equal(torch.run(gensteps=first.array("genstep")).array("hit"), first.array("hit"))


def test_steps_from_arrays_are_those_of_a_file(lucerna, tmp_path, backend):
    steps = {
        "event": [0, 0, 3],
        "x0": [0, 1, 0],
        "y0": [0, 0, 0],
        "z0": [0, 1, 5],
        "t0": [0, 0.1, 0],
        "x1": [1, 2, 0],
        "y1": [0, 0, 1],
        "z1": [1, 2, 5],
        "t1": [0.1, 0.2, 0.1],
    }
    steps |= {"beta0": [0.2] * 3, "beta1": [0.1] * 3, "charge": [-1] * 3, "edep": [0.1, 0.05, 0.2]}
    np.savetxt(
        tmp_path / "steps.csv",
        np.column_stack(list(steps.values())),
        delimiter=",",
        header=",".join(steps),
        comments="",
    )
    lucerna("run", "example:crystal.gdml", "--steps", "steps.csv", "--backend", backend, "--out", "out")
    results = package.Simulation("example:crystal.gdml", backend=backend).run(steps=steps)
    assert list(results.events["event"]) == [0, 3]
    assert np.array_equal(
        results.array("hit"), np.concatenate([np.load(tmp_path / f"out/{name}/hit.npy") for name in ("A000", "A003")])
    )


def test_batches_add_up_to_the_run(pipe):
    whole = pipe.run(count=500, events=7)
    parts = list(pipe.batches(3, count=500, events=7))
    assert [part.summary.events for part in parts] == [3, 3, 1]
    assert np.array_equal(np.concatenate([part.hits["photon"] for part in parts]), whole.hits["photon"])


def test_an_array_is_handed_over_by_dlpack():
    simulation = package.Simulation(GDML, {**PIPE, **BEAM}, "cpu")
    assert np.from_dlpack(simulation.run_on_device()).tobytes() == simulation.run().array("hit").tobytes()


def test_traces_the_audit_and_a_map(pipe):
    crossed = pipe.trace([0, 0, 0], [0, 0, 1])
    assert list(crossed["volume"][:3]) == ["World", "Tile", "World"]
    assert np.allclose(crossed["distance"][:3], [0, 200, 210])
    assert "findings" in pipe.audit()
    chance = pipe.light_map("World", (1, 1, 2), 2e4, region=[-1, 1, -1, 1, 198, 199.8]).probability()
    assert np.all((chance > 0.45) & (chance < 0.5))


def test_derivatives_and_a_fit(pipe):
    found = pipe.derivatives("material.Water.ABSLENGTH.scale")
    assert abs(found.values[0, 0] - 4e4 * 0.5 * np.exp(-0.5)) < 4 * found.errors[0, 0]
    fit = pipe.fit({"id": found.sensor_id, "hits": [round(4e4 * np.exp(-1))]}, "material.Water.ABSLENGTH.scale")
    assert fit.converged
    assert fit.values["material.Water.ABSLENGTH.scale"] == pytest.approx(0.5, abs=0.01)


def test_warnings_are_pythons(pipe):
    pipe["run.max_bounce"] = 1
    pipe["material.Water.RAYLEIGH"] = 50
    with pytest.warns(package.SetupWarning, match="max_bounce"):
        pipe.run()


def test_other_threads_go_on_and_ctrl_c_stops_a_run(pipe):
    # The signal comes from another thread, which runs only if the GIL has been released.
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    pipe["material.Water.ABSLENGTH"] = 1e-3
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        pipe.run(count=1e12)
    assert pipe.run(count=100).summary.photons == 100


def test_the_pages_code_runs(tmp_path):
    code = "\n".join(
        block
        for page in ("python.md", "formats.md")
        for block in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "tank.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "library.root").exists()
