"""What kiln is held to. Each is judged on figures from one run."""

from dataclasses import dataclass
from typing import Optional, Protocol

import devices
import thumbnails
from figures import Figure, limit_ms, peers_of


class Target(Protocol):
    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        """The target in words, and whether it is met. That is None when a peer is not installed."""


@dataclass
class Faster:
    times: float
    than: str = "the best"

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        peers = [peer for peer in peers_of(own, figures) if self.than in (peer.who.split(",")[0], "the best")]
        return f"{self.times:g}x {self.than}", peers[0].ms / own.ms >= self.times if peers else None


@dataclass
class NearPeer:
    times: float
    peer: str = "the best"

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        _, is_met = Faster(1 / self.times, self.peer).judge(own, figures)
        return f"{self.times:g}x the time of {self.peer}", is_met


@dataclass
class NearLimit:
    times: float

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        return f"{self.times:g}x the hardware limit", own.ms <= self.times * (limit_ms(own, figures) or 0)


@dataclass
class Within:
    ms: float

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        return f"{self.ms:g} ms", own.ms <= self.ms


@dataclass
class Resident:
    mb: float

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        return f"under {self.mb:g} MB", own.peak_mb < self.mb


@dataclass
class NoLargerFile:
    than: str

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        peers = [peer for peer in peers_of(own, figures) if peer.who == self.than]
        return "a file no larger", own.file_mb <= peers[0].file_mb if peers else None


@dataclass
class Speedup:
    times: float
    over: str

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        slower = [one for one in figures if one.work == self.over]
        return f"{self.times:g}x one thread", slower[0].ms / own.ms >= self.times if slower else None


@dataclass
class NearWork:
    times: float
    other: str

    def judge(self, own: Figure, figures: list[Figure]) -> tuple[str, Optional[bool]]:
        others = [one for one in figures if one.work == self.other and one.who == "kiln"]
        words = f"{self.times:g}x the time of {self.other.removeprefix('shapes: ')}"
        return words, own.ms <= self.times * others[0].ms if others else None


# The rows of the suite `measuring` that have a peer, apart from the watershed.
MEASURING = (
    "deconvolve, 10 iterations of 31^3", "gradient-magnitude, sigma 2", "laplacian, sigma 2", "ridges, sigmas 1 2 3",
    *(f"{op}, {samples}" for samples in ("u16", "f32")
      for op in ("threshold otsu", "threshold li", "threshold triangle", "window of percentiles", "clahe")),
    "label, blobs", "label, blobs, 26 neighbours", "label, noise", "fill-holes, blobs", "measure",
    "distance, blobs", "distance, one zero", "local-maxima, 9^3", "open, 5^3", "close, 5^3",
    "top-hat, 25^3", "top-hat, 51^3",
    "resample, oblique, nearest", "resample, oblique, linear", "resample, oblique, cubic", "resample, along z, linear",
)

GPU: dict[str, list[Target]] = {
    "blur, sigma 2": [Faster(2, "NPP")],
    "blur, sigma 8": [Faster(3.5, "NPP")],
    "blur, sigma 32": [Faster(10, "NPP")],
    "noise-hurl": [NearLimit(1.4)],
    "six point ops": [NearLimit(1.2)],
    "mip chain": [Faster(1.1, "NPP")],
    "convolve3d 3^3": [Faster(5, "CuPy")],
    "convolve3d 5^3": [Faster(8, "CuPy")],
    "convolve3d 7^3": [Faster(8, "CuPy")],
    "fill, tiger.svg": [Faster(40, "Cairo")],
    **{f"large kernel {side}^3": [Faster(1, "CuPy")] for side in (15, 31, 63)},
    "blurs: unsharp-mask, floats": [NearWork(1.25, "blurs: sigma 2, straight floats")],
    "frames, 1080p through three idle ops": [Within(0.2)],
    "shapes: remap, RGBA": [NearWork(2, "shapes: copy, RGBA")],
    "shapes: remap, one channel": [NearWork(2, "shapes: copy, one channel")],
    "shapes: 3x3 stencil, RGBA": [NearWork(1.5, "shapes: copy, RGBA")],
    "shapes: 3x3 stencil, one channel": [NearWork(1.5, "shapes: copy, one channel")],
    "shapes: blur and three point ops": [NearWork(1.1, "shapes: blur")],
    "shapes: window": [Faster(2, "CuPy")],
    "shapes: window of a volume": [Faster(2, "CuPy")],
    "medians: 3^3, u16": [Faster(5, "CuPy")],
    "medians: 5^3, u16": [Faster(4, "CuPy")],
    "medians: photograph, circle of radius 1": [Within(1)],
    "medians: photograph, circle of radius 2": [Within(3)],
    "resize: floats": [Faster(1.5, "PyTorch")],
    "mip chain, 8-bit sRGB": [NearLimit(2)],
    "textures: memory to file, BC7": [Within(50)],
    "textures: a batch of 16, BC7": [NearPeer(1.15)],
    "host to host, invert, pinned": [NearPeer(1.15, "the bus")],
    **{f"devices: {job}, {use}": [NearPeer(1.15)] for job in devices.JOBS for use in ("first use", "later")},
    **{f"measuring: {work}": [Faster(1, "CuPy")] for work in MEASURING},
    "measuring: deconvolve, 10 iterations of 31^3": [Faster(1.5, "CuPy")],
    "measuring: label, blobs": [Faster(2, "CuPy")],
    "measuring: label, blobs, 26 neighbours": [Faster(2, "CuPy")],
    "measuring: label, noise": [Faster(2, "CuPy")],
    "measuring: distance, blobs": [Faster(2, "CuPy")],
    "measuring: distance, one zero": [Faster(2, "CuPy")],
}

