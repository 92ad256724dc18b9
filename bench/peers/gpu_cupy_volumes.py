"""CuPy, with the volume already on the GPU."""

import cupy
from convolve3d import time_convolutions
from cupyx.scipy import ndimage

time_convolutions("CuPy", cupy, ndimage, wait=cupy.cuda.Device().synchronize)
