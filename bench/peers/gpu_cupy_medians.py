"""CuPy, with the pixels already on the GPU, on the medians of bench/medians.cpp."""

import cupy
from cupyx.scipy import ndimage
from medians import PHOTOGRAPH, time_volume_medians
from timing import report

wait = cupy.cuda.Device().synchronize
time_volume_medians("CuPy", cupy, ndimage, wait)

photograph = cupy.random.randint(0, 256, PHOTOGRAPH).astype(cupy.uint8)
result = cupy.empty_like(photograph)
for shape, radius in (("circle", 1), ("circle", 2), ("square", 2)):
    y, x, _ = cupy.mgrid[-radius:radius + 1, -radius:radius + 1, 0:1]
    footprint = (x * x + y * y <= radius * radius + radius) | (shape == "square")
    report(f"medians: photograph, {shape} of radius {radius}", "CuPy",
           lambda: (ndimage.median_filter(photograph, footprint=footprint, output=result, mode="nearest"), wait()))
