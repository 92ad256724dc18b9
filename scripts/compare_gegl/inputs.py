"""The pictures that the cases run on."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]

INPUTS = ("opaque", "translucent", "grey", "16-bit")


def scene(width: int, height: int, seed: int) -> Pixels:
    """RGBA in 0..1: waves and grain, under a disc and a row of pure colours. Alpha runs from clear to solid."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / random.uniform(4, 9) + y / random.uniform(5, 15) + random.uniform(0, 6)) for _ in range(4)]
    pixels: Pixels = 0.5 + np.dstack(waves) * [0.4, 0.4, 0.4, 0.7] + random.uniform(-0.08, 0.08, (height, width, 4))
    pixels[np.hypot(x - width * 0.6, y - height * 0.55) < height / 5] = (*random.random(3), 1)
    for i, colour in enumerate([(0, 0, 0), (1, 1, 1), (0.4, 0.4, 0.4), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]):
        pixels[5:11, 3 + 5 * i:8 + 5 * i, :3] = colour
    return pixels.clip(0, 1)


def write_png(path: Path, pixels: Pixels, bits: int = 8) -> None:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, channels = pixels.shape
    header = struct.pack(">IIBBxxx", width, height, bits, {1: 0, 2: 4, 3: 2, 4: 6}[channels])
    samples = np.rint(pixels * (2**bits - 1)).astype(f">u{bits // 8}")
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b""))


def write_dng(path: Path, pixels: Pixels) -> None:
    """A Bayer mosaic of the pixels, from a camera that was held on its side."""
    def shorts(*values: int) -> tuple[int, int, bytes]:
        return 3, len(values), struct.pack(f"<{len(values)}H", *values)

    def tenths(kind: int, *values: int) -> tuple[int, int, bytes]:
        return kind, len(values), b"".join(struct.pack("<2i", value, 10) for value in values)

    height, width, _ = pixels.shape
    y, x = np.mgrid[:height, :width]
    body = np.rint(pixels[y, x, y % 2 + x % 2] * 30000).astype("<u2").tobytes()
    header_bytes = 8
    tags = {
        256: shorts(width),  # ImageWidth
        257: shorts(height),  # ImageLength
        258: shorts(16),  # BitsPerSample
        259: shorts(1),  # Compression
        262: shorts(32803),  # PhotometricInterpretation
        271: (2, 5, b"Acme\0"),  # Make
        273: shorts(header_bytes),  # StripOffsets
        274: shorts(6),  # Orientation
        277: shorts(1),  # SamplesPerPixel
        279: shorts(len(body)),  # StripByteCounts
        33421: shorts(2, 2),  # CFARepeatPatternDim
        33422: (1, 4, bytes([0, 1, 1, 2])),  # CFAPattern
        50706: (1, 4, bytes([1, 4, 0, 0])),  # DNGVersion
        50721: tenths(10, 7, -1, -1, -4, 12, 2, -1, 2, 6),  # ColorMatrix1
        50728: tenths(5, 6, 10, 7),  # AsShotNeutral
    }
    directory = struct.pack("<H", len(tags))
    for tag, (kind, count, value) in tags.items():
        field = value if len(value) <= 4 else struct.pack("<I", header_bytes + len(body))
        directory += struct.pack("<HHI4s", tag, kind, count, field)
        body += value + bytes(len(value) % 2)
    path.write_bytes(b"II*\0" + struct.pack("<I", header_bytes + len(body)) + body + directory + bytes(4))


def write_inputs(folder: Path) -> None:
    write_png(folder / "opaque.png", scene(61, 47, seed=1)[..., :3])
    write_png(folder / "translucent.png", scene(61, 47, seed=2))
    write_png(folder / "grey.png", scene(61, 47, seed=3)[..., :1])
    write_png(folder / "16-bit.png", scene(61, 47, seed=4), bits=16)
    # It is narrower and taller than the others, so each has a part that the other does not cover.
    write_png(folder / "aux.png", scene(43, 55, seed=5)[::-1])
    write_dng(folder / "photo.dng", scene(62, 48, seed=6))
