"""Graphs over Dask arrays. Each task renders one chunk in absolute coordinates, from the parts that it needs."""

from __future__ import annotations

import functools
import itertools
import uuid
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph

from ._core import Error
from ._engine import Engine
from ._extremes import needs_extremes, through_extremes
from ._layout import Array, Layout, Region, overlap, region_spanning, spans_of
from ._render import Built
from ._steps import Source, Step, lazy_sources, rewritten, source_step
from ._worker import local_engine

# Along z, y and x, where each chunk starts and then where the last ends.
Cuts = list[list[int]]


def lazy_source(array: Any, layout: Layout) -> Source:
    lazy = array if isinstance(array, da.Array) else da.from_array(array, getattr(array, "chunks", None) or "auto")
    return Source(lazy.rechunk({lazy.ndim - 1: -1}) if "c" in layout.axes else lazy, layout, is_lazy=True)


def outline(step: Step, engine: Engine | None) -> Built:
    """The graph without its lazy pixels, for planning. This machine need not have the workers' device."""
    return Built([step], Engine(device="cpu", sandbox=engine.sandbox if engine else None))


@dataclass(frozen=True)
class _Recipe:
    """What all tasks of an array share, and so travels to each worker once."""

    step: Step
    sources: list[Source]
    layout: Layout
    engine: Engine | None


@dataclass(frozen=True)
class _Chunk:
    """A task. For each array that it is given it has the number of its source, and its place there."""

    region: Region
    places: list[tuple[int, Region]]

    def __call__(self, recipe: _Recipe, arrays: list[Array]) -> Array:
        parts: dict[Source, list[tuple[Region, Array]]] = {source: [] for source in recipe.sources}
        for (number, place), array in zip(self.places, arrays, strict=True):
            parts[recipe.sources[number]].append((place, array))
        built = Built([recipe.step], local_engine(recipe.engine), parts)
        return built.render(replace(recipe.layout, bounds=self.region))


def _copy_of_slab(axis: int, start: int, stop: int, chunk: Array) -> Array:
    """A view would keep the whole chunk in memory."""
    return np.array(chunk[(slice(None),) * axis + (slice(start, stop),)], order="C")


def _cuts_of(layout: Layout, chunks: Sequence[Sequence[int]]) -> Cuts:
    sizes = layout.expand(chunks, [1])
    return [list(itertools.accumulate(sizes[i], initial=span.start)) for i, span in enumerate(spans_of(layout.bounds))]


def _chunks_meeting(cuts: Cuts, region: Region) -> Iterator[tuple[tuple[int, ...], list[range]]]:
    """The index and the extent of each."""
    along = []
    for axis, span in zip(cuts, spans_of(region), strict=True):
        met = range(bisect_right(axis, span.start) - 1, bisect_left(axis, span.stop))
        along.append([(i, range(axis[i], axis[i + 1])) for i in met if axis[i] < axis[i + 1]])
    for z, y, x in itertools.product(*along):
        yield (z[0], y[0], x[0]), [z[1], y[1], x[1]]


class _Supply:
    """Gives tasks the parts of a source that they need.

    Of a chunk that a halo only touches, a task gets the slab along one face. Tasks that touch its edges and corners
    share those slabs, so a chunk in a volume has six of them rather than 26, and little else crosses the network.
    """

    def __init__(self, source: Source, tasks: dict[Any, Any], name: str) -> None:
        self._source, self._tasks, self._name = source, tasks, name
        self._cuts = _cuts_of(source.layout, source.array.chunks)

    def parts_for(self, boxes: list[Region]) -> dict[Any, Region]:
        """The key of each, and its place."""
        met = ((box, *chunk) for box in boxes for chunk in _chunks_meeting(self._cuts, box))
        return dict(self._part(box, index, extent) for box, index, extent in met)

    def _part(self, box: Region, index: tuple[int, ...], extent: list[range]) -> tuple[Any, Region]:
        layout = self._source.layout
        key: Any = (self._source.array.name, *layout.pick([*index, 0]))
        wanted = list(map(overlap, spans_of(box), extent))
        axis = min(range(3), key=lambda axis: len(wanted[axis]) / len(extent[axis]))
        if 2 * len(wanted[axis]) <= len(extent[axis]):
            start = wanted[axis].start - extent[axis].start
            cut = layout.axes.index("zyx"[axis]), start, start + len(wanted[axis])
            chunk, key = key, (self._name, *index, *cut)
            self._tasks[key] = (functools.partial(_copy_of_slab, *cut), chunk)
            extent[axis] = wanted[axis]
        return key, region_spanning(*extent)


def _main_source(step: Step) -> Source | None:
    sources = lazy_sources(step)
    return max(sources, key=lambda source: int(source.array.size)) if sources else None


