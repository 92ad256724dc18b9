"""CuPy's Gaussian derivatives. It has no filter for tubes, so that is its blur and one kernel for all the rest."""

from typing import Any

import cupy
from cupyx.scipy import ndimage
from derivatives import RIDGE_SIGMAS, RIDGES, time_derivatives, time_on_blobs

keep_stronger_tube = cupy.ElementwiseKernel(
    "raw float32 blurred, int32 width, int32 height, int32 depth, float32 variance", "float32 strongest", """
    const int x = i % width, y = i / width % height, z = i / width / height;
    const auto at = [&](int dx, int dy, int dz) {
      const int slice = min(max(z + dz, 0), depth - 1), row = min(max(y + dy, 0), height - 1);
      return blurred[(slice * height + row) * width + min(max(x + dx, 0), width - 1)];
    };
    float xx = 2 * at(0, 0, 0) - at(1, 0, 0) - at(-1, 0, 0), yy = 2 * at(0, 0, 0) - at(0, 1, 0) - at(0, -1, 0);
    float zz = 2 * at(0, 0, 0) - at(0, 0, 1) - at(0, 0, -1);
    const float xy = (at(1, -1, 0) + at(-1, 1, 0) - at(1, 1, 0) - at(-1, -1, 0)) / 4;
    const float xz = (at(1, 0, -1) + at(-1, 0, 1) - at(1, 0, 1) - at(-1, 0, -1)) / 4;
    const float yz = (at(0, 1, -1) + at(0, -1, 1) - at(0, 1, 1) - at(0, -1, -1)) / 4;
    const float mean = (xx + yy + zz) / 3;
    xx -= mean, yy -= mean, zz -= mean;
    const float spread = sqrtf((xx * xx + yy * yy + zz * zz + 2 * (xy * xy + xz * xz + yz * yz)) / 6);
    const float determinant = xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
    const float angle = acosf(fminf(fmaxf(determinant / (2 * spread * spread * spread), -1), 1)) / 3;
    const float first = mean + 2 * spread * cosf(angle), second = mean + 2 * spread * cosf(angle - 2.0943951f);
    strongest = fmaxf(strongest, variance * sqrtf(fmaxf(first, 0) * fmaxf(second, 0)));
    """)


def ridges(scan: Any) -> Any:
    strongest = cupy.zeros_like(scan)
    for sigma in RIDGE_SIGMAS:
        keep_stronger_tube(ndimage.gaussian_filter(scan, sigma, mode="nearest"), *scan.shape[::-1], sigma**2, strongest)
    return strongest


wait = cupy.cuda.Device().synchronize
time_derivatives("CuPy", cupy, ndimage, wait)
time_on_blobs(RIDGES, "CuPy", cupy, lambda scan: (ridges(scan), wait()))
