#!/usr/bin/python3
"""Runs every command of docs/recipes.md, and checks that kiln's result agrees with those of the other tools.

A recipe is a `###` heading and an `sh` block, which has a command on each line and kiln's first. The heading ends in
what must hold:

- `(exact)` or `(within N levels)`: all commands write files of the same names and sizes, whose mean difference from
  kiln's is at most that many 8-bit levels.
- ``(prints `TEXT`)``: all commands print that text. They may exit with 1, as a comparison does.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from manual_code import ROOT, Mistake
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from skimage.data import chelsea

PAGE = ROOT / "docs/recipes.md"
CLAIM = re.compile(r"\((?:exact|within (?P<levels>\d+) levels?|prints `(?P<text>.+)`)\)$")
COMMANDS = re.compile(r"^```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)

DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="100" height="60">
  <rect x="5" y="5" width="50" height="30" fill="#d04020"/>
  <circle cx="65" cy="35" r="20" fill="#2060c0"/>
</svg>
"""
EXIF_ORIENTATION, TURN_CLOCKWISE = 0x0112, 6


@dataclass
class Recipe:
    title: str
    commands: list[str]
    levels: int
    text: str | None


def read_recipes() -> list[Recipe]:
    recipes = []
    for section in re.split("^### ", PAGE.read_text(), flags=re.MULTILINE)[1:]:
        title = section.partition("\n")[0]
        claim, blocks = CLAIM.search(title), COMMANDS.findall(section)
        if not claim or len(blocks) != 1 or not blocks[0].startswith("kiln ") or blocks[0].count("\n") < 2:
            raise Mistake(f"{title}: a recipe needs a claim, and one block with kiln's command and then others")
        recipes.append(Recipe(title, blocks[0].splitlines(), int(claim["levels"] or 0), claim["text"]))
    return recipes


def write_look(folder: Path) -> None:
    """Writes one table of colours both as a .cube file and as a Hald image. In both, red changes fastest."""
    level = 4
    blue, green, red = np.meshgrid(*[np.linspace(0, 1, level**2)] * 3, indexing="ij")
    table = np.round(255 * np.stack([red**0.7, 0.8 * green + 0.2 * red, blue**1.5], axis=-1)).reshape(-1, 3)
    np.savetxt(folder / "look.cube", table / 255, fmt="%.6f", header=f"LUT_3D_SIZE {level**2}", comments="")
    Image.fromarray(table.astype(np.uint8).reshape(level**3, level**3, 3)).save(folder / "look-hald.png")


def write_inputs(folder: Path) -> None:
    """Writes the files that the page's commands read, without kiln's help."""
    photo = Image.fromarray(chelsea()[30:270, 45:405])
    photo.save(folder / "photo.png")
    photo.save(folder / "photo.jpg", quality=95, subsampling="4:4:4")
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = TURN_CLOCKWISE
    photo.save(folder / "sideways.jpg", exif=exif)
    subprocess.run(["heif-enc", "-o", "phone.heic", "photo.png"], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    (folder / "album").mkdir()
    photo.save(folder / "album/wide.jpg")
    photo.rotate(90, expand=True).save(folder / "album/tall.jpg")

    framed = Image.new("RGB", (400, 300), "white")
    framed.paste(photo, (15, 25))
    framed.save(folder / "framed.png")

    scan = photo.convert("L")
    scan.save(folder / "scan.png")
    scan.point(lambda level: level + 10).save(folder / "brighter.png")

    logo = Image.new("RGBA", (80, 80))
    ImageDraw.Draw(logo).ellipse((0, 0, 79, 79), fill=(20, 60, 200, 200), outline="yellow", width=8)
    logo.save(folder / "logo.png")

    (folder / "drawing.svg").write_text(DRAWING)
    write_look(folder)


def pixels_of(file: Path) -> NDArray[np.float64]:
    """Premultiplied RGBA, so that hidden colours do not count. libvips decodes what Pillow cannot."""
    if file.suffix == ".avif":
        subprocess.run(["vips", "copy", file, file.with_suffix(".png")], check=True, capture_output=True)
        file = file.with_suffix(".png")
    with Image.open(file) as image:
        return np.asarray(image.convert("RGBA").convert("RGBa"), dtype=np.float64)


@dataclass
class Outcome:
    printed: str
    pictures: dict[Path, NDArray[np.float64]]


def run(command: str, inputs: Path, kiln: Path, statuses: set[int]) -> Outcome:
    """Runs a command in a copy of the folder of inputs."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(inputs, Path(temporary, "work")))
        before = set(folder.rglob("*.*"))
        environment = os.environ | {"PATH": f"{kiln.parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)
        printed = done.stdout + done.stderr
        if done.returncode not in statuses or "kiln: warning" in printed:
            raise Mistake(f"`{command}` ended with status {done.returncode}:\n{printed}")
        written = set(folder.rglob("*.*")) - before
        return Outcome(printed, {file.relative_to(folder): pixels_of(file) for file in written})


def difference(ours: Outcome, theirs: Outcome) -> float:
    """The mean difference in the channel and file where it is greatest."""
    sizes = [{str(name): pixels.shape[1::-1] for name, pixels in each.pictures.items()} for each in (ours, theirs)]
    if not ours.pictures or sizes[0] != sizes[1]:
        raise Mistake(f"kiln writes {sizes[0]}, and another tool {sizes[1]}")
    errors = [abs(ours.pictures[name] - theirs.pictures[name]) for name in ours.pictures]
    return max(float(error.mean(axis=(0, 1)).max()) for error in errors)


def check(recipe: Recipe, inputs: Path, kiln: Path) -> str:
    """Returns what was measured."""
    outcomes = [run(command, inputs, kiln, {0, 1} if recipe.text else {0}) for command in recipe.commands]
    if recipe.text:
        for command, outcome in zip(recipe.commands, outcomes):
            if recipe.text not in outcome.printed:
                raise Mistake(f"`{command}` prints this:\n{outcome.printed}")
        return "it does"
    differences = [difference(outcomes[0], other) for other in outcomes[1:]]
    measured = " and ".join(f"{levels:.2f}" for levels in differences)
    if max(differences) > recipe.levels:
        raise Mistake(f"the other tools differ by {measured} levels")
    return measured


def check_all(kiln: Path, wanted: str) -> bool:
    recipes = [recipe for recipe in read_recipes() if re.search(wanted, recipe.title)]
    all_hold = bool(recipes)
    with tempfile.TemporaryDirectory() as inputs, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        write_inputs(Path(inputs))
        for recipe, result in [(recipe, pool.submit(check, recipe, Path(inputs), kiln)) for recipe in recipes]:
            try:
                print(f"{recipe.title}: {result.result()}")
            except Mistake as mistake:
                print(f"{recipe.title}: FAILED: {mistake}")
                all_hold = False
    return all_hold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kiln", type=Path, default=ROOT / "build/bin/kiln", help="the program to try")
    parser.add_argument("titles", nargs="?", default="", help="a regular expression that picks some of the recipes")
    options = parser.parse_args()
    try:
        sys.exit(0 if check_all(options.kiln.resolve(strict=True), options.titles) else 1)
    except Mistake as mistake:
        sys.exit(f"recipes: {mistake}")


if __name__ == "__main__":
    main()
