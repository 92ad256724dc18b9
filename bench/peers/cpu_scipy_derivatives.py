"""SciPy's Gaussian derivatives, and scikit-image's filter for tubes."""

import numpy
from derivatives import RIDGE_SIGMAS, RIDGES, time_derivatives, time_on_blobs
from scipy import ndimage
from skimage import filters

time_derivatives("SciPy", numpy, ndimage, wait=lambda: None)
time_on_blobs(RIDGES, "scikit-image", numpy,
              lambda scan: filters.sato(scan, RIDGE_SIGMAS, black_ridges=False, mode="nearest"))
