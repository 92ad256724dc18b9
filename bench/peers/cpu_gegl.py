"""GEGL on all cores, from one of its buffers into another."""

import gi
import numpy as np
from timing import PICTURE_SIDE, report, wanted

gi.require_version("Gegl", "0.4")
from gi.repository import Gegl  # noqa: E402

Gegl.init(None)
Gegl.config().props.tile_cache_size = 8 << 30
bounds = Gegl.Rectangle.new(0, 0, PICTURE_SIDE, PICTURE_SIDE)
pixels = np.random.default_rng(1).random((PICTURE_SIDE, PICTURE_SIDE, 4), dtype=np.float32).tobytes()


def time_chain(work: str, pixel_format: str, *ops: tuple[str, dict[str, float]]) -> None:
    if not wanted(work):
        return
    source, result = (Gegl.Buffer.new(pixel_format, 0, 0, PICTURE_SIDE, PICTURE_SIDE) for _ in range(2))
    source.set(bounds, pixel_format, pixels)

    def run() -> None:
        graph = Gegl.Node()  # a new one each time, or GEGL would answer from its cache
        last = graph.create_child("gegl:buffer-source")
        last.set_property("buffer", source)
        for name, parameters in ops:
            node = graph.create_child(f"gegl:{name}")
            for parameter, value in parameters.items():
                node.set_property(parameter, value)
            last.link(node)
            last = node
        last.blit_buffer(result, bounds, 0, Gegl.AbyssPolicy.NONE)

    report(work, "GEGL", run)


for sigma in (2.0, 8.0, 32.0):
    time_chain(f"blur, sigma {sigma:g}", "RaGaBaA float", ("gaussian-blur", {"std-dev-x": sigma, "std-dev-y": sigma}))
time_chain("noise-hurl", "R'G'B'A float", ("noise-hurl", {}))
time_chain("six point ops", "RGBA float",
           ("exposure", {"exposure": 0.5}), ("brightness-contrast", {"contrast": 1.2, "brightness": 0.05}),
           ("levels", {"in-low": 0.1, "in-high": 0.9}), ("saturation", {"scale": 1.3}), ("invert-linear", {}),
           ("opacity", {"value": 0.8}))
