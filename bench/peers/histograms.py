"""The work of histograms.cpp, for any library with NumPy's interface."""

from functools import cache, partial
from types import ModuleType
from typing import Any, Callable

import numpy
from blobs import blobs
from timing import report, wanted

COUNTS_PER_UNIT = 4096


@cache
def scan(arrays: ModuleType, sample_type: str) -> Any:
    if sample_type == "f32":
        return arrays.asarray(blobs())
    return (scan(arrays, "f32") * COUNTS_PER_UNIT).astype(numpy.uint16)


def time_on_scans(name: str, who: str, arrays: ModuleType, run: Callable[[Any], object]) -> None:
    """`run` must wait for its result."""
    for sample_type in ("u16", "f32"):
        work = f"measuring: {name}, {sample_type}"
        if wanted(work):
            report(work, who, partial(run, scan(arrays, sample_type)))


def window(arrays: ModuleType, image: Any) -> Any:
    low, high = arrays.percentile(image, [1, 99]).astype(numpy.float32)
    return ((image.astype(numpy.float32, copy=False) - low) / (high - low)).clip(0, 1)
