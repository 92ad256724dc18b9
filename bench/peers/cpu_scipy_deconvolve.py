"""Richardson-Lucy over SciPy's FFTs, with as many cores as kiln has."""

import os

import numpy
from deconvolution import time_deconvolution
from scipy import fft

with fft.set_workers(len(os.sched_getaffinity(0))):
    time_deconvolution("SciPy", numpy, fft, wait=lambda: None)
