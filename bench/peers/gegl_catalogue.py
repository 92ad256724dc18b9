"""GEGL on all cores, for each work of bench/catalogue.cpp whose op it has.

After the usual arguments come the folder of the files, and the works' names.
"""

import os
import shlex
import sys
from typing import Optional

import gi
import numpy as np
from timing import report

gi.require_version("Gegl", "0.4")
from gi.repository import Gegl  # noqa: E402

SIDE = 2048
FORMAT = "RGBA float"
OTHER_NAMES = {"contour-fill": "fill-path"}
# It gives up on the first row of a Radiance file this wide, whoever wrote it.
FAILS = {"catalogue: load path=photo.hdr"}

# Without a licence it leaves out some of its ops.
Gegl.config().set_properties(application_license="GPL3", use_opencl=False)
Gegl.init(None)
Gegl.config().props.tile_cache_size = 8 << 30
PICTURE = Gegl.Rectangle.new(0, 0, SIDE, SIDE)


def noise(seed: int) -> Gegl.Buffer:
    buffer = Gegl.Buffer.new(FORMAT, 0, 0, SIDE, SIDE)
    pixels = np.random.default_rng(seed).uniform(0.1, 1, (SIDE, SIDE, 4)).astype(np.float32)
    buffer.set(PICTURE, FORMAT, pixels.tobytes())
    return buffer


FIRST, SECOND = noise(1), noise(2)


def full_name(op: str) -> Optional[str]:
    names = (f"{prefix}:{OTHER_NAMES.get(op, op)}" for prefix in ("gegl", "svg"))
    return next((name for name in names if Gegl.has_operation(name)), None)


def node_of(graph: Gegl.Node, op: str, settings: list[str], pixels: Gegl.Buffer = FIRST) -> Gegl.Node:
    def source(buffer: Gegl.Buffer) -> Gegl.Node:
        node = graph.create_child("gegl:buffer-source")
        node.set_property("buffer", buffer)
        return node

    start, end = source(pixels), graph.create_child("gegl:nop")
    start.link(end)
    parameters = [word.replace("_", " ") for word in settings if "=" in word and not word.startswith("then=")]
    Gegl.create_chain(shlex.join([op, *parameters]), start, end, 0, 0, os.getcwd())
    node = next(child for child in graph.get_children() if child not in (start, end))
    for pad in (word for word in settings if "=" not in word):
        source(SECOND).connect_to("output", node, pad)
    if settings and settings[-1].startswith("then="):
        reader = graph.create_child(f"gegl:{settings[-1].removeprefix('then=')}")
        node.link(reader)
        return reader
    return node


def time_render(work: str, op: str, settings: list[str]) -> None:
    trial = Gegl.Node()
    box = node_of(trial, op, settings).get_bounding_box()
    region = box if max(box.width, box.height) < 2**29 else PICTURE
    result = Gegl.Buffer.new(FORMAT, region.x, region.y, region.width, region.height)

    def run() -> None:
        graph = Gegl.Node()  # a new one each time, or GEGL would answer from its cache
        node_of(graph, op, settings).blit_buffer(result, region, 0, Gegl.AbyssPolicy.NONE)

    report(work, "GEGL", run)


def time_saver(work: str, op: str, settings: list[str]) -> None:
    photo, loading = Gegl.Buffer.new(FORMAT, 0, 0, SIDE, SIDE), Gegl.Node()
    node_of(loading, "gegl:load", ["path=photo.tif"]).blit_buffer(photo, PICTURE, 0, Gegl.AbyssPolicy.NONE)

    def run() -> None:
        graph = Gegl.Node()
        node_of(graph, op, settings, photo).process()
        os.remove(settings[0].removeprefix("path="))

    report(work, "GEGL", run)


os.chdir(sys.argv[3])
for name in sys.argv[4:]:
    _, short_name, *words = name.split()
    if name not in FAILS and (gegl_name := full_name(short_name)):
        (time_saver if short_name.endswith("save") else time_render)(name, gegl_name, words)
