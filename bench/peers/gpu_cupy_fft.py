"""CuPy's convolution by FFT, with the volume and the kernel already on the GPU."""

import cupy
from cupyx.scipy import signal
from large_kernels import time_large_kernels

time_large_kernels("CuPy", cupy, signal, wait=cupy.cuda.Device().synchronize)
