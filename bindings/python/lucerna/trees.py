"""Hits, digits and other arrays as ROOT trees."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .common import Array, FilePath, replacing
from .program import call
from .results import Results

_ROWS_AT_ONCE = 1 << 20


def _pieces(source: Results | FilePath, array: str) -> Iterator[dict[str, Array]]:
    """The columns of numbers, some rows at a time. There is always a first piece."""
    if isinstance(source, Results):
        table = source.table(array)
        yield {name: table[name] for name in table}
        return
    import h5py

    with tempfile.TemporaryDirectory() as folder:
        call("export", source, "--array", array, "--out", Path(folder, "table.h5"))
        with h5py.File(Path(folder, "table.h5")) as file:
            columns = dict(file[array])
            for first in range(0, max(1, *map(len, columns.values())), _ROWS_AT_ONCE):
                yield {name: column[first : first + _ROWS_AT_ONCE] for name, column in columns.items()}


def write_trees(
    source: Results | FilePath, out: FilePath, arrays: Sequence[str] = ("hit",), overwrite: bool = False
) -> None:
    """Writes a TTree for each array, with a branch for each of its columns of numbers. It needs uproot.

    `source` is a run's results, or a folder or a file that a run wrote; the last two need h5py.
    """
    import uproot

    with replacing(out, overwrite) as draft, uproot.recreate(draft) as file:
        for array in [arrays] if isinstance(arrays, str) else arrays:
            tree = None
            for piece in _pieces(source, array):
                branches = {name: values for name, values in piece.items() if values.dtype.kind in "iuf"}
                if tree is None:
                    tree = file.mktree(array, {name: values.dtype for name, values in branches.items()})
                if len(next(iter(branches.values()))):
                    tree.extend(branches)
