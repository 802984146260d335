"""A loaded setup, and all that can be asked of it."""

import json
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np

from . import _core
from .common import FilePath, Table, warn, whole
from .fitting import Data, Derivatives, Fit, Parameters, differentiate, parameters_of
from .keys import look_up, to_text
from .light import given_light
from .maps import SLAB_BYTES, LightMap, map_of
from .program import Picture, output_of
from .results import Results, Summary, announced

Saved = str | Sequence[str] | None


def _changed(setup: _core.Setup, keys: Mapping[str, Any]) -> _core.Setup:
    setup = _core.Setup(setup)
    for key, value in keys.items():
        setup.set(key, to_text(value))
    return setup


def _optional(number: float | None, name: str) -> int | None:
    if number is not None and number >= 2**32:
        raise _core.InputError(f"{name} is {number}, which is too large")
    return None if number is None else whole(number, name)


class Simulation:
    """A detector with its sources and settings, ready to run any number of times.

    `source` is a .toml setup, a .gdml file, a stored result, "example:NAME", or the text of a GDML file. `set` has any
    keys of the setup file. Bad input raises InputError, and a failure of the machine raises Error. Threads take turns
    with one simulation, and run side by side with several.
    """

    def __init__(
        self,
        source: FilePath,
        set: Mapping[str, Any] | None = None,
        backend: Literal["auto", "cpu", "cuda"] | None = None,
        device: int = 0,
    ) -> None:
        self._text_file: Path | None = None
        if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
            self._folder = tempfile.TemporaryDirectory()
            self._text_file = Path(self._folder.name, "text.gdml")
            self._text_file.write_text(source.lstrip("\ufeff \t\r\n"), encoding="utf-8")
        keys = {**(set or {}), **({"run.backend": backend} if backend else {})}
        self._setup = _changed(_core.Setup.open(self._text_file or source), keys)
        self._simulation = _core.Simulation(self._setup, device)
        self._lock = threading.RLock()
        self._warned: list[str] = []
        self._warn()

    def __getitem__(self, key: str) -> Any:
        """The value of a key, also where the setup leaves it to the detector's file or to a scale of 1."""
        if (value := look_up(self.setup, key)) is not None:
            return value
        with self._using() as simulation:
            return simulation.value_of(key)

    def __setitem__(self, key: str, value: Any) -> None:
        """Sets any key, and rebuilds only what that affects. If it raises, nothing has changed."""
        self.update({key: value})

    def update(self, keys: Mapping[str, Any]) -> None:
        """Sets several keys at once, in order."""
        with self._lock:
            setup = _changed(self._setup, keys)
            self._simulation.update(setup)
            self._setup = setup
            if any(not key.startswith(("source.", "run.", "view.")) for key in keys):
                self._warn()

    @property
    def setup(self) -> str:
        """The text of a setup file that repeats it."""
        return self._setup.to_toml()

    @property
    def device(self) -> str:
        """The card's name, or the number of CPU threads."""
        with self._lock:
            return self._simulation.device()

    @property
    def sensors(self) -> Table:
        """A row for each sensor: id, path, x, y and z."""
        with self._lock:
            return Table(self._simulation.sensors())

    def run(
        self,
        count: float | None = None,
        seed: int | None = None,
        events: float | None = None,
        first_event: int | None = None,
        save: Saved = None,
        *,
        steps: Any = None,
        gensteps: Any = None,
        photons: Any = None,
    ) -> Results:
        """Runs into memory. The arguments hold for this run alone, and the hits are always kept.

        In place of the setup's sources it takes `steps`, with the named columns of a step file; Opticks' `gensteps`; or
        `photons`, as Opticks' array or as the columns x, y, z, dx, dy, dz, wavelength, and perhaps time, px, py and pz.
        """
        light = self._light(count, steps, gensteps, photons)
        with self._using(count, seed, save) as simulation:
            return Results(simulation.run(light, _optional(events, "events"), _optional(first_event, "first_event")))

    def batches(
        self,
        size: float,
        count: float | None = None,
        seed: int | None = None,
        events: float | None = None,
        first_event: int | None = None,
        save: Saved = None,
        *,
        steps: Any = None,
        gensteps: Any = None,
        photons: Any = None,
    ) -> Iterator[Results]:
        """The same run, `size` events at a time, so that it need not fit in memory."""
        light, size = self._light(count, steps, gensteps, photons), max(whole(size, "size"), 1)
        with self._using(count, seed, save) as simulation:
            numbers = simulation.event_numbers(
                light, _optional(events, "events"), _optional(first_event, "first_event")
            )
        for first in range(0, len(numbers), size):
            with self._using(count, seed, save) as simulation:
                results = Results(simulation.run(light, min(size, len(numbers) - first), int(numbers[first])))
            yield results

    def run_to(
        self,
        out: FilePath,
        count: float | None = None,
        seed: int | None = None,
        events: float | None = None,
        first_event: int | None = None,
        save: Saved = None,
        overwrite: bool = False,
    ) -> Summary:
        """Runs into an event folder, or into one file if the name ends in .h5, as `lucerna run` does."""
        if self._text_file:
            raise _core.InputError(
                "a stored run names its detector's file; save this one with write_gdml, and open that"
            )
        with self._using(count, seed, save) as simulation:
            return announced(
                simulation.run_to(out, overwrite, _optional(events, "events"), _optional(first_event, "first_event"))
            )

    def run_on_device(
        self,
        array: str = "hit",
        count: float | None = None,
        seed: int | None = None,
        events: float | None = None,
        first_event: int | None = None,
    ) -> Any:
        """One array in Opticks' layout, left where it was made, for `from_dlpack` of PyTorch, CuPy or NumPy."""
        with self._using(count, seed) as simulation:
            return simulation.run_on_device(array, _optional(events, "events"), _optional(first_event, "first_event"))

    def trace(self, origins: Any, directions: Any, max_crossings: int = 1000) -> Table:
        """The volumes that straight rays pass through: ray, distance, volume, copy and material."""
        rays = np.hstack(np.broadcast_arrays(np.atleast_2d(origins), np.atleast_2d(directions))).astype(np.float64)
        if rays.ndim != 2 or rays.shape[1] != 6:
            raise _core.InputError("origins and directions need three numbers for each ray")
        with self._using() as simulation:
            return Table(simulation.trace(np.ascontiguousarray(rays), max_crossings))

    def audit(self, effort: float = 1) -> dict[str, Any]:
        """What is wrong with the detector, as `lucerna check --json` gives it."""
        with self._using() as simulation:
            return dict(json.loads(simulation.check(effort)))

    def scan(self, kind: str, **options: Any) -> Table:
        """Tabulates the PMT model. The options are those of `lucerna scan`, such as wavelength=420 or ids="0-9"."""
        words = [
            f"--{name.replace('_', '-')}={','.join(map(str, np.atleast_1d(value)))}" for name, value in options.items()
        ]
        with output_of(self.setup, ["scan", kind], [*words, "--out"], "scan.csv") as file:
            return Table.from_csv(file.read_text(encoding="utf-8"))

    def light_map(
        self,
        volume: str,
        grid: tuple[int, int, int] = (20, 20, 20),
        count: float = 1e4,
        region: Sequence[float] | None = None,
        wavelength: float = 0,
        slab_bytes: float = SLAB_BYTES,
    ) -> LightMap:
        """A map of that volume, with `count` photons a voxel. Each slab is run when it is asked for."""
        with self._using() as simulation:
            return map_of(
                _core.SlabMapper(simulation, volume, grid, region, whole(count, "count"), wavelength, slab_bytes),
                grid,
                self.sensors,
            )

    def picture(self, size: tuple[int, int] = (1280, 720), set: Mapping[str, Any] | None = None) -> Picture:
        """The window's view of the detector and its light. `set` may have keys such as "view.white"."""
        options = ["--no-ui", "--size", f"{size[0]}x{size[1]}", "--screenshot"]
        with output_of(_changed(self._setup, set or {}).to_toml(), ["view"], options, "picture.png") as file:
            return Picture(file.read_bytes())

    def write_gdml(self, out: FilePath, overwrite: bool = False) -> None:
        """Writes the detector, with the changes to its defines and its optics, for Geant4."""
        with self._using() as simulation:
            warn(simulation.write_gdml(out, overwrite))

    def derivatives(
        self,
        keys: Parameters,
        times: Sequence[float] | None = None,
        jitter: float = 0,
        count: float | None = None,
        seed: int | None = None,
    ) -> Derivatives:
        """Of each sensor's hits by each key; and by time, if `times` has the edges of bins."""
        with self._using(count, seed) as simulation:
            return differentiate(simulation, keys, times, jitter)

    def sensitivity(self, quick: bool = False, count: float | None = None) -> Table:
        """Ranks the optical properties by the change in the hits, in per cent, when each rises by 1%."""
        with self._using(count) as simulation:
            columns, messages = _core.rank_properties(simulation, not quick)
        warn(messages)
        return Table(columns)

    def fit(
        self,
        data: Any,
        free: Parameters,
        normalisation: Literal["fixed", "common", "each"] = "fixed",
        efficiencies: bool = False,
        dark: float = 0,
        dead: Sequence[int] = (),
        jitter: float = 0,
        effort: float = 8,
    ) -> Fit:
        """Fits a copy of the setup to `data`: a file, a table of id and hits, a Data, or a list of those."""
        if normalisation not in (kinds := ["fixed", "common", "each"]):
            raise _core.InputError(f"normalisation cannot be {normalisation!r}; choose from {', '.join(kinds)}")
        listed = [
            one if isinstance(one, Data) else Data(one) for one in (data if isinstance(data, list | tuple) else [data])
        ]
        measurements = [one.measurement(f"data {number}") for number, one in enumerate(listed, 1)]
        with self._using() as simulation:
            result = Fit.from_json(
                _core.fit(
                    simulation,
                    parameters_of(free),
                    measurements,
                    kinds.index(normalisation),
                    efficiencies,
                    dark,
                    dead,
                    jitter,
                    effort,
                )
            )
        warn(result.warnings)
        return result

    def __repr__(self) -> str:
        return f"<Simulation of {os.path.basename(self['geometry'])} on {self.device}>"

    @contextmanager
    def _using(
        self, count: float | None = None, seed: int | None = None, save: Saved = None
    ) -> Iterator[_core.Simulation]:
        """Holds the lock, and gives the library's simulation with these changes to the setup."""
        keys = {"run.seed": seed, "run.save": save.split(",") if isinstance(save, str) else save}
        with self._lock:
            setup = _changed(self._setup, {key: value for key, value in keys.items() if value is not None})
            if count is not None:
                setup.set_count(whole(count, "count"))
            self._simulation.update(setup)
            yield self._simulation

    @staticmethod
    def _light(count: float | None, steps: Any, gensteps: Any, photons: Any) -> _core.GivenLight | None:
        light = given_light(steps, gensteps, photons)
        if light is not None and count is not None:
            raise _core.InputError("a count does not apply to given light, which says itself how much it is")
        return light

    def _warn(self) -> None:
        messages = self._simulation.warnings()
        warn(message for message in messages if message not in self._warned)
        self._warned = messages
