"""CuPy, with the image already on the GPU, on the window of bench/shapes.cpp."""

import cupy
from timing import report

image = cupy.random.uniform(0.1, 1, (4096, 4096), dtype=cupy.float32)


def window() -> None:
    low, high = image.min(), image.max()
    _ = (image - low) / (high - low)
    cupy.cuda.Device().synchronize()


report("shapes: window", "CuPy", window)