def usual_chunk(step: Step, layout: Layout, chunk: Sequence[int], engine: Engine | None) -> list[int]:
    """Along z, y and x: the input's chunk size, or less where a chunk of the result would read over two of those."""
    source = _main_source(step)
    boxes = outline(step, engine).needs(source, [layout.bounds])[0] if source else []
    sizes = []
    for axis, span in enumerate(spans_of(layout.bounds)):
        read = max((len(spans_of(box)[axis]) for box in boxes), default=1)
        sizes.append(max(1, min(chunk[axis], len(span), -(-2 * chunk[axis] * len(span) // read))))
    return sizes


def _result_chunks(step: Step, layout: Layout, asked: Any, engine: Engine | None) -> list[tuple[int, ...]]:
    if asked is None and (source := _main_source(step)):
        if source.layout.bounds == layout.bounds:
            asked = layout.pick([*source.layout.expand(source.array.chunks, (1,))[:3], (layout.channels,)])
        else:
            chunk = source.layout.expand(source.array.chunksize, 1)
            asked = layout.pick([*usual_chunk(step, layout, chunk, engine), -1])
    chunks = da.core.normalize_chunks("auto" if asked is None else asked, layout.shape, dtype=layout.dtype)
    whole_pixels = [*layout.expand(chunks, ())[:3], (layout.channels,)]
    return [tuple(size for size in sizes if size > 0) for sizes in layout.pick(whole_pixels)]


def lazy_array(step: Step, layout: Layout, asked_chunks: Any, engine: Engine | None) -> da.Array:
    """The pixels of a step that has no whole-image op over a lazy source."""
    # Not a hash of the graph, because its files and arrays may change.
    token = uuid.uuid4().hex
    name, recipe_key = f"kiln-{token}", f"kiln-graph-{token}"
    chunks = _result_chunks(step, layout, asked_chunks, engine)
    extents = dict(_chunks_meeting(_cuts_of(layout, chunks), layout.bounds))
    regions = [region_spanning(*extent) for extent in extents.values()]

    sources, planner = lazy_sources(step), outline(step, engine)
    for source in sources:
        if op := planner.first_whole_image_op(source):
            raise Error(f"{op}: it needs whole lines or all of its input, which Dask cannot divide; use one machine")
    bare = {source: replace(source, array=None) for source in sources}
    [bare_step] = rewritten([step], lambda _, copy: source_step(bare[copy.source]) if copy.source in bare else copy)
    tasks: dict[Any, Any] = {recipe_key: _Recipe(bare_step, list(bare.values()), layout, engine)}
    supplies = [_Supply(source, tasks, f"kiln-halo-{token}{number}") for number, source in enumerate(sources)]
    needs = [planner.needs(source, regions) for source in sources]
    for i, index in enumerate(extents):
        parts = [supply.parts_for(boxes[i]) for supply, boxes in zip(supplies, needs, strict=True)]
        places = [(number, place) for number, some in enumerate(parts) for place in some.values()]
        keys = [key for some in parts for key in some]
        tasks[(name, *layout.pick([*index, 0]))] = (_Chunk(regions[i], places), recipe_key, keys)

    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[source.array for source in sources])
    return da.Array(graph, name, tuple(chunks), meta=np.empty((0,) * len(chunks), layout.dtype))


def _as_source(step: Step, engine: Engine | None, axes: str | None = None) -> Source:
    """A step's pixels as the engine has them, to go on from."""
    layout = outline(step, engine).layout().within(None)
    layout = replace(layout, axes=axes or layout.axes)
    return Source(lazy_array(step, layout, None, engine), layout, is_lazy=True)


def without_whole_image_ops(step: Step, engine: Engine | None) -> Step:
    """Cuts the graph at each op that stretches the range of a lazy image, and does that in two passes."""

    def cut(_: Step, copy: Step) -> Step:
        if not (needs_extremes(copy) and copy.input and lazy_sources(copy.input)):
            return copy
        axes = outline(copy.input, engine).layout().axes
        return source_step(through_extremes(copy, _as_source(copy.input, engine, "zyxc"), axes, engine))

    return rewritten([step], cut)[0]


def gathered_for_saving(ends: Sequence[Step], engine: Engine | None) -> list[Step]:
    """Has Dask compute what is to be saved, since a file is written by one process."""

    @functools.cache
    def gathered(step: Step) -> Step:
        if not lazy_sources(step):
            return step
        lazy = _as_source(without_whole_image_ops(step, engine), engine)
        return source_step(Source(np.asarray(lazy.array), lazy.layout))

    def gather(_: Step, copy: Step) -> Step:
        if not copy.saves:
            return copy
        return replace(copy, inputs={name: gathered(input) for name, input in copy.inputs.items()})

    return rewritten(ends, gather)
