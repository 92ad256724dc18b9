"""SciPy, which uses one core."""

import numpy
from convolve3d import time_convolutions
from scipy import ndimage

time_convolutions("SciPy", numpy, ndimage, wait=lambda: None)
