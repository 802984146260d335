"""Arrays of steps, gensteps and photons, as the library takes them."""

from numbers import Number
from typing import Any

import numpy as np

from ._core import GivenLight, InputError
from .common import Array

_PHOTON_COLUMNS = {
    "x": 0,
    "y": 1,
    "z": 2,
    "time": 3,
    "t": 3,
    "dx": 4,
    "dy": 5,
    "dz": 6,
    "px": 8,
    "py": 9,
    "pz": 10,
    "wavelength": 11,
}


def columns_of(table: Any, what: str) -> dict[str, Array]:
    """Of a mapping, a structured array or a data frame. A single number stands for a whole column.

    Columns of words are left out.
    """
    names = getattr(getattr(table, "dtype", None), "names", None) or (table.keys() if hasattr(table, "keys") else None)
    if names is None:
        raise InputError(f"{what}: give named columns, as a dict, a structured array or a data frame")
    numeric = {}
    for name in names:
        try:
            numeric[str(name)] = np.asarray(table[name], np.float64)
        except (TypeError, ValueError):
            if any(isinstance(cell, Number) for cell in np.ravel(table[name])):
                raise InputError(f"{what}: its column {name} mixes numbers with other things") from None
    try:
        arrays = np.broadcast_arrays(*map(np.atleast_1d, numeric.values()))
    except ValueError:
        raise InputError(f"{what}: its columns differ in length") from None
    if not arrays or arrays[0].ndim != 1 or not len(arrays[0]):
        raise InputError(f"{what}: it needs columns of numbers, with one for each row")
    return {name: np.ascontiguousarray(values, np.float64) for name, values in zip(numeric, arrays, strict=True)}


def _photon_rows(photons: Any) -> Array:
    if isinstance(photons, np.ndarray) and photons.dtype.names is None:
        if photons.shape[1:] not in ((4, 4), (16,)):
            raise InputError(f"photons: its shape is {photons.shape}; give (N, 4, 4) as Opticks does, or named columns")
        return np.ascontiguousarray(photons.reshape(-1, 16)[:, :12], np.float64)
    columns = columns_of(photons, "photons")
    if missing := [name for name in ("x", "y", "z", "dx", "dy", "dz", "wavelength") if name not in columns]:
        raise InputError(f"photons: it lacks the columns {', '.join(missing)}")
    rows = np.zeros((len(columns["x"]), 12))
    for name in columns.keys() & _PHOTON_COLUMNS.keys():
        rows[:, _PHOTON_COLUMNS[name]] = columns[name]
    return rows


def given_light(steps: Any, gensteps: Any, photons: Any) -> GivenLight | None:
    """None if all three are."""
    if sum(light is not None for light in (steps, gensteps, photons)) > 1:
        raise InputError("give only one of steps, gensteps and photons")
    if steps is not None:
        return GivenLight.steps(columns_of(steps, "steps"))
    if gensteps is not None:
        rows = np.asarray(gensteps)
        if rows.dtype != np.float32 or rows.shape[1:] not in ((6, 4), (24,)):
            raise InputError(f"gensteps: it holds {rows.dtype} {rows.shape}; gensteps are float32 (N, 6, 4)")
        return GivenLight.gensteps(np.ascontiguousarray(rows))
    return None if photons is None else GivenLight.photons(_photon_rows(photons))
