"""Whole commands that turn a picture into a compressed texture with all its levels. textures.cpp times the library."""

import shutil
import subprocess
from pathlib import Path

import commands
import cv2
from commands import Command
from figures import Figure

SIDE, TEXTURES = 4096, 16
LEAST_PSNR = 30


def write_picture(photo: Path | None, folder: Path) -> Path:
    """The photo is mirrored to fill the square, since enlarging it would make its blocks easier."""
    whole = cv2.imread(str(photo or commands.generated_photo(folder / "whole.jpg")))[:SIDE, :SIDE]
    square = cv2.copyMakeBorder(whole, 0, SIDE - whole.shape[0], 0, SIDE - whole.shape[1], cv2.BORDER_REFLECT)
    cv2.imwrite(str(folder / "picture.png"), square)
    return folder / "picture.png"


def check(work: str, kiln: Path, picture: Path, texture: Path) -> None:
    decoded = texture.with_suffix(".ppm")
    subprocess.run([kiln, "-o", decoded, "--", "load", f"path={texture}", "level=0"], check=True)
    if not cv2.PSNR(cv2.imread(str(picture)), cv2.imread(str(decoded))) >= LEAST_PSNR:
        raise SystemExit(f"{work}: the texture does not hold the picture")


def time_command(work: str, kiln: Path, picture: Path, compression: str) -> list[Figure]:
    result = picture.with_name("texture.dds")
    ours: Command = [kiln, picture, "-o", result, "--compression", compression, "--device", "cpu", "--", "mipmap"]
    figures = [commands.measure(work, "kiln", ours, result)]
    check(work, kiln, picture, result)
    # Debian's release has no BC7.
    if compression == "bc1" and shutil.which("nvcompress"):
        figures.append(commands.measure(work, "nvcompress", ["nvcompress", "-nocuda", "-bc1", picture, result], result))
    return figures


def time_batch(work: str, kiln: Path, picture: Path) -> list[Figure]:
    """`auto` counts as kiln, and the two devices as its peers."""
    pictures = [shutil.copy(picture, picture.with_stem(str(number))) for number in range(TEXTURES)]
    first, figures = picture.with_name("0.dds"), []
    for device in ("cpu", "opencl", "auto"):
        batch: Command = [kiln, "batch", "--device", device, "--compression", "bc7",
                          "-o", picture.with_name("{name}.dds"), *pictures, "--", "mipmap"]
        figures.append(commands.measure(work, "kiln" if device == "auto" else device, batch, first))
        check(work, kiln, picture, first)
    return figures


def time_all(kiln: Path, photo: Path | None, only: str, folder: Path, side: str) -> list[Figure]:
    picture, figures = write_picture(photo, folder), []
    for compression in ("bc1", "bc7"):
        if side == "cpu" and only in (work := f"textures: a command, {compression.upper()}"):
            figures += time_command(work, kiln, picture, compression)
    if side == "gpu" and only in (work := f"textures: a batch of {TEXTURES}, BC7"):
        figures += time_batch(work, kiln, picture)
    return figures
