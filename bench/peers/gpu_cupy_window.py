"""CuPy, with the image already on the GPU, on the windows of bench/shapes.cpp."""

from functools import partial

import cupy
from timing import report


def window(image: cupy.ndarray) -> None:
    low, high = image.min(), image.max()
    _ = (image - low) / (high - low)
    cupy.cuda.Device().synchronize()


for work, shape in (("shapes: window", (4096, 4096)), ("shapes: window of a volume", (256, 512, 512))):
    report(work, "CuPy", partial(window, cupy.random.uniform(0.1, 1, shape, dtype=cupy.float32)))
