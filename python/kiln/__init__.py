"""A node-graph image processing engine for pictures and volumes, on the CPU or a GPU, and across a Dask cluster.

blurred = kiln.from_array(pixels).then("gaussian-blur", std_dev=4).to_array()
"""

from . import _core
from ._catalogue import Op, load_plugin, ops
from ._core import Error
from ._engine import Engine, KilnWarning
from ._layout import Region
from ._node import Node, from_array, from_dask, from_op, from_xml, load, run

__all__ = [
    "Engine",
    "Error",
    "KilnWarning",
    "Node",
    "Op",
    "Region",
    "from_array",
    "from_dask",
    "from_op",
    "from_xml",
    "load",
    "load_plugin",
    "ops",
    "run",
]
__version__: str = _core.version

_core.load_plugin_path()
