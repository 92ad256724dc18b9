"""Checks that the C++ and CMake in some Markdown files is code that CI builds.

Each paragraph of a block must stand in an example, a test or an op, line for line but for its indentation.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT_FILES = (
    "examples/**/*.cpp",
    "examples/**/CMakeLists.txt",
    "ops/**/*.cpp",
    "tests/**/*.cpp",
    "tests/**/CMakeLists.txt",
)


class Mistake(Exception):
    """A page of the manual says something that is not so."""


def unindented(code: str) -> str:
    return "".join(f"\n{line.strip()}" for line in code.splitlines() if line.strip()) + "\n"


def missing_paragraphs(block: str, sources: list[str]) -> list[str]:
    """The paragraphs of a block of code that none of the sources holds. The sources are already unindented."""
    return [paragraph for paragraph in block.split("\n\n") if not any(unindented(paragraph) in s for s in sources)]


def main() -> int:
    built = [unindented(file.read_text()) for pattern in BUILT_FILES for file in ROOT.glob(pattern)]
    status = 0
    for page in sys.argv[1:]:
        for block in re.findall(r"^```(?:cpp|cmake)\n(.*?)^```", Path(page).read_text(), re.MULTILINE | re.DOTALL):
            for paragraph in missing_paragraphs(block, built):
                print(f"{page}: no example, test or op has this code:\n{paragraph}\n")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
