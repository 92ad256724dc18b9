"""Runs clang-tidy over the given sources, a few folders at a time.

Most of clang-tidy's time goes into headers, so the sources of a folder are included into one file and share that
cost. Names in anonymous namespaces must therefore be unique within a folder. Small folders are first tried together,
and only if that fails, as when their names clash, one by one.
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
BUNDLE_BYTES = 64_000


class Batch(NamedTuple):
    name: str
    flags: tuple[str, ...]


Batches = dict[Batch, list[Path]]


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


def batches_of(sources: set[Path]) -> Batches:
    batches = defaultdict(list)
    for entry in json.loads((ROOT / "build/compile_commands.json").read_text()):
        for source in sources.intersection(sources_in(Path(entry["file"]))):
            # Highway has such a file include itself once for each instruction set.
            alone = "foreach_target.h" in source.read_text()
            name = (source if alone else source.parent).relative_to(ROOT)
            batches[Batch(str(name), parsing_flags(entry["command"]))].append(source)
    return batches


def size_of(bundle: Batches) -> int:
    return sum(source.stat().st_size for sources in bundle.values() for source in sources)


def bundles_of(batches: Batches) -> list[Batches]:
    bundles: list[Batches] = []
    last_with_flags: dict[tuple[str, ...], Batches] = {}
    for batch, sources in sorted(batches.items()):
        bundle = last_with_flags.get(batch.flags)
        if batch.name.endswith(".cpp"):
            bundles.append({batch: sources})
        elif bundle is not None and size_of({**bundle, batch: sources}) <= BUNDLE_BYTES:
            bundle[batch] = sources
        else:
            last_with_flags[batch.flags] = {batch: sources}
            bundles.append(last_with_flags[batch.flags])
    return bundles


def is_tidy(bundle: Batches) -> bool:
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unity:
        unity.writelines(f'#include "{source}"\n' for sources in bundle.values() for source in sorted(sources))
        unity.flush()
        flags = next(iter(bundle)).flags
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unity.name, "--", *flags]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode != 0 and len(bundle) > 1:
        verdicts = [is_tidy({batch: sources}) for batch, sources in bundle.items()]
        return all(verdicts)
    names = " ".join(batch.name for batch in bundle)
    findings = re.sub(r"\d+ warnings? generated\.\n", "", run.stdout)
    print(f"clang-tidy {names}: {time.monotonic() - start:.0f} s\n{findings}", end="", flush=True)
    return run.returncode == 0


def main() -> int:
    sources = {Path(name).resolve() for name in sys.argv[1:]}
    batches = batches_of(sources)
    for source in sorted(sources.difference(*batches.values())):
        print(f"clang-tidy {source.relative_to(ROOT)}: skipped, as the build does not compile it")
    largest_first = sorted(bundles_of(batches), key=size_of, reverse=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(is_tidy, largest_first))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
