"""The convolutions of volumes.cpp, for any library with SciPy's interface."""

from types import ModuleType
from typing import Callable

from timing import VOLUME_SIDE, report


def time_convolutions(who: str, arrays: ModuleType, ndimage: ModuleType, wait: Callable[[], object]) -> None:
    volume = arrays.random.default_rng(1).random((VOLUME_SIDE,) * 3, dtype=arrays.float32)
    result = arrays.empty_like(volume)
    for side in (3, 5, 7):
        weights = (2 + arrays.sin(arrays.arange(side**3) ** 2)) / (2 * side**3)
        kernel = weights.astype(arrays.float32).reshape((side,) * 3)
        report(f"convolve3d {side}^3", who,
               lambda: (ndimage.convolve(volume, kernel, output=result, mode="nearest"), wait()))
