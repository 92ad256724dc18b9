import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from .examples import Mistake, read_families
from .pages import pages
from .pictures import Studio

ROOT = Path(__file__).resolve().parents[2]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/op-reference", description="Generates the op reference.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if it is stale")
    parser.add_argument("--kiln", type=Path, default=ROOT / "build/bin/kiln", help="the program to run")
    return parser.parse_args()


def generate(studio: Studio, folder: Path) -> None:
    families = read_families(json.loads(studio.run("ops", "--json")))
    folder.mkdir()
    for name, text in pages(families).items():
        (folder / name).write_text(text, encoding="utf-8")
    studio.draw_all([example for family in families for example in family.examples], folder)


def stale_files(studio: Studio, kept: Path, fresh: Path) -> list[Path]:
    """Those that are missing, left over or different. A picture that looks the same is left as it is."""

    def is_current(old: Path, new: Path) -> bool:
        if not old.exists() or not new.exists():
            return False
        return old.read_bytes() == new.read_bytes() or (new.suffix == ".jpg" and studio.look_alike(old, new))

    files = {file.relative_to(top) for top in (kept, fresh) for kind in ("*.md", "*.jpg") for file in top.rglob(kind)}
    return sorted(file for file in files if not is_current(kept / file, fresh / file))


def update(program: Path, kept: Path, only_check: bool) -> None:
    if not program.is_file():
        raise Mistake(f"there is no {program}; build it first")
    with tempfile.TemporaryDirectory() as temporary:
        studio, fresh = Studio(program, Path(temporary, "inputs")), Path(temporary, "reference")
        generate(studio, fresh)
        stale = stale_files(studio, kept, fresh)
        if stale and only_check:
            raise Mistake(f"run scripts/op-reference, since these are stale in {kept}: {', '.join(map(str, stale))}")
        for file in stale:
            if (fresh / file).exists():
                (kept / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(fresh / file, kept / file)
            else:
                (kept / file).unlink()
        print(f"{len(stale)} files changed." if stale else "The op reference is current.")


try:
    options = read_options()
    update(options.kiln.resolve(), ROOT / "docs/ops", options.check)
except Mistake as mistake:
    sys.exit(f"op-reference: {mistake}")
