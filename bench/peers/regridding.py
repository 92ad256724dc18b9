"""The resampling of regridding.cpp, for any library with SciPy's interface."""

from functools import cache
from types import ModuleType
from typing import Any, Callable

import numpy
from blobs import blobs
from timing import report, wanted

TURN = numpy.array(
    [[0.96, -0.2688, 0.0784, 69.0176], [0.28, 0.9216, -0.2688, -17.2032], [0, 0.28, 0.96, -66.56], [0, 0, 0, 1]])


def time_regridding(who: str, arrays: ModuleType, ndimage: ModuleType, wait: Callable[[], object]) -> None:
    @cache
    def scan_and_result() -> tuple[Any, Any]:
        scan = arrays.asarray(blobs())
        return scan, arrays.empty_like(scan)

    def time(name: str, to_source: Any, order: int) -> None:
        work = f"measuring: resample, {name}"
        if not wanted(work):
            return
        (scan, result), matrix = scan_and_result(), arrays.asarray(to_source)
        report(work, who, lambda: (ndimage.affine_transform(scan, matrix, output=result, order=order), wait()))

    zyx = [2, 1, 0, 3]
    for sampler, order in ("nearest", 0), ("linear", 1), ("cubic", 3):
        time(f"oblique, {sampler}", numpy.linalg.inv(TURN)[numpy.ix_(zyx, zyx)], order)
    # Given only the diagonal, both libraries take a quicker way.
    time("along z, linear", [1 / 2.5, 1, 1], 1)
