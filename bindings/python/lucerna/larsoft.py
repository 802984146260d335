"""Light maps as LArSoft's photon library."""

from pathlib import Path
from typing import Any

import numpy as np

from ._core import InputError
from .common import Array, FilePath, Table, replacing
from .light import columns_of
from .maps import LightMap

CM = 10
_FURTHEST = 10 * CM


def _channels_of(sensors: Table, table: Any) -> Array:
    """The channel of each sensor."""
    places = np.column_stack([sensors[axis] for axis in "xyz"])
    if table is None:
        return np.argsort(np.lexsort(-places.T))
    columns = columns_of(table, "channels")
    if not {"channel", "x", "y", "z"} <= columns.keys():
        raise InputError("channels: it needs the columns channel, x, y and z, in cm")
    listed = CM * np.column_stack([columns[axis] for axis in "xyz"])
    nearest = np.array([np.argmin(np.linalg.norm(listed - place, axis=1)) for place in places])
    channels: Array = columns["channel"][nearest].astype(int)
    for row in np.flatnonzero(np.linalg.norm(listed[nearest] - places, axis=1) > _FURTHEST):
        raise InputError(
            f"channels: none is within {_FURTHEST / CM:g} cm of sensor {sensors['id'][row]}, at {places[row] / CM} cm"
        )
    if len(set(channels)) < len(channels):
        raise InputError("channels: two sensors are nearest to the same one; give a row for each sensor")
    return channels


def _job_settings(light_map: LightMap, library: Path) -> str:
    settings = {
        "LibraryFile": f'"{library.name}"',
        "UseCryoBoundary": "false",
        "UseAutomaticVoxels": "false",
        "StoreReflected": str(light_map.shifts).lower(),
    }
    for axis, low, high, count in zip("XYZ", light_map.low, light_map.high, light_map.shape, strict=True):
        settings |= {f"{axis}Min": f"{low / CM:.10g}", f"{axis}Max": f"{high / CM:.10g}", f"N{axis}": str(count)}
    return "".join(f"services.PhotonVisibilityService.{key}: {value}\n" for key, value in settings.items())


def write_photon_library(light_map: LightMap, out: FilePath, channels: Any = None, overwrite: bool = False) -> str:
    """Writes the tree PhotonLibraryData, and returns the settings of the job that reads it. It needs uproot.

    Channels count by falling z, then y, then x, unless `channels` has the columns channel, x, y and z, in cm. The file
    also holds the settings, and the tree Channels, with the channel of each sensor.
    """
    import uproot

    nx, ny, nz = light_map.shape
    if nx * ny * nz > np.iinfo(np.int32).max:
        raise InputError(f"a photon library cannot number {nx * ny * nz} voxels; use a coarser grid")
    numbers = _channels_of(light_map.sensors, channels).astype(np.int32)
    kinds = ["Visibility", "ReflVisibility"] if light_map.shifts else ["Visibility"]
    types = {"Voxel": np.int32, "OpChannel": np.int32} | dict.fromkeys(kinds, np.float32)
    settings = _job_settings(light_map, Path(out))
    with replacing(out, overwrite) as draft, uproot.recreate(draft) as file:
        tree = file.mktree("PhotonLibraryData", types)
        has_last_channel = False
        for slab in light_map.slabs():
            counts = [slab.direct[1:]] if slab.shifted is None else [slab.direct[1:], slab.shifted[1:]]
            sensor, x, y, z = lit = np.nonzero(np.sum(counts, axis=0))
            rows = {"Voxel": slab.first + x + nx * (y + ny * z), "OpChannel": numbers[sensor]}
            rows |= {kind: count[lit] / slab.emitted[x, y, z] for kind, count in zip(kinds, counts, strict=True)}
            has_last_channel |= numbers.max() in rows["OpChannel"]
            if len(sensor):
                tree.extend({name: values.astype(types[name]) for name, values in rows.items()})
        # LArSoft takes the number of channels from the highest that has a row.
        if not has_last_channel:
            tree.extend(
                {name: np.array([numbers.max() if name == "OpChannel" else 0], kind) for name, kind in types.items()}
            )
        numbering: dict[str, Array] = {"OpChannel": numbers, "sensor_id": light_map.sensors["id"].astype(np.int32)}
        numbering |= {axis: light_map.sensors[axis] / CM for axis in "xyz"}
        file.mktree("Channels", {name: values.dtype for name, values in numbering.items()}).extend(numbering)
        file["Settings"] = settings
    return settings
