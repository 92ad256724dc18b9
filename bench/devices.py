"""Whole processes under `auto`, `cpu` and `opencl`: batches, one command, video and a Python loop."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import commands
from figures import Figure

PHOTOS, FRAMES, ARRAYS = 48, 600, 48
BILATERAL = "bilateral-filter blur-radius=4"
GRADE = "unsharp-mask saturation scale=1.2 vignette"
RUNS = 3


@dataclass
class Files:
    programs: Path
    photos: list[Path]
    output: Path


# The command for a device.
Job = Callable[[Files, str], commands.Command]


def batch(chain: str) -> Job:
    return lambda files, device: [files.programs / "kiln", "batch", "--device", device, "-o",
                                  files.output / "{name}.jpg", *files.photos, "--", *chain.split()]


def one_photo(chain: str) -> Job:
    return lambda files, device: [files.programs / "kiln", files.photos[0], "--device", device, "-o",
                                  files.output / "one.jpg", "--", *chain.split()]


def video(chain: str) -> Job:
    return lambda files, device: [files.programs / "kiln-video", device, str(FRAMES), *chain.split()]


def python_loop(chain: str) -> Job:
    script = Path(__file__).parent / "loops" / "arrays.py"
    return lambda _, device: [sys.executable, script, device, str(ARRAYS), *chain.split()]


JOBS = {
    f"a batch of {PHOTOS}, bilateral": batch(BILATERAL),
    f"a batch of {PHOTOS}, graded": batch(GRADE),
    "one photograph, bilateral of radius 10": one_photo("bilateral-filter blur-radius=10"),
    f"{FRAMES} frames, bilateral": video(BILATERAL),
    f"{FRAMES} frames, graded": video(GRADE),
    f"{ARRAYS} arrays in Python, bilateral": python_loop(BILATERAL),
}


def seconds_for(command: commands.Command, environment: dict[str, str], output: Path) -> float:
    shutil.rmtree(output, ignore_errors=True)
    output.mkdir()
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def time_all(programs: Path, photo: Path | None, only: str, folder: Path) -> list[Figure]:
    """A job runs twice on each device: with empty caches, kiln's and NVIDIA's, and then with what it left there."""
    programs, caches = programs.resolve(), folder / "caches"
    environment = {"KILN_CACHE_DIR": str(caches / "kiln"), "CUDA_CACHE_PATH": str(caches / "nvidia"),
                   "PYTHONPATH": str(programs.parent / "python")}
    photo = photo or commands.generated_photo(folder / "photo.jpg")
    photos = [Path(shutil.copy(photo, folder / f"photo-{number}.jpg")) for number in range(PHOTOS)]
    files = Files(programs, photos, folder / "out")
    times: dict[tuple[str, str], list[float]] = {}
    for job, command in JOBS.items():
        if only not in f"devices: {job}":
            continue
        for device in ("cpu", "opencl", "auto") * RUNS:
            shutil.rmtree(caches, ignore_errors=True)
            first = seconds_for(command(files, device), environment, files.output)
            # The CPU keeps nothing in the caches.
            later = first if device == "cpu" else seconds_for(command(files, device), environment, files.output)
            who = "kiln" if device == "auto" else device
            times.setdefault((f"devices: {job}, first use", who), []).append(first)
            times.setdefault((f"devices: {job}, later", who), []).append(later)
    return [Figure(work, who, statistics.median(seconds) * 1e3) for (work, who), seconds in times.items()]
