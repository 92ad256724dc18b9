"""Checks that the C++ and CMake in some Markdown files is code that CI builds.

Each paragraph of a block must stand in an example or a test, line for line but for its indentation.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT_FILES = ("examples/**/*.cpp", "examples/**/CMakeLists.txt", "tests/**/*.cpp", "tests/**/CMakeLists.txt")


def unindented(code: str) -> str:
    return "".join(f"\n{line.strip()}" for line in code.splitlines() if line.strip()) + "\n"


def main() -> int:
    built = [unindented(file.read_text()) for pattern in BUILT_FILES for file in ROOT.glob(pattern)]
    status = 0
    for page in sys.argv[1:]:
        for block in re.findall(r"^```(?:cpp|cmake)\n(.*?)^```", Path(page).read_text(), re.MULTILINE | re.DOTALL):
            for paragraph in block.split("\n\n"):
                if not any(unindented(paragraph) in code for code in built):
                    print(f"{page}: no example or test has this code:\n{paragraph}\n")
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
