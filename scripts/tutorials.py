#!/usr/bin/env python3
"""Follows each page of docs/tutorials/ as a reader would, and redraws the pictures that have changed.

It installs a build into a temporary prefix, and works in a temporary copy of examples/.

- It runs each `sh` block, which must succeed without a warning.
- A `text` block right after that shows what the commands print, with `...` for any text. After `text failure` they
  must fail.
- The code in each `xml`, `cpp` or `cmake` block must stand in a file of examples/tutorials/PAGE/ or examples/PAGE/.
- The picture images/PAGE/FILE must look like the file FILE that the commands have made by then.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from manual_code import ROOT, Mistake, missing_paragraphs, unindented

PAGES = ROOT / "docs/tutorials"
EXAMPLES = Path("examples")

# The most that any sample may differ, in 8-bit levels. It leaves room for another processor's rounding.
TOLERANCE = 2

PAGE_PARTS = re.compile(
    r"^```sh\n(?P<commands>.*?)^```\n(?:\n```text(?P<failure> failure)?\n(?P<output>.*?)^```)?"
    r"|^```(?:xml|cpp|cmake)\n(?P<code>.*?)^```"
    r"|!\[[^]]*]\((?P<picture>[^)]*)\)",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Terminal:
    """Runs commands with an installed kiln, and remembers the folder that they change to."""

    prefix: Path
    folder: Path

    def run(self, commands: str, *, must_fail: bool = False) -> str:
        """Returns what the commands print, which is their error message if they must fail."""
        environment = os.environ | {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "CXXFLAGS": f"{os.environ.get('CXXFLAGS', '')} -Wall -Wextra -Wshadow -Werror",
            # PoCL would otherwise build a kernel again for each size of work-group.
            "POCL_WORK_GROUP_SPECIALIZATION": "0",
        }
        with tempfile.NamedTemporaryFile("r") as last_folder:
            run = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", f"trap 'pwd >\"$0\"' EXIT\n{commands}", last_folder.name],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
            self.folder = Path(last_folder.read().rstrip("\n"))
        warned = re.search("^kiln: warning", run.stderr, re.MULTILINE)
        if run.returncode != (1 if must_fail else 0) or warned:
            raise Mistake(f"these commands ended with status {run.returncode}:\n{commands}\n{run.stdout}{run.stderr}")
        return run.stderr if must_fail else run.stdout


def check_output(shown: str, printed: str) -> None:
    pattern = ".*".join(re.escape(part) for part in shown.rstrip("\n").split("..."))
    if not re.search(f"^{pattern}$", printed, re.MULTILINE | re.DOTALL):
        raise Mistake(f"the page shows this:\n{shown}\nbut the commands print this:\n{printed}")


def examples_of(page: Path) -> Path:
    folder = ROOT / EXAMPLES / page.stem
    return folder if folder.exists() else ROOT / EXAMPLES / "tutorials" / page.stem


def check_code(code: str, folder: Path) -> None:
    sources = [unindented(file.read_text()) for kind in ("*.xml", "*.cpp", "*.txt") for file in folder.glob(kind)]
    if missing := missing_paragraphs(code, sources):
        raise Mistake(f"no file in {folder} has this code:\n{missing[0]}")


def decode(program: Path, picture: Path) -> tuple[bytes, bytes]:
    """A header that states the picture's size and channels, and its 8-bit samples."""
    as_pam = ["-o", "-", "--format", "pam", "--type", "u8", "--strip", "--device", "cpu"]
    file = subprocess.run([program, picture, *as_pam], stdout=subprocess.PIPE, check=True).stdout
    header, samples = file.split(b"ENDHDR\n", maxsplit=1)
    return header, samples


def look_alike(program: Path, one: Path, other: Path) -> bool:
    (header, samples), (other_header, other_samples) = decode(program, one), decode(program, other)
    return header == other_header and all(abs(a - b) <= TOLERANCE for a, b in zip(samples, other_samples))


def follow(page: Path, terminal: Terminal, only_check: bool) -> set[Path]:
    """Does all that a page says, and returns the pictures that it shows."""
    pictures = set()
    for part in PAGE_PARTS.finditer(page.read_text()):
        if part["commands"]:
            printed = terminal.run(part["commands"], must_fail=bool(part["failure"]))
            if part["output"]:
                check_output(part["output"], printed)
        elif part["code"]:
            check_code(part["code"], examples_of(page))
        else:
            kept = page.parent / part["picture"]
            fresh = terminal.folder / kept.relative_to(PAGES / "images" / page.stem)
            if not fresh.exists():
                raise Mistake(f"no command before the picture {part['picture']} has made {fresh.name}")
            if not kept.exists() or not look_alike(terminal.prefix / "bin/kiln", kept, fresh):
                # A picture that is shown twice must come out the same both times.
                if only_check or kept in pictures:
                    raise Mistake(f"{part['picture']} is not what the commands make; scripts/tutorials.py redraws it")
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(fresh, kept)
                print(f"Redrew {kept.relative_to(ROOT)}")
            pictures.add(kept)
    return pictures


def follow_all(build: Path, only_check: bool) -> None:
    shown: set[Path] = set()
    with tempfile.TemporaryDirectory() as temporary:
        prefix, checkout = Path(temporary, "prefix"), Path(temporary, "checkout")
        subprocess.run(["cmake", "--install", build, "--prefix", prefix], stdout=subprocess.DEVNULL, check=True)
        # What a reader has left in the real checkout must not stand in for a result.
        results = shutil.ignore_patterns("*.png", "*.nrrd", "*.csv", "build")
        shutil.copytree(ROOT / EXAMPLES, checkout / EXAMPLES, ignore=results)
        for page in sorted(PAGES.glob("*.md")):
            try:
                shown |= follow(page, Terminal(prefix, checkout), only_check)
            except Mistake as mistake:
                raise Mistake(f"{page.relative_to(ROOT)}: {mistake}") from None
    if unused := set(PAGES.glob("images/**/*.*")) - shown:
        raise Mistake(f"no page shows these, so remove them: {', '.join(map(str, sorted(unused)))}")
    print(f"The tutorials work, and their {len(shown)} pictures are current.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--check", action="store_true", help="redraw nothing, and fail if a picture has changed")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder of a finished build")
    options = parser.parse_args()
    try:
        follow_all(options.build, options.check)
    except Mistake as mistake:
        sys.exit(f"tutorials: {mistake}")


if __name__ == "__main__":
    main()
