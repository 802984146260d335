"""Light maps as the LH5 optical maps that reboost reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._core import InputError
from .common import FilePath, replacing
from .maps import LightMap

METRE = 1000
_HISTOGRAMS = ("_nr_gen", "_nr_det", "prob", "prob_unc")


def _struct(parent: Any, name: str, members: list[str]) -> Any:
    group = parent.create_group(name)
    group.attrs["datatype"] = "struct{" + ",".join(members) + "}"
    return group


def _scalar(parent: Any, name: str, value: float | bool) -> None:
    is_flag = isinstance(value, bool)
    parent.create_dataset(name, data=np.uint8(value) if is_flag else value).attrs["datatype"] = (
        "bool" if is_flag else "real"
    )


def _histogram(parent: Any, name: str, light_map: LightMap) -> Any:
    """Returns its weights."""
    histogram = _struct(parent, name, ["binning", "weights", "isdensity"])
    binning = _struct(histogram, "binning", [f"axis_{i}" for i in range(3)])
    for i, count in enumerate(light_map.shape):
        axis = _struct(binning, f"axis_{i}", ["binedges", "closedleft"])
        _scalar(axis, "closedleft", True)
        edges = _struct(axis, "binedges", ["first", "last", "step"])
        edges.attrs["units"] = "m"
        first, last = light_map.low[i] / METRE, light_map.high[i] / METRE
        for key, value in (("first", first), ("last", last), ("step", (last - first) / count)):
            _scalar(edges, key, value)
    _scalar(histogram, "isdensity", False)
    weights = histogram.create_dataset(
        "weights", light_map.shape, np.float64, chunks=(1, *light_map.shape[1:]), compression="gzip", compression_opts=1
    )
    weights.attrs["datatype"] = "array<3>{real}"
    return weights


def write_optical_map(
    light_map: LightMap, out: FilePath, names: Mapping[int, str] | None = None, overwrite: bool = False
) -> None:
    """Writes /all, and /channels/NAME for each sensor. It needs h5py.

    `names` has remage's name for each sensor's id. Where it has none, sensor 7 is det007.
    """
    import h5py

    channels = [(names or {}).get(int(id_), f"det{id_:03}") for id_ in light_map.sensors["id"]]
    if len(set(channels)) < len(channels) or any(not name or set(name) & set("/,{} ") for name in channels):
        raise InputError("names: each sensor needs one of its own, with no slash, comma, brace or space")
    with replacing(out, overwrite) as draft, h5py.File(draft, "w", rdcc_nbytes=0) as file:
        each = _struct(file, "channels", channels)
        groups = [_struct(file, "all", [*_HISTOGRAMS]), *(_struct(each, name, [*_HISTOGRAMS]) for name in channels)]
        emitted = _histogram(groups[0], "_nr_gen", light_map)
        for group in groups[1:]:
            group["_nr_gen"] = groups[0]["_nr_gen"]
        weights = [[_histogram(group, name, light_map) for name in _HISTOGRAMS[1:]] for group in groups]
        for slab in light_map.slabs():
            part, is_lit, divisor = (
                slice(slab.first, slab.first + len(slab.emitted)),
                slab.emitted > 0,
                np.maximum(slab.emitted, 1),
            )
            emitted[part] = slab.emitted
            for channel, (detected, probability, error) in enumerate(weights):
                detected[part] = counts = slab.detected(channel)
                chance = counts / divisor
                probability[part] = np.where(is_lit, chance, -1)
                # Where shifters multiply, a mean count above 1 has Poisson's error.
                error[part] = np.where(is_lit, np.sqrt(chance * np.where(chance > 1, 1, 1 - chance) / divisor), -1)