CPU: dict[str, list[Target]] = {
    "blur, sigma 2": [Faster(1.5)],
    "blur, sigma 8": [Faster(3)],
    "blur, sigma 32": [Faster(8)],
    "noise-hurl": [Faster(10, "GEGL")],
    "six point ops": [Faster(6, "GEGL")],
    "mip chain": [Faster(1.1, "OpenCV")],
    "convolve3d 3^3": [Faster(25, "SciPy")],
    "convolve3d 5^3": [Faster(25, "SciPy")],
    "convolve3d 7^3": [Faster(25, "SciPy")],
    "fill, tiger.svg": [Faster(5, "Cairo")],
    **{f"large kernel {side}^3": [Faster(3, "SciPy")] for side in (15, 31, 63)},
    "blurs: sigma 2, floats": [Faster(1, "Halide")],
    "blurs: unsharp-mask, floats": [Faster(1, "Halide")],
    "blurs: unsharp-mask, data": [Faster(1, "Halide")],
    "resize: photograph, box": [NearPeer(1.3, "OpenCV")],
    "blurs: sigma 2, photograph": [Faster(1, "OpenCV")],
    "frames, 1080p through three idle ops": [Within(0.2)],
    "frames, 1080p blur and grade, between tiles": [Within(0.2)],
    "shapes: expression of ten operations": [Faster(3, "NumPy")],
    "catalogue: displace aux amount-x=20": [Faster(4, "GEGL")],
    "catalogue: emboss": [Faster(4, "GEGL")],
    "catalogue: lens-distortion main=40 brighten=10": [Faster(4, "GEGL")],
    "catalogue: simplex-noise": [Faster(4, "GEGL")],
    "catalogue: snn-mean": [Faster(4, "GEGL")],
    "catalogue: whirl-pinch": [Faster(4, "GEGL")],
    "scaling with threads: convolve3d 7^3 at 16": [Speedup(10, "scaling with threads: convolve3d 7^3 at 1")],
    "command: blur, JPEG to JPEG": [Faster(1.5, "libvips"), Resident(100)],
    "command: blur, PNG to PNG": [Faster(2, "libvips"), Resident(100), NoLargerFile("libvips")],
    "command: blur, TIFF to TIFF": [Faster(2, "libvips"), Resident(100)],
    "command: JPEG to 1000 pixels": [Faster(1, "libvips")],
    "command: a 64x64 PNG": [Within(30)],
    **{f"thumbnails: {kind}": [Faster(1, "libvips")] for kind in thumbnails.FORMATS},
    "textures: a command, BC7": [Within(3000)],
    "textures: a command, BC1": [Faster(10, "nvcompress")],
    # These times are for the 16 cores of the GPU host.
    "codecs: blur, JPEG to the same": [Within(120)],
    "codecs: blur, JPEG with restart markers to the same": [Within(120)],
    "codecs: blur, PNG to the same": [Within(240)],
    "codecs: blur, deflate TIFF to the same": [Within(200)],
    "codecs: blur, OpenEXR to the same": [Within(450)],
    "codecs: blur, 512^3 .nii.gz to the same": [Within(900)],
    "preview: a new sigma at 100%": [Within(60)],
    "preview: a new sigma, fitted, first picture": [Within(60)],
    **{f"measuring: {work}": [Faster(3)] for work in MEASURING},
    "measuring: watershed, within the blobs": [Faster(1, "scikit-image")],
    "measuring: watershed, no mask": [Faster(1, "scikit-image")],
    "batch: blur 200 photos": [Faster(1.5, "libvips")],
    "batch: shrink 200 photos": [Faster(1.5, "libvips")],
    "cluster: 3-D Gaussian, decoded already": [Faster(5, "SciPy")],
    "cluster: Zarr to Zarr, workers: 8": [Speedup(6, "cluster: Zarr to Zarr, workers: 1")],
}
