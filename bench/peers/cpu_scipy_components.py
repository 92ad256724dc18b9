"""SciPy, which uses one core, on the masks of bench/components.cpp."""

import numpy
from components import time_components
from scipy import ndimage

time_components("SciPy", numpy, ndimage, wait=lambda: None)
