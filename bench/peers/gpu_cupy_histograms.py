"""CuPy, with the voxels already on the GPU, on the scans of bench/histograms.cpp.

It has no thresholds, so it counts, and scikit-image chooses from the counts.
"""

import cupy
from histograms import time_on_scans, window
from skimage import filters

wait = cupy.cuda.Device().synchronize


def above_otsu(scan: cupy.ndarray) -> cupy.ndarray:
    if scan.dtype.kind == "u":
        return scan > scan.dtype.type(filters.threshold_otsu(hist=cupy.bincount(scan.ravel()).get()))
    counts, edges = (array.get() for array in cupy.histogram(scan, 256))
    return scan > scan.dtype.type(filters.threshold_otsu(hist=(counts, (edges[:-1] + edges[1:]) / 2)))


time_on_scans("threshold otsu", "CuPy", cupy, lambda scan: (above_otsu(scan), wait()))
time_on_scans("window of percentiles", "CuPy", cupy, lambda scan: (window(cupy, scan), wait()))
