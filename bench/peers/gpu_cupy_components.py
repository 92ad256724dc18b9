"""CuPy, with the masks already on the GPU, on those of bench/components.cpp."""

import cupy
from components import time_components
from cupyx.scipy import ndimage

time_components("CuPy", cupy, ndimage, cupy.cuda.Device().synchronize)
