"""CuPy, with the voxels already on the GPU, on the table of bench/measurements.cpp."""

import cupy
from cupyx.scipy import ndimage
from measurements import time_measurements

time_measurements("CuPy", cupy, ndimage, cupy.cuda.Device().synchronize)
