"""The work of components.cpp, for any library with SciPy's interface."""

from types import ModuleType
from typing import Callable

import numpy
from blobs import SHAPE, blobs_mask
from numpy.typing import NDArray
from timing import report, wanted

SPECKLES_IN_256 = 80
BLOBS, CORNERS = "measuring: label, blobs", "measuring: label, blobs, 26 neighbours"
NOISE, HOLES = "measuring: label, noise", "measuring: fill-holes, blobs"


def speckles() -> NDArray[numpy.uint8]:
    hashes = numpy.arange(numpy.prod(SHAPE), dtype=numpy.uint32) * numpy.uint32(0x9E3779B1)
    for shift, factor in ((15, 0x85EBCA77), (13, 0xC2B2AE3D)):
        hashes ^= hashes >> numpy.uint32(shift)
        hashes *= numpy.uint32(factor)
    return (hashes >> 24 < SPECKLES_IN_256).astype(numpy.uint8).reshape(SHAPE)


def time_components(who: str, arrays: ModuleType, ndimage: ModuleType, wait: Callable[[], object]) -> None:
    if not any(map(wanted, (BLOBS, CORNERS, NOISE, HOLES))):
        return
    mask, labels = arrays.asarray(blobs_mask()), arrays.empty(SHAPE, arrays.int32)
    report(BLOBS, who, lambda: (ndimage.label(mask, output=labels), wait()))
    report(CORNERS, who, lambda: (ndimage.label(mask, numpy.ones((3, 3, 3)), output=labels), wait()))
    if wanted(NOISE):
        noise = arrays.asarray(speckles())
        report(NOISE, who, lambda: (ndimage.label(noise, output=labels), wait()))
    report(HOLES, who, lambda: (ndimage.binary_fill_holes(mask), wait()))
