"""A graph from one Zarr array to another, as tasks that each write whole chunks. It works with Zarr 2 and 3."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import itertools
import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import fsspec
import numpy as np
import zarr
from numpy.typing import DTypeLike

from . import _dask
from ._core import Error
from ._engine import Engine
from ._layout import Array, Layout, layout_of_array, returned_layout
from ._steps import Source, Step, input_of, as_rows, source_step, with_input

# A task of this many pixels takes long beside Dask's own cost for it, and its halo is small beside it.
BLOCK_PIXELS = 2**24
# The attribute in which an output says which job writes it.
JOB_ATTRIBUTE = "kiln"

_IS_ZARR_2 = zarr.__version__.startswith("2.")
# A chunk of zeros is stored too, or resuming would take it for one that is missing.
_WRITING: dict[str, Any] = {"write_empty_chunks": True} if _IS_ZARR_2 else {"config": {"write_empty_chunks": True}}


def located(name: str) -> str:
    """Workers have other working folders."""
    return name if "://" in name else os.path.realpath(name)


def open_input(name: str) -> Any:
    try:
        opened = zarr.open(located(name), mode="r")
    except (ValueError, FileNotFoundError) as error:
        raise Error(f"{name}: there is no Zarr array here") from error
    if not isinstance(opened, zarr.Array):
        arrays = ", ".join(f"{name.rstrip('/')}/{key}" for key in itertools.islice(sorted(opened.array_keys()), 4))
        raise Error(f"{name} is a group; name one of its arrays" + (arrays and f": {arrays}"))
    return opened


def _input_layout(array: Any, loader: Step, axes: str | None) -> Layout:
    """What the graph's loader says of its file goes for the array that replaces it."""
    settings = loader.settings if loader.op == "load" else {}
    if unmet := sorted(settings.keys() & {"channel", "time", "level", "page"}):
        raise Error(f"the graph's loader sets {unmet[0]}, which a Zarr array lacks; pick that part with kiln.from_dask")
    data = settings["data"] == "true" if "data" in settings else None
    spacing = [float(size) for size in settings["spacing"].split()] if "spacing" in settings else None
    return layout_of_array(array, axes or settings.get("axes"), data, spacing)


