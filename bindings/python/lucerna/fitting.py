"""The parameters, the data and the results of derivatives and fits."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from .common import Array, Table, warn
from .keys import to_text
from .light import columns_of


@dataclass(frozen=True)
class Parameter:
    """A key that holds one number. `step` is that of finite differences, and `prior` a mean and a deviation."""

    key: str
    start: float | None = None
    low: float | None = None
    high: float | None = None
    prior: tuple[float, float] | None = None
    step: float | None = None


Parameters = str | Parameter | Sequence[str | Parameter]


def parameters_of(given: Parameters) -> list[Parameter]:
    """Of one key or several."""
    listed = [given] if isinstance(given, str | Parameter) else given
    return [Parameter(one) if isinstance(one, str) else one for one in listed]


@dataclass(frozen=True)
class Derivatives:
    """`hits` has a row for each sensor, and a column for each bin of time, if any. `values` has that for each key."""

    keys: list[str]
    at: Array
    by_score: list[bool]
    sensor_id: Array
    photons: int
    hits: Array
    hit_errors: Array
    values: Array
    errors: Array


def differentiate(
    simulation: _core.Simulation, keys: Parameters, times: Sequence[float] | None, jitter: float
) -> Derivatives:
    """See Simulation.derivatives."""
    parameters, edges = parameters_of(keys), [] if times is None else [float(edge) for edge in times]
    ids, photons, hits, hit_errors, by, messages = _core.differentiate(simulation, parameters, edges, jitter)
    warn(messages)
    shape = (len(ids), len(edges) - 1) if edges else (len(ids),)
    values, errors = (np.array([one[i] for one in by]).reshape(len(by), *shape) for i in (2, 3))
    return Derivatives(
        [one.key for one in parameters],
        np.array([one[0] for one in by]),
        [one[1] for one in by],
        ids,
        photons,
        hits.reshape(shape),
        hit_errors.reshape(shape),
        values,
        errors,
    )


@dataclass(frozen=True)
class Data:
    """The counts of one setting of the source.

    `counts` is a file, or has the columns id and hits, and perhaps low, high and dark. `set` has the keys of that
    setting, and `photons` is how many were emitted, if that is not as many as the setup makes.
    """

    counts: Any
    set: Mapping[str, Any] = field(default_factory=dict)
    photons: float | None = None

    def measurement(self, name: str) -> _core.Measurement:
        """As the library takes it."""
        if isinstance(self.counts, str | os.PathLike):
            made = _core.Measurement.read(self.counts)
        else:
            columns = columns_of(self.counts, name)
            if "id" in columns and not np.array_equal(columns["id"], np.clip(np.floor(columns["id"]), 0, 2**31)):
                raise _core.InputError(f"{name}: a sensor's id is a whole number of 0 or more")
            if not {"id", "hits"} <= columns.keys() or ("low" in columns) != ("high" in columns):
                raise _core.InputError(f"{name}: it needs the columns id and hits, and both or neither of low and high")
            absent = np.full_like(columns["id"], np.nan)
            made = _core.Measurement(
                name, np.column_stack([columns.get(key, absent) for key in ("id", "hits", "low", "high", "dark")])
            )
        made.settings = [f"{key}={to_text(value)}" for key, value in self.set.items()]
        made.photons = self.photons
        return made


@dataclass(frozen=True)
class Fit:
    """The result of a fit. The matrices are in the order of `values`."""

    values: dict[str, float]
    errors: dict[str, float]
    covariance: Array
    correlation: Array
    chi2: float
    ndf: int
    converged: bool
    pulls: Table
    warnings: list[str]

    @classmethod
    def from_json(cls, text: str) -> "Fit":
        """Of what `lucerna fit` writes."""
        fields = json.loads(text)
        values, errors = ({key: one[part] for key, one in fields["parameters"].items()} for part in ("value", "error"))
        pulls = Table({name: (np.array(column), "") for name, column in fields["pulls"].items()})
        return cls(
            values,
            errors,
            np.array(fields["covariance"]),
            np.array(fields["correlation"]),
            fields["chi2"],
            fields["ndf"],
            fields["converged"],
            pulls,
            fields["warnings"],
        )
