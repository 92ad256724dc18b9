"""The medians of medians.cpp, for any library with SciPy's interface."""

from types import ModuleType
from typing import Callable

from timing import ON_CPU, report

PHOTOGRAPH = (4000, 6000, 3)


def time_volume_medians(who: str, arrays: ModuleType, ndimage: ModuleType, wait: Callable[[], object]) -> None:
    volume = arrays.random.randint(0, 65536, (16 if ON_CPU else 256, 512, 512)).astype(arrays.uint16)
    result = arrays.empty_like(volume)
    for side in (3, 5):
        report(f"medians: {side}^3, u16", who,
               lambda: (ndimage.median_filter(volume, size=side, output=result, mode="nearest"), wait()))
