"""Graphs that a bare map_overlap would get wrong, over a volume whose last chunks are narrow."""

import numpy as np

VOLUME = np.random.default_rng(1).random((21, 26, 35), dtype=np.float32)
KERNEL = np.random.default_rng(2).random((3, 4, 5))

GRAPHS = {
    "blur": lambda node: node.then("gaussian-blur", std_dev=1.5, std_dev_z=2),
    "blur with a halo over a chunk": lambda node: node.then("gaussian-blur", std_dev=9, std_dev_z=7),
    "noise": lambda node: node.then("noise-hurl", seed=7, pct_random=30),
    "fill": lambda node: node.then("contour-fill", d="M 2 3 C 40 -5 40 30 9.5 24 Z", color="white"),
    "downsample": lambda node: node.then("downsample", axes="xyz"),
    "a deeper mip level": lambda node: node.then("downsample", level=3),
    "convolution": lambda node: node.then("convolve3d", weights=KERNEL, abyss_policy="loop"),
    "convolution with a halo over a chunk": lambda node: node.then("convolve3d", size="41x1x1", weights=range(41)),
    "crop": lambda node: node.then("crop", x=5, y=3, width=25, height=20).then("noise-hurl").then("gaussian-blur"),
    "rotation": lambda node: node.then("rotate", degrees=25),
    "scaling": lambda node: node.then("scale-ratio", x=1.7, y=0.4),
    "projection": lambda node: node.then("project", axis="x", mode="mean"),
}
