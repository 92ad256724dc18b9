"""CuPy, with the voxels already on the GPU, on the scan of bench/regridding.cpp."""

import cupy
from cupyx.scipy import ndimage
from regridding import time_regridding

time_regridding("CuPy", cupy, ndimage, cupy.cuda.Device().synchronize)
