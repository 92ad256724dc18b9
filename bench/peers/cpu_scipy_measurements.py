"""SciPy, which uses one core, on the table of bench/measurements.cpp."""

import numpy
from measurements import time_measurements
from scipy import ndimage

time_measurements("SciPy", numpy, ndimage, wait=lambda: None)
