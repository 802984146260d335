"""Times what is added to plain transport in the main example: a turn of a loop, digits, derivatives and a fit."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import lucerna
from fit_pulls import simulated_data

EXAMPLE = "example:tank.toml"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least of several."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def time_loop() -> None:
    simulation = lucerna.Simulation(EXAMPLE)

    def turns() -> None:
        for turn in range(100):
            simulation["material.Scintillator.ABSLENGTH.scale"] = 1 + turn / 100
            simulation.run(count=1e5)

    print(f"On {simulation.device}, a change and 1e5 photons take {10 * seconds(turns, 2):.2f} ms")


def time_digits(count: float, events: float) -> None:
    def run_time(keys: dict[str, str], save: str) -> float:
        simulation = lucerna.Simulation(EXAMPLE, keys)
        with tempfile.TemporaryDirectory() as folder:
            return seconds(
                lambda: simulation.run_to(Path(folder, "run.h5"), count, events=events, save=save, overwrite=True), 2
            )

    for plain, responding in (("none", "none"), ("hit", "hit,digit")):
        before, after = run_time({}, plain), run_time({"response.preset": "r12860"}, responding)
        print(
            f"{events:g} events of {count:g} photons: {before:.3f} s saving {plain}, "
            f"and {after:.3f} s with a response saving {responding}"
        )


def time_derivatives(count: float) -> None:
    simulation = lucerna.Simulation(EXAMPLE, {"source.count": count, "run.save": "none"})
    keys = [str(key) for key in simulation.sensitivity(quick=True, count=1e6)["key"][:10]]
    with tempfile.TemporaryDirectory() as folder:
        plain = seconds(lambda: simulation.run_to(Path(folder, "run"), overwrite=True))
    print(
        f"{count:g} photons: {plain:.3f} s, "
        f"and {seconds(lambda: simulation.derivatives(keys)):.3f} s with {len(keys)} derivatives"
    )


def time_fit(count: float) -> None:
    truth = {
        "material.Scintillator.ABSLENGTH.scale": 0.5,
        "material.Water.ABSLENGTH.scale": 0.6,
        "pmt.category.r12860.qe_scale": 0.9,
        "material.Scintillator.RAYLEIGH.scale": 0.8,
        "surface.DarkLiner.REFLECTIVITY.scale": 1.3,
    }
    data = simulated_data(lucerna.Simulation(EXAMPLE, {"source.count": count, **truth}), 1)
    start = time.perf_counter()
    fit = lucerna.Simulation(EXAMPLE, {"source.count": count}).fit(data, list(truth))
    print(f"A fit to three times {count:g} photons: {time.perf_counter() - start:.1f} s, converged {fit.converged}")
    for key, value in truth.items():
        print(f"  {key}: {fit.values[key]:.4f} +- {fit.errors[key]:.4f}, for {value}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the work; 0.001 suits a CPU")
    scale = parser.parse_args().scale
    warnings.simplefilter("ignore", lucerna.SetupWarning)
    time_loop()
    time_derivatives(2e8 * scale)
    time_fit(3e7 * scale)
    time_digits(1e4, 1e4 * scale)


if __name__ == "__main__":
    main()
