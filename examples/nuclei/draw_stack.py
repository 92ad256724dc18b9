#!/usr/bin/env python3
"""Writes a made-up fluorescence stack of touching nuclei as stack.nrrd, and the microscope's blur as psf.nrrd."""

import math
import random
import struct
import sys
from collections.abc import Iterator, Sequence
from itertools import product
from operator import mul
from pathlib import Path

Point = tuple[float, ...]
Nucleus = tuple[Point, float]  # a centre and a radius

NUCLEI = 60
WIDTH, HEIGHT, DEPTH = SIZE = (192, 128, 22)
# Lengths are in micrometres.
SPACING = (0.4, 0.4, 1.0)
BLUR = (0.8, 0.8, 1.6)


def scatter() -> list[Nucleus]:
    """Nuclei in a thick layer. Most grow against an earlier one, and none comes near the edge of the stack."""
    extent = list(map(mul, SIZE, SPACING))
    nuclei: list[Nucleus] = []
    while len(nuclei) < NUCLEI:
        radius = random.uniform(2.8, 3.6)
        centre = tuple(random.uniform(0, length) for length in extent)
        if nuclei and random.random() < 0.8:
            beside, its_radius = random.choice(nuclei)
            heading = [random.gauss(0, spread) for spread in (1, 1, 0.3)]
            reach = (radius + its_radius) / math.hypot(*heading)
            centre = tuple(start + reach * step for start, step in zip(beside, heading))
        is_inside = all(radius + 2 * blur < c < end - radius - 2 * blur for c, end, blur in zip(centre, extent, BLUR))
        if is_inside and all(math.dist(centre, other) > 0.97 * (radius + size) for other, size in nuclei):
            nuclei.append((centre, radius))
    return nuclei


def draw(nuclei: list[Nucleus]) -> list[float]:
    """The photons that each voxel gives off, with x changing fastest. The nuclei differ in brightness."""
    light = [0.0] * math.prod(SIZE)
    for centre, radius in nuclei:
        brightness = random.uniform(120, 160)
        spans = (range(int((c - radius) / s), int((c + radius) / s) + 1) for c, s in zip(centre, SPACING))
        for x, y, z in product(*spans):
            if math.dist(list(map(mul, (x, y, z), SPACING)), centre) <= radius:
                light[(z * HEIGHT + y) * WIDTH + x] = brightness
    return light


def gaussian(std_dev: float) -> list[float]:
    reach = round(3 * std_dev)
    weights = [math.exp(-0.5 * (i / std_dev) ** 2) for i in range(-reach, reach + 1)]
    return [weight / sum(weights) for weight in weights]


def blur_along(axis: int, weights: list[float], light: list[float]) -> None:
    stride, span = math.prod(SIZE[:axis]), math.prod(SIZE[: axis + 1])
    margin = [0.0] * (len(weights) // 2)
    for block, offset in product(range(0, len(light), span), range(stride)):
        places = slice(block + offset, block + span, stride)
        line = margin + light[places] + margin
        if any(line):
            light[places] = [sum(map(mul, weights, line[i : i + len(weights)])) for i in range(SIZE[axis])]


def photograph(light: list[float]) -> Iterator[int]:
    """Adds a haze that drifts across the field, and the noise of counting photons."""
    haze = [150 + 110 * math.sin(x / 70 - 1.2) * math.cos(y / 110) for y in range(HEIGHT) for x in range(WIDTH)]
    for own, stray in zip(light, haze * DEPTH):
        yield max(round(random.gauss(own + stray, math.sqrt(own + stray))), 0)


def write_nrrd(path: Path, size: Sequence[int], sample_type: str, samples: Sequence[float]) -> None:
    header = (
        f"NRRD0004\ntype: {sample_type}\ndimension: 3\nsizes: {' '.join(map(str, size))}\n"
        f"spacings: {' '.join(map(str, SPACING))}\n"
        'units: "um" "um" "um"\nendian: little\nencoding: raw\n\n'
    )
    code = {"ushort": "H", "float": "f"}[sample_type]
    path.write_bytes(header.encode() + struct.pack(f"<{len(samples)}{code}", *samples))


def main(folder: Path) -> None:
    random.seed(1)
    nuclei = scatter()
    light = draw(nuclei)
    along_x, along_y, along_z = profiles = [gaussian(blur / step) for blur, step in zip(BLUR, SPACING)]
    for axis, weights in enumerate(profiles):
        blur_along(axis, weights, light)
    write_nrrd(folder / "stack.nrrd", SIZE, "ushort", list(photograph(light)))
    psf = [z * y * x for z in along_z for y in along_y for x in along_x]
    write_nrrd(folder / "psf.nrrd", [len(weights) for weights in profiles], "float", psf)
    volume = sum(4 / 3 * math.pi * radius**3 for _, radius in nuclei) / NUCLEI
    print(f"Drew {NUCLEI} nuclei, with a mean volume of {volume:.0f} cubic micrometres.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
