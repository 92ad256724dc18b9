"""The convolutions of large_kernels.cpp, for any library with SciPy's interface. Its edges are zeros."""

from types import ModuleType
from typing import Callable

from timing import report, wanted


def time_large_kernels(who: str, arrays: ModuleType, signal: ModuleType, wait: Callable[[], object]) -> None:
    for side in (15, 31, 63):
        work = f"large kernel {side}^3"
        if not wanted(work):
            continue
        volume = arrays.random.default_rng(1).random((256, 512, 512), dtype=arrays.float32)
        weights = (2 + arrays.sin(arrays.arange(side**3) ** 2)) / (2 * side**3)
        kernel = weights.astype(arrays.float32).reshape((side,) * 3)
        report(work, who, lambda: (signal.fftconvolve(volume, kernel, mode="same"), wait()))
