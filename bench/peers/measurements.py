"""The table of bench/measurements.cpp, for any library that has NumPy's and SciPy's functions."""

from typing import Any, Callable

from blobs import THRESHOLD, blobs
from timing import report, wanted

WORK = "measuring: measure"


def time_measurements(who: str, arrays: Any, ndimage: Any, wait: Callable[[], object]) -> None:
    """Times the calls that give kiln's columns, and the sum alone, which is the quickest of them."""
    if not wanted(WORK):
        return
    scan = arrays.asarray(blobs())
    # CuPy sums floats much faster than booleans.
    mask = (scan > THRESHOLD).astype(arrays.float32)
    labels, count = ndimage.label(mask)
    index = arrays.arange(1, count + 1)

    def table() -> None:
        ndimage.sum_labels(mask, labels, index)
        ndimage.center_of_mass(mask, labels, index)
        for find in (ndimage.sum_labels, ndimage.minimum, ndimage.maximum):
            find(scan, labels, index)
        if hasattr(ndimage, "find_objects"):
            ndimage.find_objects(labels)
        wait()

    report(WORK, f"{who}, the sum alone", lambda: (ndimage.sum_labels(scan, labels, index), wait()))
    report(WORK, who, table)
