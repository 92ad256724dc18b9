"""Renders a graph with each engine. Files are named from the working folder."""

import json
import subprocess
from contextlib import chdir
from pathlib import Path
from typing import Any, NamedTuple, Optional

import gi
import numpy as np

from .inputs import Pixels


class Bounds(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class Result(NamedTuple):
    # None when there is no end to it. Its pixels are then those of WINDOW.
    bounds: Optional[Bounds]
    # Linear RGBA with straight alpha.
    pixels: Pixels


class Refusal(Exception):
    pass


EMPTY = Result(Bounds(0, 0, 0, 0), np.zeros((0, 0, 4), np.float32))
WINDOW = Bounds(-30, -20, 200, 190)


def with_input(graph: str, name: Optional[str]) -> str:
    if graph.startswith("<"):
        return f"<gegl>{graph}<gegl:load path='{name}.png'/></gegl>"
    return f"load path={name}.png {graph}" if name else graph


class Kiln:
    def __init__(self, program: Path, device: str) -> None:
        self.program, self.device = program, device
        self.ops = json.loads(self.run("ops", "--json"))
        self.sources = {name for op in self.ops if op["input"] == "absent" for name in [op["name"], *op["aliases"]]}

    def run(self, *arguments: str) -> str:
        run = subprocess.run([self.program, *arguments], capture_output=True, text=True)
        if run.returncode != 0:
            raise Refusal(run.stderr.strip() or f"kiln ended with {run.returncode}")
        return run.stdout

    def render(self, graph: str) -> Result:
        Path("case.gegl").write_text(graph)
        return self.render_file(Path("case.gegl"))

    def render_file(self, file: Path) -> Result:
        info = json.loads(self.run("info", str(file), "--json"))
        bounds = Bounds(info["origin"][0], info["origin"][1], info["width"], info["height"])
        if bounds.width * bounds.height == 0:
            return EMPTY
        region = bounds if info["bounded"] else WINDOW
        self.run(str(file), "-o", "case.npy", "--device", self.device, "--roi=" + ",".join(map(str, region)))
        pixels = np.load("case.npy").reshape(region.height, region.width, -1)
        if pixels.shape[2] % 2 == 1:
            pixels = np.dstack([pixels, np.ones(pixels.shape[:2])])
        rgba = pixels[..., [0, 0, 0, 1]] if pixels.shape[2] == 2 else pixels
        return Result(bounds if info["bounded"] else None, rgba)


class Gegl:
    """The library behind the gegl program, which is slow to start and whose files lose the origin."""

    def __init__(self) -> None:
        gi.require_version("Gegl", "0.4")
        from gi.repository import Gegl as library

        # Without a licence it leaves out some of the ops that its program has.
        library.config().set_properties(application_license="GPL3", use_opencl=False, threads=1)
        library.init(None)
        self.library = library

    def render_file(self, file: Path) -> Result:
        with chdir(file.parent):
            return self.render(file.read_text().strip())

    def parse(self, graph: str) -> tuple[Any, Any]:
        """The result's node, and its owner."""
        if graph.startswith("<"):
            root = self.library.Node.new_from_xml(graph, str(Path.cwd()))
            return root.get_output_proxy("output").get_producer("input", None), root
        root = self.library.Node()
        start, end = root.create_child("gegl:nop"), root.create_child("gegl:nop")
        start.link(end)
        try:
            self.library.create_chain(graph, start, end, 0, 0, str(Path.cwd()))
        except gi.repository.GLib.Error as error:
            raise Refusal(f"gegl: {error.message}") from error
        return end, root

    def render(self, graph: str) -> Result:
        result, root = self.parse(graph)
        # Adding nothing gives the channels that a saved file would have: without alpha, what is missing is black.
        node = root.create_child("gegl:add")
        result.link(node)
        box = node.get_bounding_box()
        if box.is_empty():
            return EMPTY
        bounds = Bounds(box.x, box.y, box.width, box.height) if max(box.width, box.height) < 2**29 else None
        region = bounds or WINDOW
        rectangle = self.library.Rectangle.new(*region)
        buffer = self.library.Buffer.new("RGBA float", *region)
        node.blit_buffer(buffer, rectangle, 0, self.library.AbyssPolicy.NONE)
        samples = buffer.get(rectangle, 1, "RGBA float", self.library.AbyssPolicy.NONE)
        return Result(bounds, np.frombuffer(samples, np.float32).reshape(region.height, region.width, 4))
