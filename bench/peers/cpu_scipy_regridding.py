"""SciPy, which uses one core, on the scan of bench/regridding.cpp."""

import numpy
from regridding import time_regridding
from scipy import ndimage

time_regridding("SciPy", numpy, ndimage, wait=lambda: None)
