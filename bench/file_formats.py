"""Whole commands whose time goes into codecs: a blur from each format to the same, and a region of a large file."""

import shutil
import statistics
import subprocess
import sys
import time
import zlib
from pathlib import Path
from typing import Optional

import commands
import cv2
import numpy as np
import tifffile
from commands import Command
from figures import Figure
from numpy.typing import NDArray

SIGMA, GRAIN, VOLUME_SIDE = 2, 4, 512
SLIDE_SIDE, TILE_SIDE, REGION_START, REGION_SIDE = 40960, 256, 20000, 512
PEER = Path(__file__).parent / "peers" / "blur_file.py"
# Each row's name, the extension of its files, and how they are saved.
BLURS: tuple[tuple[str, str, list[str]], ...] = (
    ("JPEG", "jpg", []),
    ("JPEG with restart markers", "restarts.jpg", []),
    ("PNG", "png", []),
    ("deflate TIFF", "tif", ["compression=deflate"]),
    ("OpenEXR", "exr", []),
    (f"{VOLUME_SIDE}^3 .nii.gz", "nii.gz", []))


def with_grain(pixels: NDArray[np.uint8], seed: int = 0) -> NDArray[np.uint8]:
    """The grain makes it as hard to compress as a camera's picture is."""
    grain = np.random.default_rng(seed).standard_normal(pixels.shape, dtype=np.float32) * GRAIN
    grainy: NDArray[np.uint8] = np.clip(pixels + grain, 0, 255).astype(np.uint8)
    return grainy


def write_source(kiln: Path, photo: NDArray[np.uint8], file: Path, settings: list[str]) -> None:
    if file.suffix == ".jpg":
        units_in_row = -(-photo.shape[1] // 16) if "restarts" in file.name else 0
        cv2.imwrite(str(file), with_grain(photo),
                    [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_RST_INTERVAL, units_in_row])
        return
    if file.suffix == ".gz":
        plain = file.with_name("plain.npy")
        green = cv2.resize(photo[..., 1], (VOLUME_SIDE, VOLUME_SIDE))
        np.save(plain, np.stack([with_grain(np.roll(green, z, axis=0), z) for z in range(VOLUME_SIDE)]))
    else:
        plain = file.with_name("plain.ppm")
        cv2.imwrite(str(plain), with_grain(photo))
    subprocess.run([kiln, plain, "--", "save", f"path={file}", *settings], check=True)
    plain.unlink()


def corner_of(kiln: Path, file: Path, *chain: str) -> NDArray[np.float32]:
    corner = file.with_name("corner.npy")
    subprocess.run([kiln, file, "-o", corner, "--", *chain, "crop", "width=64", "height=64"], check=True)
    values: NDArray[np.float32] = np.load(corner)
    return values


def time_blur(work: str, kiln: Path, source: Path, settings: list[str]) -> list[Figure]:
    result, blur = source.with_name(f"blurred.{source.name}"), ["gaussian-blur", f"std-dev={SIGMA}"]
    ours: Command = [kiln, source, "--", *blur, "save", f"path={result}", *settings]
    figures = [commands.measure(work, "kiln", ours, result)]
    wanted = corner_of(kiln, source, *blur)
    if not np.abs(corner_of(kiln, result) - wanted).mean() <= 0.02 * wanted.max():
        raise SystemExit(f"{work}: the file does not hold the blurred image")

    if source.suffix in (".exr", ".gz"):
        who = "OpenCV" if source.suffix == ".exr" else "NiBabel and SciPy"
        try:
            figures.append(commands.measure(work, who, [sys.executable, PEER, source, result, str(SIGMA)], result))
        except subprocess.CalledProcessError as failure:
            print(f"{who} is left out: {failure.stderr.decode().strip().splitlines()[-1:]}", file=sys.stderr)
    elif shutil.which("vips"):
        options = {".jpg": "[Q=90]", ".png": "[compression=1]", ".tif": "[compression=deflate]"}[source.suffix]
        vips: Command = ["vips", "gaussblur", source, f"{result}{options}", str(SIGMA), "--min-ampl", "0.011"]
        figures.append(commands.measure(work, "libvips", vips, result))
    return figures


def region_by_tifffile(slide: Path) -> NDArray[np.uint8]:
    """It decodes only the tiles that the region touches."""
    touched = range(REGION_START // TILE_SIDE, (REGION_START + REGION_SIDE - 1) // TILE_SIDE + 1)
    with tifffile.TiffFile(slide) as file:
        page = file.pages[0]

        def tile(index: int) -> NDArray[np.uint8]:
            file.filehandle.seek(page.dataoffsets[index])
            pixels: NDArray[np.uint8] = page.decode(file.filehandle.read(page.databytecounts[index]), index)[0][0]
            return pixels

        tiles = np.vstack([np.hstack([tile(y * SLIDE_SIDE // TILE_SIDE + x) for x in touched]) for y in touched])
    inside = slice(REGION_START % TILE_SIDE, REGION_START % TILE_SIDE + REGION_SIDE)
    return tiles[inside, inside]


def time_region(work: str, kiln: Path, folder: Path) -> list[Figure]:
    """kiln's time is that of a whole command, and tifffile's that of a call in a running program."""
    slide, result = folder / "slide.tif", folder / "region.ppm"
    # The tiles are compressed once, and kept small, so that the slide is quick to write.
    tile = np.tile(np.random.default_rng(1).integers(0, 256, (4, TILE_SIDE, 3), dtype=np.uint8), (TILE_SIDE // 4, 1, 1))
    packed = zlib.compress(tile.tobytes())
    tifffile.imwrite(slide, (packed for _ in range((SLIDE_SIDE // TILE_SIDE) ** 2)), shape=(SLIDE_SIDE, SLIDE_SIDE, 3),
                     dtype=np.uint8, tile=(TILE_SIDE, TILE_SIDE), compression="zlib", photometric="rgb")
    crop = [f"x={REGION_START}", f"y={REGION_START}", f"width={REGION_SIDE}", f"height={REGION_SIDE}"]
    ours = commands.measure(work, "kiln", [kiln, slide, "-o", result, "--", "crop", *crop], result)
    times = []
    for _ in range(11):
        start = time.perf_counter()
        region = region_by_tifffile(slide)
        times.append(time.perf_counter() - start)
    if not np.array_equal(cv2.imread(str(result))[..., ::-1], region):
        raise SystemExit(f"{work}: the region is not tifffile's")
    return [ours, Figure(work, "tifffile", statistics.median(times) * 1e3)]


def time_all(kiln: Path, photo: Optional[Path], only: str, folder: Path) -> list[Figure]:
    figures = []
    for kind, extension, settings in BLURS:
        if only in (work := f"codecs: blur, {kind} to the same"):
            photo = photo or commands.generated_photo(folder / "smooth.jpg")
            write_source(kiln, cv2.imread(str(photo)), folder / f"grainy.{extension}", settings)
            figures += time_blur(work, kiln, folder / f"grainy.{extension}", settings)
    if only in (work := f"codecs: {REGION_SIDE}^2 pixels of a tiled TIFF of {SLIDE_SIDE}^2"):
        figures += time_region(work, kiln, folder)
    return figures
