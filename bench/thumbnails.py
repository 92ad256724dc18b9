"""A thumbnail from each of the newer formats of photos, beside vipsthumbnail's."""

import shutil
import subprocess
from pathlib import Path

import commands
import cv2
import numpy as np
import tifffile
from commands import Command
from figures import Figure

WIDTH, HEIGHT, SIDE = 4032, 3024, 256
FORMATS = {"HEIC": "heic", "AVIF": "avif", "JPEG XL": "jxl", "GIF": "gif", "camera raw": "dng"}


def write_dng(photo: Path, file: Path) -> None:
    """A Bayer mosaic of the photo's light. libvips takes it for a grey TIFF, and so does less than kiln."""
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    mosaic = (commands.light_of(photo)[y, x, 2 - y % 2 - x % 2] * 65535).astype(np.uint16)
    pattern_size, pattern, dng_version = 33421, 33422, 50706
    tags = [(pattern_size, "H", 2, (2, 2)), (pattern, "B", 4, (0, 1, 1, 2)), (dng_version, "B", 4, (1, 4, 0, 0))]
    tifffile.imwrite(file, mosaic, photometric="cfa", extratags=tags)


def write_source(photo: Path, file: Path) -> None:
    """Each library's own tool makes its file, quickly."""
    if file.suffix == ".dng":
        return write_dng(photo, file)
    makers: dict[str, Command] = {
        ".heic": ["heif-enc", "-p", "preset=ultrafast", photo, "-o", file],
        ".avif": ["avifenc", "--speed", "10", "--yuv", "420", "--min", "20", "--max", "24", photo, file],
        ".jxl": ["cjxl", "--effort", "3", photo, file],
        ".gif": ["vips", "gifsave", photo, file, "--effort", "1"]}
    subprocess.run(makers[file.suffix], check=True, capture_output=True)


def time_all(kiln: Path, photo: Path | None, only: str, folder: Path) -> list[Figure]:
    part, result = folder / "part.png", folder / "thumbnail.jpg"
    whole = cv2.imread(str(photo or commands.generated_photo(folder / "whole.jpg")))
    cv2.imwrite(str(part), cv2.resize(whole, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))
    figures = []
    for kind, extension in FORMATS.items():
        if only not in (work := f"thumbnails: {kind}"):
            continue
        write_source(part, source := part.with_suffix(f".{extension}"))
        resize = ["resize", f"width={SIDE}", f"height={SIDE}", "fit=inside"]
        figures.append(commands.measure(work, "kiln", [kiln, source, "-o", result, "--", *resize], result))
        # A raw photo is developed, and so has another brightness. Its structure is the same.
        wanted = cv2.resize(whole, (SIDE, SIDE * HEIGHT // WIDTH), interpolation=cv2.INTER_AREA)
        if not np.corrcoef(cv2.imread(str(result)).ravel(), wanted.ravel())[0, 1] > 0.95:
            raise SystemExit(f"{work}: the thumbnail does not show the photo")
        if shutil.which("vipsthumbnail"):
            vips: Command = ["vipsthumbnail", source, "--size", str(SIDE), "-o", result]
            figures.append(commands.measure(work, "libvips", vips, result))
    return figures
