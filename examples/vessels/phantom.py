#!/usr/bin/env python3
"""Writes a made-up CT scan as NRRD: a tree of faint vessels in a noisy body whose density drifts."""

import math
import random
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

Point = tuple[float, ...]

WIDTH, HEIGHT, DEPTH = 256, 256, 41
SPACING = (0.5, 0.5, 1.25)  # mm


def branch(start: Point, heading: float, climb: float, radius: float) -> Iterator[tuple[Point, float]]:
    """The centres and radii, in mm, of balls that make up a vessel and all that forks from it."""
    x, y, z = start
    for _ in range(int(30 * radius + 14)):
        heading += random.gauss(0, 0.04)
        x, y, z = x + 0.35 * math.cos(heading), y + 0.35 * math.sin(heading), z + 0.35 * climb
        yield (x, y, z), radius
    if radius > 0.7:
        for side in (-1, 1):
            turn = side * random.uniform(0.35, 0.75)
            yield from branch((x, y, z), heading + turn, random.gauss(0, 0.3), radius * 0.8)


def vessel_voxels() -> set[tuple[int, int, int]]:
    inside = set()
    for centre, radius in branch((64, 127, 25), -math.pi / 2, 0, 2):
        xs, ys, zs = (range(int((c - radius) / s), int((c + radius) / s) + 2) for c, s in zip(centre, SPACING))
        for voxel in ((x, y, z) for x in xs for y in ys for z in zs):
            if math.dist([i * s for i, s in zip(voxel, SPACING)], centre) <= radius:
                inside.add(voxel)
    return inside


def main(path: Path) -> None:
    random.seed(4)
    vessels = vessel_voxels()
    with path.open("wb") as file:
        file.write(
            f"NRRD0004\ntype: short\ndimension: 3\nsizes: {WIDTH} {HEIGHT} {DEPTH}\n"
            f"spacings: {' '.join(map(str, SPACING))}\n"
            'units: "mm" "mm" "mm"\nendian: little\nencoding: raw\n\n'.encode()
        )
        for z in range(DEPTH):
            for y in range(HEIGHT):
                body = (60 + 150 * math.sin(x / 60) * math.cos(y / 75) + random.gauss(0, 60) for x in range(WIDTH))
                row = (round(value) + 150 * ((x, y, z) in vessels) for x, value in enumerate(body))
                file.write(struct.pack(f"<{WIDTH}h", *row))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("phantom.nrrd"))
