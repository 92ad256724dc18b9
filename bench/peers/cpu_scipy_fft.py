"""SciPy's convolution by FFT, with as many cores as kiln has."""

import os

import numpy
from large_kernels import time_large_kernels
from scipy import fft, signal

with fft.set_workers(len(os.sched_getaffinity(0))):
    time_large_kernels("SciPy", numpy, signal, wait=lambda: None)
