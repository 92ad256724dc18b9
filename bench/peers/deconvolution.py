"""The Richardson-Lucy iteration of deconvolution.cpp, as a loop over the real FFTs of NumPy-like arrays."""

from types import ModuleType
from typing import Any, Callable

import numpy
from blobs import blobs
from timing import report, wanted

WORK = "measuring: deconvolve, 10 iterations of 31^3"
ITERATIONS, REACH = 10, 15


def leaning_beam() -> Any:
    z, y, x = numpy.mgrid[(slice(-REACH, REACH + 1),) * 3]
    variance = 2 + z * z / 8
    return (numpy.exp(-((x - z * z / 100) ** 2 + y * y) / (2 * variance)) / variance).astype(numpy.float32)


def richardson_lucy(arrays: ModuleType, fft: ModuleType, scan: Any, psf: Any) -> Any:
    """The edges are mirrored. The PSF is transformed once, and one padded array serves all transforms."""
    shape = tuple(fft.next_fast_len(side + 2 * REACH, real=True) for side in scan.shape)
    padded = arrays.zeros(shape, arrays.float32)
    padded[tuple(slice(side) for side in psf.shape)] = psf / psf.sum()
    spectrum = fft.rfftn(arrays.roll(padded, (-REACH,) * 3, (0, 1, 2)))
    conjugate = spectrum.conj()
    inner = tuple(slice(REACH, REACH + side) for side in scan.shape)

    def filtered(by: Any) -> Any:
        """Mirrors the inner part of the padded array into its margins, and filters it."""
        for axis, side in enumerate(scan.shape):
            lines, end = padded.swapaxes(0, axis), REACH + side
            lines[:REACH] = lines[REACH:2 * REACH][::-1]
            lines[end:end + REACH] = lines[end - REACH:end][::-1]
        transformed = fft.rfftn(padded)
        transformed *= by
        return fft.irfftn(transformed, shape, norm="forward", overwrite_x=True)[inner]

    # The inverse transforms leave out their division, which would be a pass of its own.
    spectrum /= padded.size
    conjugate /= padded.size
    estimate = scan.copy()
    for _ in range(ITERATIONS):
        padded[inner] = estimate
        arrays.divide(scan, filtered(spectrum), out=padded[inner])
        estimate *= filtered(conjugate)
    return estimate


def time_deconvolution(who: str, arrays: ModuleType, fft: ModuleType, wait: Callable[[], object]) -> None:
    if wanted(WORK):
        scan, psf = arrays.asarray(blobs()), arrays.asarray(leaning_beam())
        report(WORK, who, lambda: (richardson_lucy(arrays, fft, scan, psf), wait()))
