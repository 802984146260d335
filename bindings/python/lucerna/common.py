"""Tables, warnings and output files, as every part of the package has them."""

import csv
import io
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import InputError

Array = NDArray[Any]
FilePath = str | os.PathLike[str]
Columns = Mapping[str, tuple[Array, str]]


class SetupWarning(UserWarning):
    """Something in a detector, a setup or a result is probably not as it was meant."""


def warn(messages: Iterable[str]) -> None:
    """Issues each as a SetupWarning, from the line that called into the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, SetupWarning, stacklevel=level)


class Table:
    """Named NumPy columns of one length. `len` counts the rows, and `pandas.DataFrame(dict(table))` works."""

    def __init__(self, columns: Columns, with_texts: Callable[[], Columns] | None = None) -> None:
        self._columns = dict(columns)
        self._with_texts = with_texts

    @classmethod
    def from_csv(cls, text: str) -> "Table":
        """Of a table that Lucerna wrote."""
        header, *rows = csv.reader(io.StringIO(text))
        return cls({name: (_typed([row[i] for row in rows]), "") for i, name in enumerate(header)})

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns and self._with_texts:
            self._columns = {**self._with_texts(), **self._columns}
            self._with_texts = None
        if name not in self._columns:
            raise KeyError(f"there is no column {name!r}; choose from {', '.join(self._columns)}")
        return self._columns[name][0]

    def keys(self) -> list[str]:
        """The names of its columns. Those of text, such as "flags", are made only when they are first asked for."""
        return list(self._columns)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return next((len(values) for values, _ in self._columns.values()), 0)

    @property
    def units(self) -> dict[str, str]:
        """By column; empty for one that has none."""
        return {name: unit for name, (_, unit) in self._columns.items()}

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows: {', '.join(self._columns)}>"


def _typed(cells: list[str]) -> Array:
    for kind in (int, float):
        try:
            return np.array([kind(cell or "nan") for cell in cells])
        except ValueError:
            continue
    return np.array(cells)


def whole(number: float, name: str) -> int:
    """For a count that may be written 1e6."""
    if number < 0 or number != int(number):
        raise InputError(f"{name} is {number}; it must be a whole number of 0 or more")
    return int(number)


@contextmanager
def replacing(out: FilePath, overwrite: bool) -> Iterator[Path]:
    """Gives a file to write, which takes the place of `out` only once it is whole."""
    out = Path(out)
    if out.exists() and not overwrite:
        raise InputError(f"{out}: it exists; choose another name, or ask to overwrite it")
    with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as folder:
        draft = Path(folder, out.name)
        yield draft
        draft.replace(out)
