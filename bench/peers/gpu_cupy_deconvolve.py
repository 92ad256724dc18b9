"""Richardson-Lucy over CuPy's FFTs, with the scan and the PSF already on the GPU."""

import cupy
from cupyx.scipy import fft
from deconvolution import time_deconvolution

time_deconvolution("CuPy", cupy, fft, wait=cupy.cuda.Device().synchronize)
