"""The scan of blobs that bench/blobs.cpp makes, bit for bit. `cupy.asarray` takes it to a GPU."""

from typing import Iterator

import numpy
from numpy.typing import NDArray

SHAPE = (256, 512, 512)
THRESHOLD = 0.25

VOXELS_PER_BLOB = 16384
LEAST_RADIUS, RADII = 8, 8
STEPS, NOISE_STEPS = 4096, 128
NOISE_STARTS = 4099


def minstd_rand() -> Iterator[int]:
    """The numbers of C++'s generator of that name."""
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield state


def blobs(shape: tuple[int, int, int] = SHAPE) -> NDArray[numpy.float32]:
    """Soft, round blobs, some of which touch, with a little noise. The shape is z, y, x."""
    depth, height, width = shape
    random = minstd_rand()
    steps = numpy.empty(shape, numpy.int32)
    run = numpy.fromiter(random, numpy.int32, height * width + NOISE_STARTS) % NOISE_STEPS
    for plane in steps:
        plane[:] = run[next(random) % NOISE_STARTS:][:plane.size].reshape(plane.shape)

    profiles = {}
    for radius in range(LEAST_RADIUS, LEAST_RADIUS + RADII):
        squares = numpy.arange(-radius, radius + 1, dtype=numpy.int32) ** 2
        profiles[radius] = numpy.maximum(radius**2 - squares[:, None, None] - squares[:, None] - squares, 0) ** 2
    for _ in range(steps.size // VOXELS_PER_BLOB):
        x, y, z = next(random) % width, next(random) % height, next(random) % depth
        radius = LEAST_RADIUS + next(random) % RADII
        peak = STEPS // 2 + next(random) % (STEPS // 2)
        box = steps[tuple(slice(max(centre - radius, 0), centre + radius + 1) for centre in (z, y, x))]
        starts = (max(radius - centre, 0) for centre in (z, y, x))
        profile = profiles[radius][tuple(slice(start, start + length) for start, length in zip(starts, box.shape))]
        box += peak * profile // radius**4
    return numpy.divide(steps, STEPS, dtype=numpy.float32)


def blobs_mask(shape: tuple[int, int, int] = SHAPE) -> NDArray[numpy.uint8]:
    """1 where the blobs are above the threshold, and 0 elsewhere."""
    return (blobs(shape) > THRESHOLD).view(numpy.uint8)
