"""SciPy, which uses one core, on the volumes of bench/medians.cpp."""

import numpy
from medians import time_volume_medians
from scipy import ndimage

time_volume_medians("SciPy", numpy, ndimage, wait=lambda: None)
