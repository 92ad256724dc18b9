"""The Gaussian derivatives of derivatives.cpp, for any library with SciPy's interface."""

from types import ModuleType
from typing import Any, Callable

from blobs import blobs
from timing import report, wanted

RIDGES, RIDGE_SIGMAS = "measuring: ridges, sigmas 1 2 3", (1, 2, 3)


def time_on_blobs(work: str, who: str, arrays: ModuleType, run: Callable[[Any], object]) -> None:
    if wanted(work):
        scan = arrays.asarray(blobs())
        report(work, who, lambda: run(scan))


def time_derivatives(who: str, arrays: ModuleType, ndimage: ModuleType, wait: Callable[[], object]) -> None:
    functions = {"gradient-magnitude": ndimage.gaussian_gradient_magnitude, "laplacian": ndimage.gaussian_laplace}
    for op, function in functions.items():
        work = f"measuring: {op}, sigma 2"
        time_on_blobs(work, who, arrays, lambda scan: (function(scan, 2, mode="nearest"), wait()))
