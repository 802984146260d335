"""Light maps of any size, a slab at a time: as they are made, or from a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from . import _core
from .common import Array, FilePath, Table, warn

SLAB_BYTES = 256e6


@dataclass(frozen=True)
class Slab:
    """The layers of a map from `first` on, along x.

    `emitted` is by x, y and z. The counts of detected photons have a channel before those: 0 for all the sensors, and
    1 + i for sensor i. `shifted` is None if nothing in the detector shifts light.
    """

    first: int
    emitted: Array
    direct: Array
    shifted: Array | None

    def detected(self, channel: int) -> Array:
        """Direct and shifted light together."""
        return np.asarray(self.direct[channel] + (0 if self.shifted is None else self.shifted[channel]))


@dataclass(frozen=True)
class LightMap:
    """A grid of `shape` voxels from `low` to `high`. Each pass over `slabs()` runs or reads the map once."""

    shape: tuple[int, int, int]
    low: Array
    high: Array
    sensors: Table
    shifts: bool
    slabs: Callable[[], Iterator[Slab]]

    def probability(self) -> Array:
        """Of detection by any sensor, for each voxel; NaN where none holds the material."""
        with np.errstate(invalid="ignore"):
            return np.concatenate([slab.detected(0) / slab.emitted for slab in self.slabs()])


def map_of(mapper: _core.SlabMapper, shape: tuple[int, int, int], sensors: Table) -> LightMap:
    """One that is run as its slabs are asked for."""

    def slabs() -> Iterator[Slab]:
        for index in range(mapper.slabs()):
            first, emitted, direct, shifted, messages = mapper.run(index)
            warn(messages)
            emitted = emitted.reshape(-1, *shape[1:])
            yield Slab(
                first,
                emitted,
                direct.reshape(-1, *emitted.shape),
                shifted.reshape(-1, *emitted.shape) if mapper.shifts() else None,
            )

    region = np.array(mapper.region())
    return LightMap(shape, region[::2], region[1::2], sensors, mapper.shifts(), slabs)


def open_map(file: FilePath) -> LightMap:
    """Opens what `lucerna map` wrote. It needs h5py."""
    import h5py

    if not h5py.is_hdf5(file):
        raise _core.InputError(f"{file}: there is no such HDF5 file; give what 'lucerna map' wrote")
    with h5py.File(file) as stored:
        if "sensors/detected" not in stored:
            raise _core.InputError(
                f"{file}: it has no map for each sensor; make it with 'lucerna map', without --totals-only"
            )
        shape, shifts = stored["emitted"].shape, "sensors/shifted" in stored
        edges = np.array([stored[f"{axis}_edges"][:][[0, -1]] for axis in "xyz"])
        places = {axis: (stored["sensors/position"][:, i], "mm") for i, axis in enumerate("xyz")}
        sensors = Table({"id": (stored["sensors/id"][:], ""), **places})
    layers = max(int(SLAB_BYTES / (16 * shape[1] * shape[2] * (len(sensors) + 1))), 1)

    def slabs() -> Iterator[Slab]:
        with h5py.File(file) as stored:
            for first in range(0, shape[0], layers):
                part = slice(first, first + layers)
                counts = [
                    np.concatenate([stored[f"{kind}detected"][part][None], stored[f"sensors/{kind}detected"][:, part]])
                    for kind in (("direct/", "shifted/") if shifts else ("",))
                ]
                yield Slab(first, stored["emitted"][part], counts[0], counts[1] if shifts else None)

    return LightMap(shape, edges[:, 0], edges[:, 1], sensors, shifts, slabs)
