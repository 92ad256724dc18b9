"""Runs clang-tidy over the given sources, a few folders at a time.

Most of clang-tidy's time goes into headers, so the sources of a folder are included into one file and share that
cost. Names in anonymous namespaces must therefore be unique within a folder. Small folders are first tried together,
and only if that fails, as when their names clash, one by one.

A folder that has passed is skipped until something that clang-tidy reads for it changes.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Iterable, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
BUNDLE_BYTES = 64_000
# It holds an empty file for each pass, named by the folder's fingerprint.
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kiln-tidy")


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
    return {batch: sorted(sources) for batch, sources in batches.items()}


def unity_of(sources: Iterable[Path]) -> str:
    return "".join(f'#include "{source}"\n' for source in sources)


@cache
def digest_of(file: str) -> str:
    return hashlib.sha256(Path(file).read_bytes()).hexdigest()


def fingerprint_of(batch: Batch, sources: list[Path]) -> str:
    """A hash of all that decides clang-tidy's verdict. It is the same in any checkout."""
    command = ["c++", "-M", "-MT", "", "-x", "c++", "-", *batch.flags]
    rule = subprocess.run(command, input=unity_of(sources), stdout=subprocess.PIPE, text=True, check=True).stdout
    included = shlex.split(rule.replace("\\\n", " "))[1:]
    files = [shutil.which("clang-tidy") or sys.exit("clang-tidy is not installed"), f"{ROOT}/.clang-tidy", *included]
    facts = [*batch.flags, *(f"{file} {digest_of(file)}" for file in files)]
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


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


def is_tidy(bundle: Batches, passes: dict[Batch, Path]) -> bool:
    start = time.monotonic()
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unity:
        unity.write(unity_of(chain(*bundle.values())))
        unity.flush()
        flags = next(iter(bundle)).flags
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", unity.name, "--", *flags]
        run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode != 0 and len(bundle) > 1:
        verdicts = [is_tidy({batch: sources}, passes) for batch, sources in bundle.items()]
        return all(verdicts)
    names = " ".join(batch.name for batch in bundle)
    findings = re.sub(r"\d+ warnings? generated\.\n", "", run.stdout)
    print(f"clang-tidy {names}: {time.monotonic() - start:.0f} s\n{findings}", end="", flush=True)
    if run.returncode == 0:
        for batch in bundle:
            passes[batch].touch()
    return run.returncode == 0


def main() -> int:
    sources = {Path(name).resolve() for name in sys.argv[1:]}
    batches = batches_of(sources)
    for source in sorted(sources.difference(*batches.values())):
        print(f"clang-tidy {source.relative_to(ROOT)}: skipped, as the build does not compile it")
    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        fingerprints = pool.map(fingerprint_of, batches, batches.values())
        passes = {batch: PASSES / fingerprint for batch, fingerprint in zip(batches, fingerprints)}
        changed = {batch: sources for batch, sources in batches.items() if not passes[batch].exists()}
        print(f"clang-tidy: {len(batches) - len(changed)} of {len(batches)} folders have passed before", flush=True)
        largest_first = sorted(bundles_of(changed), key=size_of, reverse=True)
        results = list(pool.map(lambda bundle: is_tidy(bundle, passes), largest_first))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
