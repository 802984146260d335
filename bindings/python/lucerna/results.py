"""What a run gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from .common import Array, Table, warn


@dataclass(frozen=True)
class Summary:
    """The totals of a run. The fates add up to the photons and the secondaries."""

    events: int
    photons: int
    secondaries: int
    steps: int
    hits: int
    seconds: float
    fates: dict[str, int]
    response: dict[str, float] | None
    warnings: list[str]


def announced(fields: dict[str, Any]) -> Summary:
    """The summary of those fields, whose warnings it issues."""
    warn(fields["warnings"])
    return Summary(**fields)


class Results:
    """The hits, the saved arrays and the totals of one or more events."""

    def __init__(self, results: _core.Results) -> None:
        self._results = results
        self.summary = announced(results.summary())

    def table(self, array: str) -> Table:
        """A saved array, in the columns that `lucerna export` gives it."""
        results = self._results
        return Table(results.columns(array, False), lambda: results.columns(array, True))

    def array(self, name: str) -> Array:
        """A saved array in Opticks' layout, as its .npy file would be. That of a single event is not copied."""
        dtype, shape = self._results.layout(name)
        parts = [self._results.rows(name, event) for event in range(self.summary.events)]
        return (parts[0] if len(parts) == 1 else np.concatenate(parts)).view(dtype).reshape(-1, *shape)

    @cached_property
    def hits(self) -> Table:
        """A row for each detected photon, with event, sensor_id, time, wavelength, x, y, z, track and more."""
        return self.table("hit")

    @cached_property
    def digits(self) -> Table:
        """With a response, and "digit" among the saved arrays: event, sensor_id, time and charge."""
        return self.table("digit")

    @cached_property
    def sensors(self) -> Table:
        """A row for each sensor: id, x, y, z, hits and first_time."""
        return Table(self._results.sensors())

    @cached_property
    def events(self) -> Table:
        """A row for each event: event, photons and hits, and with a response its charge."""
        return Table(self._results.events())

    @property
    def fates(self) -> dict[str, int]:
        """How many photons ended in each way."""
        return self.summary.fates

    @cached_property
    def tallies(self) -> dict[str, Table]:
        """With "tallies" among the saved arrays: losses, histories, hit_times and hit_wavelengths."""
        if not (texts := self._results.tallies()):
            raise _core.InputError("the tallies were not saved; add tallies to run.save")
        return {name.removesuffix(".csv"): Table.from_csv(text) for name, text in texts.items()}

    def __repr__(self) -> str:
        return f"<Results of {self.summary.events} events: {self.summary.photons} photons, {self.summary.hits} hits>"
