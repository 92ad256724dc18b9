"""Nodes, and the functions that start a graph."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._core import Error, input_keys
from ._engine import Engine
from ._layout import MOST_CHANNELS, Array, Layout, Region, layout_of_array, parse_region, returned_layout
from ._preview import preview_png
from ._render import Built
from ._steps import Source, Step, checked_step, inputs_first, lazy_sources, read_graph, source_step, with_input

if TYPE_CHECKING:
    import dask.array

# If the main input of one of these ops is a volume, its other inputs cannot be pictures with several channels.
_OPS_OVER_VOLUMES = frozenset({"deconvolve", "measure", "resample", "watershed"})


class Node:
    """An image that is described but not yet computed. It never changes, so it can be shared, reused and pickled.

    Nodes come from `load`, `from_array`, `from_dask`, `from_op`, `from_xml` and `then`. A `region` is
    (x, y, width, height) or (x, y, z, width, height, depth), and only the part of the result in it is computed.
    """

    def __init__(self, step: Step, saves: Sequence[Step] = ()) -> None:
        self._step = step
        # The save nodes of a graph file, which need not lead to its result.
        self._saves = tuple(saves)

    def then(self, op: str, /, **arguments: object) -> Node:
        """Applies an op. The keywords are its parameters, and its other inputs, such as `aux`, as nodes or arrays."""
        return _node_for(op, arguments, {"input": self})

    @property
    def bounds(self) -> Region:
        """Where the result lies. Index 0 of its array is the corner of this, which need not be the origin."""
        return self._stored_layout().bounds

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `to_array()`."""
        return self._stored_layout().within(None).shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of `to_array()`."""
        return self._stored_layout().returned_dtype

    @property
    def spacing(self) -> tuple[float, float, float] | None:
        """The size of a voxel along x, y and z, if it is known."""
        return self._stored_layout().spacing

    def to_array(
        self, dtype: DTypeLike | None = None, *, region: Sequence[int] | None = None, engine: Engine | None = None
    ) -> Array:
        """Computes a new array. By default colour has its first input's type, and computed data is float32."""
        if lazy_sources(self._step):
            return np.asarray(self.to_dask(dtype, region=region, engine=engine))
        built = Built([self._step], engine)
        return built.render(returned_layout(built.layout(), dtype, region))

    def to_dask(
        self,
        dtype: DTypeLike | None = None,
        *,
        chunks: Any = None,
        region: Sequence[int] | None = None,
        engine: Engine | None = None,
    ) -> dask.array.Array:
        """The same as a lazy Dask array. `chunks` is as in Dask, and by default follows the input's."""
        from . import _dask

        step = _dask.without_whole_image_ops(self._step, engine)
        layout = returned_layout(_dask.outline(step, engine).layout(), dtype, region)
        return _dask.lazy_array(step, layout, chunks, engine)

    def values(self, *, engine: Engine | None = None) -> dict[str, Array]:
        """Computes what this node's op finds, such as the table of `measure` or the value of `threshold`.

        The result has an array for each column, of int64 or float64, and suits `pandas.DataFrame`. No file is written.
        """
        if lazy_sources(self._step):
            raise Error(
                f"{self._step.op}: its values depend on a whole image, which no Dask worker has; "
                "compute the array and use from_array, or save it and use load"
            )
        columns = Built([self._step], engine).values()
        if not columns:
            raise Error(f"{self._step.op}: it finds no values; ask a `measure` node, or a `threshold` with a method")
        return columns

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        region: Sequence[int] | None = None,
        engine: Engine | None = None,
        **params: object,
    ) -> None:
        """Writes a file in the format of its extension. `params` are those of the op `save`, such as `quality`.

        A node of `measure` writes its table if the format is .csv or .json, and then not to its own `path`.
        """
        if "device" in params:
            raise TypeError("to choose a device, pass engine=kiln.Engine(device=...)")
        ends = [_saving_step(self._step, path, params), *(save for save in self._saves if save is not self._step)]
        _built_for_saving(ends, engine).run_saves(None if region is None else parse_region(region))

    def _stored_layout(self) -> Layout:
        if not lazy_sources(self._step):
            return Built([self._step], None).layout()
        from . import _dask

        return _dask.outline(_dask.without_whole_image_ops(self._step, None), None).layout()

    def __repr__(self) -> str:
        ops = [step.op for step in inputs_first([self._step])]
        return f"<kiln.Node: {', '.join(ops if len(ops) <= 8 else [ops[0], '...', *ops[-6:]])}>"

    def _repr_png_(self) -> bytes | None:
        """For Jupyter. Showing a node never sets a cluster to work."""
        return None if lazy_sources(self._step) else preview_png(self._step)


def _as_node(image: Node | Array, axes: str | None = None) -> Node:
    if isinstance(image, (str, os.PathLike)):
        raise TypeError(f"an input is a node or an array; for a file, use kiln.load({os.fspath(image)!r})")
    if isinstance(image, Node):
        return image
    return from_dask(image, axes=axes) if hasattr(image, "__dask_graph__") else from_array(image, axes=axes)


