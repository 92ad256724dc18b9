"""Ops that stretch a whole image's range, over a lazy image.

All that such an op takes from other chunks is their extremes. A first pass finds the few pixels that hold those, and a
second shows the op each chunk together with them, so it does exactly what it would with the whole.
"""

from __future__ import annotations

import functools
from dataclasses import replace

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import delayed
from dask.graph_manipulation import bind

from ._engine import Engine
from ._layout import Array, Layout, Light, Region
from ._render import Built
from ._steps import Source, Step, source_step
from ._worker import local_engine

# How many sets of extreme pixels one task merges.
FAN_IN = 64


def needs_extremes(step: Step) -> bool:
    """Whether a step takes only the extremes from the rest of its image. A percentile depends on every pixel."""
    if step.op != "window":
        return step.op == "stretch-contrast"
    given = step.settings.keys()
    return not {"low", "high"} <= given and given.isdisjoint({"low-percentile", "high-percentile"})


def _extreme_pixels(has_alpha: bool, *chunks: Array) -> Array:
    """Those with the least and greatest finite value of each channel, among all pixels and among the visible ones."""
    pixels = np.concatenate([chunk.reshape(-1, chunk.shape[-1]) for chunk in chunks])
    found = [pixels[:1]]
    for some in (pixels, pixels[pixels[:, -1] > 0]) if has_alpha else (pixels,):
        for channel in range(pixels.shape[1]):
            finite = some[np.isfinite(some[:, channel])]
            if len(finite):
                found.append(finite[[finite[:, channel].argmin(), finite[:, channel].argmax()]])
    return np.concatenate(found)


def _over_rows(step: Step, layout: Layout, rows: Array, engine: Engine | None) -> Built:
    bounds = Region(0, 0, 0, rows.shape[1], rows.shape[0], 1)
    picture = Source(rows, replace(layout, bounds=bounds, axes="yxc"))
    return Built([step.reading(source_step(picture))], engine)


def _stretch(step: Step, layout: Layout, engine: Engine | None, chunk: Array, extremes: Array) -> Array:
    depth, height, width, channels = chunk.shape
    more_rows = np.broadcast_to(extremes[:, np.newaxis], (len(extremes), width, channels))
    rows = np.concatenate([chunk.reshape(-1, width, channels), more_rows])
    built = _over_rows(step, layout, rows, local_engine(engine))
    stretched = built.render(replace(built.layout(), axes="yxc").within((0, 0, width, depth * height)))
    return stretched.reshape(depth, height, width, -1)


def through_extremes(step: Step, image: Source, axes: str, engine: Engine | None) -> Source:
    """The step's result for an input with the axes z, y, x and c. It gets `axes` again, if its channels allow."""
    layout, step = image.layout, replace(step, inputs={})
    find = delayed(functools.partial(_extreme_pixels, layout.light != Light.DATA and layout.channels % 2 == 0))
    found = [find(chunk) for chunk in image.array.to_delayed(optimize_graph=False).flat]
    while len(found) > 1:
        found = [find(*found[i : i + FAN_IN]) for i in range(0, len(found), FAN_IN)]

    result = _over_rows(step, layout, np.zeros((1, 1, layout.channels), layout.dtype), Engine(device="cpu")).layout()
    axes = axes.rstrip("c") + "c" * ("c" in axes or result.channels > 1)
    # Computed afresh once the extremes are known, or Dask would hold every chunk until then.
    again = bind(image.array, found[0])
    stretched = da.map_blocks(
        functools.partial(_stretch, step, layout, engine),
        again,
        found[0],
        name=f"kiln-{step.op}-{tokenize(image.array.name)}",
        chunks=(*again.chunks[:3], (result.channels,)),
        meta=np.empty((0, 0, 0, 0), result.dtype),
    )
    kept = tuple(slice(None) if axis in axes else 0 for axis in "zyxc")
    return Source(stretched[kept], replace(result, bounds=layout.bounds, axes=axes), is_lazy=True)
