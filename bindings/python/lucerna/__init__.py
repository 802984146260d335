"""Optical photon transport through GDML detectors, on the GPU or the CPU. Units are mm, ns and nm.

>>> sim = lucerna.Simulation("example:tank.toml")
>>> hits = sim.run(count=1e5).hits
>>> hits["time"], hits["sensor_id"]
"""

from ._core import Error, InputError
from .common import SetupWarning, Table
from .fitting import Data, Derivatives, Fit, Parameter
from .larsoft import write_photon_library
from .lh5 import write_optical_map
from .maps import LightMap, Slab, open_map
from .program import Picture
from .results import Results, Summary
from .simulation import Simulation
from .trees import write_trees

__all__ = [
    "Data",
    "Derivatives",
    "Error",
    "Fit",
    "InputError",
    "LightMap",
    "Parameter",
    "Picture",
    "Results",
    "SetupWarning",
    "Simulation",
    "Slab",
    "Summary",
    "Table",
    "open_map",
    "write_optical_map",
    "write_photon_library",
    "write_trees",
]
