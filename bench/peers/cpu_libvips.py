"""libvips on all cores, from memory into an array that it has used before. Debian has no pyvips."""

import ctypes

import numpy as np
from timing import PICTURE_SIDE, report

FLOAT_SAMPLES, FLOAT_PRECISION = 6, 1
vips = ctypes.CDLL("libvips.so.42")
vips.vips_init(b"bench")
vips.vips_cache_set_max(0)
vips.vips_image_new_from_memory.restype = ctypes.c_void_p
picture = np.random.default_rng(1).random((PICTURE_SIDE, PICTURE_SIDE, 4), dtype=np.float32)
result = np.empty_like(picture)


def image_over(address: int) -> ctypes.c_void_p:
    return ctypes.c_void_p(vips.vips_image_new_from_memory(
        ctypes.c_void_p(address), ctypes.c_size_t(picture.nbytes), PICTURE_SIDE, PICTURE_SIDE, 4, FLOAT_SAMPLES))


def blur(sigma: int) -> None:
    blurred = ctypes.c_void_p()
    # This least amplitude is that of a radius of 3 sigma.
    if (vips.vips_gaussblur(image_over(picture.ctypes.data), ctypes.byref(blurred), ctypes.c_double(sigma),
                            b"min_ampl", ctypes.c_double(0.011), b"precision", FLOAT_PRECISION, None)
            or vips.vips_image_write(blurred, image_over(result.ctypes.data))):
        raise SystemExit("libvips failed")
    vips.g_object_unref(blurred)


for sigma in (2, 8):  # its time grows with sigma, and is half a minute at 32
    report(f"blur, sigma {sigma}", "libvips", lambda: blur(sigma))
