"""scikit-image and NumPy, which use one core, on the scans of bench/histograms.cpp."""

import numpy
from histograms import time_on_scans, window
from skimage import exposure, filters

# kiln's default limit is 3 times the mean of 256 bins.
CLIP_LIMIT = 3 / 256

time_on_scans("threshold otsu", "scikit-image", numpy, lambda scan: scan > filters.threshold_otsu(scan))
time_on_scans("threshold li", "scikit-image", numpy, lambda scan: scan > filters.threshold_li(scan))
time_on_scans("threshold triangle", "scikit-image", numpy, lambda scan: scan > filters.threshold_triangle(scan))
time_on_scans("window of percentiles", "NumPy", numpy, lambda scan: window(numpy, scan))
# It takes floats only up to 1.
time_on_scans("clahe", "scikit-image", numpy,
              lambda scan: exposure.equalize_adapthist(scan if scan.dtype.kind == "u" else scan / scan.max(),
                                                       clip_limit=CLIP_LIMIT))
