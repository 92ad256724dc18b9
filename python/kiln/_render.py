"""Builds the library's graph from steps, and renders it in this process."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from . import _core
from ._engine import Engine, renderer_for, warn_of
from ._layout import SAMPLE_TYPES, Array, Layout, Region, layout_of_result
from ._steps import Source, Step, chain_start, inputs_first

Parts = Sequence[tuple[Region, Array]]


def _clamped_halves(floats: Array) -> Array:
    """A finite value stays finite, where a plain cast would make it infinite."""
    largest = np.finfo(np.float16).max
    return np.clip(floats, -largest, largest, out=floats, where=np.isfinite(floats)).astype(np.float16)


class Built:
    """The library's graph for some steps. It keeps alive the arrays that the graph points into."""

    def __init__(self, ends: Sequence[Step], engine: Engine | None, parts: Mapping[Source, Parts] | None = None):
        """`parts` holds what there is of the lazy sources. Without any the graph can be described, but is blank."""
        self._renderer = renderer_for(engine)
        self._graph = _core.Graph()
        self._sources: dict[Source, tuple[_core.Node, Parts]] = {}
        nodes: dict[Step, _core.Node] = {}
        for step in inputs_first(ends):
            if step.source is not None:
                nodes[step] = self._add_source(step.source, (parts or {}).get(step.source, []))
                continue
            nodes[step] = self._graph.add(step.op, [(name, os.fsencode(text)) for name, text in step.settings.items()])
            for name, input in step.inputs.items():
                nodes[step].connect(name, nodes[input])
        self._result = nodes[ends[0]]
        self._first_input = chain_start(ends[0]).source
        self._info: _core.Info | None = None

    def _add_source(self, source: Source, parts: Parts) -> _core.Node:
        if source not in self._sources:
            layout = source.layout
            held = parts if source.is_lazy else [(layout.bounds, source.array)]
            volumes = [(region, layout.as_volume(array)) for region, array in held]
            original_type = SAMPLE_TYPES.index(layout.original_dtype)
            meaning = original_type, layout.spacing, layout.full_scale, layout.alpha_is_guessed
            kind = layout.were_integers, layout.labels
            node = self._graph.source(layout.bounds, layout.native_format(), *meaning, *kind, volumes)
            self._sources[source] = node, volumes
        return self._sources[source][0]

    def _described(self) -> _core.Info:
        self._info = self._info or self._renderer.describe(self._result)
        return self._info

    def layout(self) -> Layout:
        """Of the first of the ends, as the engine has it."""
        return layout_of_result(self._described(), self._first_input.layout if self._first_input else None)

    def first_whole_image_op(self, source: Source) -> str | None:
        """The first op between a source and the result that needs all of its input, or all of it along an axis."""
        node = self._renderer.first_whole_image_node(self._result, self._sources[source][0])
        return node.op() if node else None

    def needs(self, source: Source, regions: Sequence[Region]) -> list[list[Region]]:
        """For each region of the result, the boxes of a source that it depends on."""
        needed = self._renderer.needs(self._result, self._sources[source][0], regions)
        return [[Region(*box) for box in boxes] for boxes in needed]

    def render(self, layout: Layout) -> Array:
        if layout.dtype == np.float16:
            return _clamped_halves(self.render(replace(layout, dtype=np.dtype(np.float32))))
        array = np.empty(layout.shape, layout.dtype)
        format, volume = layout.native_format(), layout.as_volume(array)
        warn_of(self._renderer.render_into(self._result, layout.bounds, format, self._described(), volume))
        return array

    def values(self) -> dict[str, Array]:
        """Those of the first of the ends, by column. A column of floats shares the memory of the library's."""
        columns, warnings = self._renderer.values(self._result)
        warn_of(warnings)
        return {name: np.asarray(column, np.int64 if integers else np.float64) for name, integers, column in columns}

    def run_saves(self, region: Region | None) -> None:
        warn_of(self._renderer.run(self._graph, region))