def _chunks_per_block(layout: Layout, chunk: Sequence[int], read: Sequence[int], least_blocks: int) -> list[int]:
    """Doubles the shortest side while a block stays small, in input and output, and there are enough of them."""
    counts = [-(-side // size) for side, size in zip(layout.expand(layout.shape, 1)[:3], chunk, strict=True)]
    factors = [1, 1, 1]
    while axes := [axis for axis in range(3) if factors[axis] < counts[axis]]:
        larger = factors.copy()
        larger[min(axes, key=lambda axis: factors[axis] * chunk[axis])] *= 2
        blocks = math.prod(-(-count // factor) for count, factor in zip(counts, larger, strict=True))
        if math.prod(larger) * max(math.prod(chunk), math.prod(read)) > BLOCK_PIXELS or blocks < least_blocks:
            break
        factors = larger
    return factors


def _write_block(output: Any, block: Array, block_info: Any) -> Array:
    output[tuple(slice(*span) for span in block_info[0]["array-location"])] = block
    return np.ones((1,) * block.ndim, bool)


@dataclass
class Job:
    input: Any
    input_layout: Layout
    graph: Step
    layout: Layout
    # Of the output, along z, y and x.
    chunk: list[int]
    # Equal for jobs that write the same pixels, as long as their inputs stay as they are.
    fingerprint: str

    @staticmethod
    def plan(graph: Step, input: str, axes: str | None, dtype: DTypeLike | None, chunk: Sequence[int] | None) -> Job:
        array = open_input(input)
        input_layout = _input_layout(array, input_of([graph]), axes)
        whole = _dask.lazy_source(da.from_array(array, chunks=-1, name=False), input_layout)
        [step] = with_input([graph], source_step(whole))
        step = _dask.without_whole_image_ops(step, None)
        layout = returned_layout(_dask.outline(step, None).layout(), dtype, None)

        if chunk is None:
            chunk = _dask.usual_chunk(step, layout, input_layout.expand(array.chunks, 1), None)
        elif len(chunk) in (1, len(layout.axes.rstrip("c"))):
            chunk = [chunk[0]] * 3 if len(chunk) == 1 else [1, *chunk][-3:]
        else:
            raise Error(f"--chunks has {len(chunk)} sides, but the result's axes are {layout.axes.rstrip('c')}")
        sides = layout.expand(layout.shape, 1)
        chunk = [min(size, side) for size, side in zip(chunk, sides, strict=False)]

        wiring = as_rows(with_input([graph], Step("input", {}))[0])
        fingerprint = hashlib.sha256(ascii((wiring, located(input), input_layout, layout, chunk)).encode()).hexdigest()
        return Job(array, input_layout, graph, layout, chunk, fingerprint)

    def open_output(self, name: str, *, resume: bool, overwrite: bool) -> Any:
        """Replaces nothing but a Zarr array, and that only if told to."""
        files, path = fsspec.core.url_to_fs(located(name))
        if files.exists(path) and (files.isfile(path) or files.ls(path)):
            try:
                output = zarr.open_array(located(name), mode="r+", **_WRITING)
            except (ValueError, OSError) as error:
                raise Error(f"{name} exists and is no Zarr array; name another output") from error
            is_ours = output.attrs.get(JOB_ATTRIBUTE) == self.fingerprint
            if resume and is_ours:
                return output
            if not overwrite:
                remedy = "--resume computes the chunks that it lacks, and" if is_ours else "it is not of this job, but"
                raise Error(f"{name} exists: {remedy} --overwrite replaces it")
        chunks = self.layout.pick([*self.chunk, self.layout.channels])
        like_input = (
            {"compressor": self.input.compressor} if _IS_ZARR_2 else {"zarr_format": self.input.metadata.zarr_format}
        )
        options = like_input | _WRITING
        output = zarr.open_array(
            located(name), mode="w", shape=self.layout.shape, chunks=chunks, dtype=self.layout.dtype, **options
        )
        output.attrs[JOB_ATTRIBUTE] = self.fingerprint
        return output

    def tasks(self, output: Any, name: str, engine: Engine, threads: int) -> tuple[Any, list[Any], int]:
        """Dask's graph and the keys of the blocks that the output lacks, and how many blocks there are in all."""
        read = self.input_layout.expand(self.input.chunks, 1)[:3]
        factors = _chunks_per_block(self.layout, self.chunk, read, least_blocks=4 * threads)

        def block_of(layout: Layout, chunk: Sequence[int]) -> tuple[int, ...]:
            return layout.pick([*(size * factor for size, factor in zip(chunk, factors, strict=True)), -1])

        lazy = da.from_array(self.input, block_of(self.input_layout, read), name=False)
        [step] = with_input([self.graph], source_step(Source(lazy, self.input_layout, is_lazy=True)))
        step = _dask.without_whole_image_ops(step, engine)
        result = _dask.lazy_array(step, self.layout, block_of(self.layout, self.chunk), engine)
        written = result.map_blocks(
            functools.partial(_write_block, output),
            name=f"write-{result.name}",
            chunks=(1,) * result.ndim,
            meta=np.empty((0,) * result.ndim, bool),
        )

        missing = np.argwhere(~_stored_chunks(output, name)) // self.layout.pick([*factors, 1])
        keys = [(written.name, *index) for index in np.unique(missing, axis=0).tolist()]
        return da.optimize(written.dask, keys) if keys else {}, keys, written.npartitions


def _stored_chunks(output: Any, name: str) -> Array:
    """A chunk gets its name only once it is whole, so those that are listed need not be made again."""
    stored = np.zeros([-(-side // size) for side, size in zip(output.shape, output.chunks, strict=True)], bool)
    files, path = fsspec.core.url_to_fs(located(name))
    files.invalidate_cache()
    for file in files.find(path):
        if found := re.fullmatch(r"(?:c[./])?(\d+(?:[./]\d+)*)", file[len(path) :].lstrip("/")):
            stored[tuple(map(int, re.split("[./]", found[1])))] = True
    return stored


def remove_leftovers(name: str) -> None:
    """Of writes that a dying worker did not finish."""
    files, path = fsspec.core.url_to_fs(located(name))
    for file in files.find(path):
        if file.endswith(".partial"):
            with contextlib.suppress(FileNotFoundError):
                files.rm(file)
