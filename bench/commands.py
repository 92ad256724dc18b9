"""Whole commands, from file to file: their time, their memory and the size of what they write."""

import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Optional, Union

import cv2
import numpy as np
from figures import Figure
from numpy.typing import NDArray

Command = list[Union[str, Path]]
Light = NDArray[np.float32]
SIGMA = 8


@dataclass
class Job:
    work: str
    source: Path
    result: Path
    commands: dict[str, Command]
    # What kiln's result should be, from the source, both in linear light.
    reference: Callable[[Light], Light]
    # The mean error that is allowed, in 8-bit levels.
    tolerance: float


def light_of(file: Path) -> Light:
    values = np.arange(256) / 255
    table = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4).astype(np.float32)
    light: Light = table[cv2.imread(str(file))]
    return light


def levels_of(light: Light) -> Light:
    levels: Light = 255.0 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)
    return levels


def check(job: Job) -> None:
    error = np.abs(levels_of(light_of(job.result)) - levels_of(job.reference(light_of(job.source)))).mean()
    if not error <= job.tolerance:
        raise SystemExit(f"{job.work}: the result is wrong by {error:.2f} levels")


def generated_photo(file: Path) -> Path:
    """20 megapixels of noise at several scales, which compresses about as well as a photograph."""
    random = np.random.default_rng(1)
    layers = (cv2.resize(random.normal(0, strength, (3646 // scale, 5470 // scale, 3)).astype(np.float32), (5470, 3646))
              for scale, strength in ((400, 45), (40, 15), (4, 5)))
    cv2.imwrite(str(file), np.clip(128 + sum(layers), 0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 90])
    return file


def run_once(command: Command, result: Path) -> float:
    result.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def measure(work: str, who: str, command: Command, result: Path) -> Figure:
    """The warm-up runs under GNU time for its memory: what Python itself could report includes its own."""
    timed, note = shutil.which("time"), result.with_name("peak")
    warm_up = run_once([timed, "-f", "%M", "-o", note, *command] if timed else command, result)
    count = 0 if warm_up > 3 else min(max(int(2 / warm_up), 3), 31)
    seconds = statistics.median([run_once(command, result) for _ in range(count)] or [warm_up])
    peak_mb = int(note.read_text()) * 1024 / 1e6 if timed else float("nan")
    return Figure(work, who, seconds * 1e3, peak_mb=peak_mb, file_mb=result.stat().st_size / 1e6)


def blur_job(work: str, kiln: Path, source: Path, sigma: int) -> Job:
    result = source.with_stem("blurred")
    commands: dict[str, Command] = {
        "kiln": [kiln, source, "-o", result, "--", "gaussian-blur", f"std-dev={sigma}"],
        "libvips": ["vips", "gaussblur", source, result, str(sigma), "--min-ampl", "0.011"],  # a radius of 3 sigma
        "GEGL": ["gegl", source, "-o", result, "--", "gaussian-blur", f"std-dev-x={sigma}", f"std-dev-y={sigma}"]}
    return Job(work, source, result, commands,
               lambda light: np.asarray(cv2.GaussianBlur(light, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)),
               tolerance=1 if source.suffix == ".jpg" else 0.3)


def thumbnail_job(work: str, kiln: Path, source: Path) -> Job:
    result = source.with_stem("thumbnail")
    commands: dict[str, Command] = {
        "kiln": [kiln, source, "-o", result, "--", "resize", "width=1000", "height=1000", "fit=inside"],
        "libvips": ["vipsthumbnail", source, "--linear", "--size", "1000", "-o", result]}
    # Its filter is sharper than this mean, and its file is lossy.
    return Job(work, source, result, commands,
               lambda light: np.asarray(cv2.resize(light, light_of(result).shape[1::-1], interpolation=cv2.INTER_AREA)),
               tolerance=3)


def jobs_for(kiln: Path, photo: Optional[Path], only: str, folder: Path) -> Iterator[Job]:
    def photo_as(name: str, *chain: str) -> Path:
        jpeg = folder / "photo.jpg"
        if not jpeg.exists():
            shutil.copy(photo, jpeg) if photo else generated_photo(jpeg)
        if not (folder / name).exists():
            subprocess.run([kiln, jpeg, "-o", folder / name, "--", "nop", *chain], check=True)
        return folder / name

    for kind, name in (("JPEG", "photo.jpg"), ("PNG", "photo.png"), ("TIFF", "photo.tif")):
        if only in (work := f"command: blur, {kind} to {kind}"):
            yield blur_job(work, kiln, photo_as(name), SIGMA)
    if only in (work := "command: a 64x64 PNG"):
        yield blur_job(work, kiln, photo_as("corner.png", "crop", "width=64", "height=64"), 2)
    if only in (work := "command: JPEG to 1000 pixels"):
        yield thumbnail_job(work, kiln, photo_as("photo.jpg"))


def time_all(kiln: Path, photo: Optional[Path], only: str, folder: Path) -> list[Figure]:
    figures = []
    for job in jobs_for(kiln, photo, only, folder):
        figures.append(measure(job.work, "kiln", job.commands["kiln"], job.result))
        check(job)
        figures += [measure(job.work, who, command, job.result) for who, command in job.commands.items()
                    if who != "kiln" and shutil.which(command[0])]
    return figures