def _is_narrow_volume(image: Any, op: str, main_input: Node | None) -> bool:
    """Whether an array for a further input is a volume, such as a 3x3x3 PSF, although its shape suggests channels."""
    if op not in _OPS_OVER_VOLUMES or main_input is None or isinstance(image, Node):
        return False
    shape = np.shape(image)
    return len(shape) == 3 and shape[-1] <= MOST_CHANNELS and main_input.bounds.depth > 1


def _node_for(op: str, arguments: Mapping[str, Any], inputs: dict[str, Node]) -> Node:
    """Sorts the keywords into parameters and further inputs. One that is None is left out."""
    # Any op is offered `input` and `aux`, so that one without them refuses them as inputs.
    keys = {"input": "input", "aux": "aux"} | input_keys(op)
    params = {}
    for name, value in arguments.items():
        key = keys.get(name.lower().replace("_", "-"), name if isinstance(value, Node) else None)
        if key is None or value is None:
            params[name] = value
        elif key in inputs:
            raise TypeError(f"{op}: the input {name!r} is given twice; then() feeds the main input itself")
        else:
            inputs[key] = _as_node(value, "zyx" if _is_narrow_volume(value, op, inputs.get("input")) else None)
    weights = params.get("weights")
    if weights is not None and "size" not in params and np.ndim(np.asarray(weights)) in (2, 3):
        params["size"] = "x".join(map(str, [*reversed(np.asarray(weights).shape), 1][:3]))
    step = checked_step(op, params, {key: node._step for key, node in inputs.items()})
    return Node(step, [save for node in inputs.values() for save in node._saves])


def _saving_step(step: Step, path: str | os.PathLike[str], params: Mapping[str, object]) -> Step:
    extension = str(params.get("format") or os.path.splitext(os.fsdecode(path))[1]).lower().lstrip(".")
    if step.op != "measure" or extension not in ("csv", "json"):
        return checked_step("save", {"path": path, **params}, {"input": step})
    return checked_step(step.op, {**step.settings, **params, "path": path, "format": extension}, step.inputs)


def _built_for_saving(ends: Sequence[Step], engine: Engine | None) -> Built:
    if any(map(lazy_sources, ends)):
        from . import _dask

        ends = _dask.gathered_for_saving(ends, engine)
    return Built(ends, engine)


def load(path: str | os.PathLike[str], **params: object) -> Node:
    """A file, or a pattern of files as slices. `params` are those of the op `load`, such as `data` or `spacing`."""
    return Node(checked_step("load", {"path": path, **params}, {}))


def from_op(op: str, /, **arguments: object) -> Node:
    """An op that needs no input, such as `checkerboard`, or whose inputs are all given as keywords."""
    return _node_for(op, arguments, {})


def from_array(
    array: ArrayLike,
    *,
    axes: str | None = None,
    data: bool | None = None,
    spacing: float | Sequence[float] | None = None,
    labels: bool = False,
) -> Node:
    """An array, which is read by each render and not copied unless its strides or type demand it.

    `axes` is "yx", "yxc", "zyx" or "zyxc"; by default a last axis of up to 4 holds channels. Float pictures are linear
    colour and uint8 with 3 or 4 channels is sRGB; all else is data, unless `data` says otherwise. `spacing` is the
    size of a voxel along x, y and z. `labels` says that the samples are the numbers of objects.
    """
    if hasattr(array, "__dask_graph__"):
        raise Error("from_array would compute all of a Dask array in this process; use from_dask")
    pixels = np.asarray(array)
    return Node(source_step(Source(pixels, layout_of_array(pixels, axes, data, spacing, labels))))


def from_dask(
    array: Any,
    *,
    axes: str | None = None,
    data: bool | None = None,
    spacing: float | Sequence[float] | None = None,
    labels: bool = False,
) -> Node:
    """A Dask array, or a chunked one such as Zarr's. The keywords are those of `from_array`, and go by the whole."""
    from . import _dask

    if not hasattr(array, "shape"):
        raise TypeError(f"from_dask takes an array, not {type(array).__name__}; open a Zarr store with zarr.open")
    return Node(source_step(_dask.lazy_source(array, layout_of_array(array, axes, data, spacing, labels))))


def from_xml(
    graph: str | os.PathLike[str], *, input: Node | Array | None = None, overrides: Mapping[str, object] | None = None
) -> Node:
    """The result of a graph file, or of XML text.

    `input` replaces the node with the id `input`, or else the loader that ends the main chain. `overrides` are as
    `{"ID.PARAM": value}`.
    """
    ends = read_graph(graph, overrides or {})
    if input is None:
        return Node(ends[0], ends[1:])
    given = _as_node(input)
    ends = with_input(ends, given._step)
    return Node(ends[0], [*ends[1:], *given._saves])


def run(*nodes: Node, engine: Engine | None = None) -> None:
    """Runs every save node of these graphs, as in `node.then("save", path=...)`, sharing their common work."""
    if not nodes:
        raise TypeError("run() takes at least one node")
    _built_for_saving([step for node in nodes for step in (node._step, *node._saves)], engine).run_saves(None)
