"""Many photos through `kiln batch`, against a process for each under `xargs -P`."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

import commands
import cv2
from figures import Figure

PHOTOS = 200
WIDTH, HEIGHT = 2048, 1365


def album(photo: Path | None, folder: Path) -> list[str]:
    """Each is another part of one large photo."""
    whole = cv2.imread(str(photo or commands.generated_photo(folder / "whole.jpg")))
    names = [f"{number}.jpg" for number in range(PHOTOS)]
    for number, name in enumerate(names):
        top, left = (max(side - part, 0) * number // PHOTOS for side, part in zip(whole.shape, (HEIGHT, WIDTH)))
        cv2.imwrite(str(folder / name), whole[top : top + HEIGHT, left : left + WIDTH], [cv2.IMWRITE_JPEG_QUALITY, 90])
    return names


def seconds_for(command: commands.Command, names: list[str], folder: Path) -> float:
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    start = time.perf_counter()
    subprocess.run(command, input="\n".join(names), text=True, cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    if sorted(os.listdir(folder / "out")) != sorted(names):
        raise SystemExit(f"{command[0]} did not write every photo")
    return seconds


def time_all(kiln: Path, photo: Path | None, only: str, folder: Path) -> list[Figure]:
    # With a process on every core, libvips is fastest with one thread in each.
    xargs = ["env", "VIPS_CONCURRENCY=1", "xargs", "-P", str(len(os.sched_getaffinity(0))), "-I", "{}", "vips"]
    works = {
        f"batch: blur {PHOTOS} photos": (
            "gaussian-blur std-dev=2",
            "gaussblur {} out/{}[Q=90] 2 --min-ampl 0.011",
        ),
        f"batch: shrink {PHOTOS} photos": (
            "resize width=512 height=512 fit=inside",
            "thumbnail {} out/{}[Q=90] 512",
        ),
    }
    names = album(photo, folder)
    figures = []
    for work, (chain, vips) in works.items():
        calls: dict[str, commands.Command] = {
            "kiln": [kiln.resolve(), "batch", "-o", "out/{name}.jpg", "--", *chain.split()],
            "libvips": [*xargs, *vips.split()],
        }
        for who, command in calls.items():
            if only in work and (who == "kiln" or shutil.which("vips")):
                times = [seconds_for(command, names, folder)]
                times += [seconds_for(command, names, folder) for _ in range(2 if times[0] < 3 else 0)]
                figures.append(Figure(work, who, statistics.median(times) * 1e3, "cpu"))
    return figures
