"""Fits independent simulated data many times, and prints the mean and the width of each parameter's pulls."""

import argparse
import warnings

import lucerna
import numpy as np

TRUTH = {
    "material.Scintillator.ABSLENGTH.scale": 0.5,
    "material.Scintillator.RAYLEIGH.scale": 0.3,
    "pmt.category.r12860.qe_scale": 0.9,
}
PLACES = ([0, 0, 0], [2600, -1800, 2400], [0, 0, -5500])


def simulated_data(simulation: lucerna.Simulation, seed: int) -> list[lucerna.Data]:
    """Of the simulation as it stands, for each place of the source."""
    data = []
    for number, place in enumerate(PLACES):
        simulation["source.position"] = place
        sensors = simulation.run(seed=seed * len(PLACES) + number).sensors
        data.append(lucerna.Data({"id": sensors["id"], "hits": sensors["hits"]}, {"source.position": place}))
    return data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fits", type=int, default=100)
    parser.add_argument("--count", type=float, default=1e5, help="photons from each place")
    parser.add_argument("--effort", type=float, default=2)
    options = parser.parse_args()
    warnings.simplefilter("ignore", lucerna.SetupWarning)
    truth = lucerna.Simulation("example:tank.toml", {"source.count": options.count, **TRUTH})
    model = lucerna.Simulation("example:tank.toml", {"source.count": options.count})

    fits = []
    for seed in range(options.fits):
        model["run.seed"] = seed
        fits.append(model.fit(simulated_data(truth, seed), list(TRUTH), effort=options.effort))
    print(f"{sum(fit.converged for fit in fits)} of {len(fits)} fits converged, on {model.device}")
    print(f"chi-square / ndf: {np.mean([fit.chi2 / fit.ndf for fit in fits]):.3f}")
    for key, value in TRUTH.items():
        pulls = [(fit.values[key] - value) / fit.errors[key] for fit in fits]
        error = np.mean([fit.errors[key] for fit in fits])
        print(f"{key}: error {error:.3g}; pulls of mean {np.mean(pulls):+.2f}, width {np.std(pulls, ddof=1):.2f}")


if __name__ == "__main__":
    main()
