"""Runs clang-tidy over the given sources, a folder at a time.

Most of clang-tidy's time goes into headers, so the sources of a folder are included into one file and share that
cost. Names in anonymous namespaces must therefore be unique within a folder.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Batch(NamedTuple):
    name: str
    flags: tuple[str, ...]


def parsing_flags(command: str) -> tuple[str, ...]:
    """The flags of a compiler's command line that decide what a source means."""
    flags: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I", "-std=")):
            flags.append(word)
    return tuple(flags)


def sources_in(unit: Path) -> list[Path]:
    """What the build compiles may be a source, or CMake's list of those that it unites."""
    names = re.findall(r'#include "(.*)"', unit.read_text()) if unit.name.startswith("unity_") else [unit]
    return [Path(name).resolve() for name in names]


def batches_of(sources: set[Path]) -> dict[Batch, list[Path]]:
    batches = defaultdict(list)
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        for source in sources.intersection(sources_in(Path(entry["file"]))):
            # Highway has such a file include itself once for each instruction set.
            alone = "foreach_target.h" in source.read_text()
            name = (source if alone else source.parent).relative_to(ROOT)
            batches[Batch(str(name), parsing_flags(entry["command"]))].append(source)
    return batches


def is_tidy(batch: Batch, sources: list[Path]) -> bool:
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unity:
        unity.writelines(f'#include "{source}"\n' for source in sorted(sources))
        unity.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unity.name, "--", *batch.flags]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    findings = re.sub(r"\d+ warnings? generated\.\n", "", run.stdout)
    print(f"clang-tidy {batch.name}: {time.monotonic() - start:.0f} s\n{findings}", end="", flush=True)
    return run.returncode == 0


def main() -> int:
    sources = {Path(name).resolve() for name in sys.argv[1:]}
    batches = batches_of(sources)
    for source in sorted(sources.difference(*batches.values())):
        print(f"clang-tidy {source.relative_to(ROOT)}: skipped, as the build does not compile it")
    largest_first = sorted(batches, key=lambda batch: -sum(source.stat().st_size for source in batches[batch]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda batch: is_tidy(batch, batches[batch]), largest_first))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
