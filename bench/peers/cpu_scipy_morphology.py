"""SciPy, which uses one core, on the volumes of bench/morphology.cpp."""

import numpy
from morphology import time_morphology
from scipy import ndimage

time_morphology("SciPy", numpy, ndimage, ndimage.distance_transform_edt, wait=lambda: None)
