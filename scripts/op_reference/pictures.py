"""Draws the examples and their inputs."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from .examples import Example, Mistake

# NAME.EXTENSION.xml is the graph that makes that input, in the order of the names. Other files are inputs too.
INPUTS = Path(__file__).with_name("inputs")

WIDTH, HEIGHT = 160, 120
FRAME = f"dst-over aux=[ checkerboard x=8 y=8 color1=#fff color2=#ccc ] crop width={WIDTH} height={HEIGHT}"


def picture_of_input(file: str) -> str:
    return f"images/input-{file.replace('.', '-')}.jpg"


def picture_of(example: Example) -> str:
    return f"images/{example.slug}.jpg"


class Studio:
    """Runs kiln in a folder that holds the inputs."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        shutil.copytree(INPUTS, folder)
        for graph in sorted(folder.glob("*.xml")):
            self.run(graph.name, "-o", graph.stem, "--device", "cpu")

    def run(self, *arguments: str | Path) -> str:
        without_plugins = os.environ | {"KILN_PLUGIN_PATH": ""}
        run = subprocess.run(
            [self.program, *arguments], cwd=self.folder, env=without_plugins, capture_output=True, text=True
        )
        if run.returncode != 0:
            raise Mistake(f"kiln {shlex.join(map(str, arguments))}\n{run.stderr.strip()}")
        return run.stdout

    def draw(self, file: str, chain: str, picture: Path) -> None:
        # Above a quality of 90, colour keeps its full resolution.
        save = ["save", f"path={picture}", "quality=91", "optimize=true", "strip=true"]
        self.run(*filter(None, [file]), "--device", "cpu", "--", *shlex.split(f"{chain} {FRAME}"), *save)

    def draw_all(self, examples: list[Example], reference: Path) -> None:
        (reference / "images").mkdir()
        for file in {file for example in examples for file in example.files_read}:
            self.draw(file, "project window" if file.endswith(".nrrd") else "", reference / picture_of_input(file))
        for example in examples:
            if example.saves:
                self.run(*shlex.split(example.command)[1:])
            else:
                self.draw(example.input, example.chain, reference / picture_of(example))

    def look_alike(self, one: Path, other: Path) -> bool:
        """Whether they are within one 8-bit level on average, which leaves room for another processor's rounding."""
        apart = ["difference", "srgb=true", "aux=[", "load", f"path={other}", "]"]
        # The statistics are of linear light, so the encoded difference is passed off as that.
        as_linear = ["component-extract", "component=hsv-v", "linear=true"]
        try:
            statistics = json.loads(self.run("stats", one, "--json", "--device", "cpu", "--", *apart, *as_linear))
        except Mistake:
            return False
        return bool(255 * statistics[0]["mean"] <= 1)
