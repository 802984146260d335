"""Reads what the program wrote."""

import csv
import json

import numpy as np

LIGHT_SPEED = 299.792458  # mm/ns


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def columns(file):
    """Those of a CSV table that hold numbers."""
    with file.open() as lines:
        rows = list(csv.DictReader(lines))
    found = {}
    for name in rows[0] if rows else ():
        try:
            found[name] = np.array([float(row[name] or "nan") for row in rows])
        except ValueError:
            continue
    return found


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def near(count, mean, variance=None):
    """Within 4.5 standard deviations, which are Poisson's unless they are given."""
    return abs(count - mean) <= 4.5 * (mean if variance is None else variance) ** 0.5
