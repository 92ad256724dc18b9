"""The work of morphology.cpp, for any library with SciPy's interface."""

from functools import cache
from types import ModuleType
from typing import Any, Callable

import numpy
from blobs import SHAPE, THRESHOLD, blobs, blobs_mask
from timing import report, wanted


def mask_with_one_zero() -> Any:
    mask = numpy.ones(SHAPE, numpy.uint8)
    mask[0, 0, 0] = 0
    return mask


def time_morphology(who: str, arrays: ModuleType, ndimage: ModuleType, distance: Callable[[Any], object],
                    wait: Callable[[], object]) -> None:
    def time(name: str, make_input: Callable[[], Any], run: Callable[[Any], object]) -> None:
        if wanted(f"measuring: {name}"):
            volume = arrays.asarray(make_input())
            report(f"measuring: {name}", who, lambda: (run(volume), wait()))

    scan = cache(blobs)
    time("distance, blobs", blobs_mask, distance)
    time("distance, one zero", mask_with_one_zero, distance)
    time("local-maxima, 9^3", scan,
         lambda volume: (volume == ndimage.maximum_filter(volume, 9, mode="nearest")) & (volume > THRESHOLD))
    for op, side, function in (("open", 5, ndimage.grey_opening), ("close", 5, ndimage.grey_closing),
                               ("top-hat", 25, ndimage.white_tophat), ("top-hat", 51, ndimage.white_tophat)):
        time(f"{op}, {side}^3", scan, lambda volume: function(volume, size=side, mode="nearest"))
