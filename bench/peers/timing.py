"""What the peers' scripts share. Each is run as `SCRIPT cpu|gpu [TEXT]`, and skips work whose name lacks TEXT."""

import json
import statistics
import sys
import time
from typing import Callable

ON_CPU = sys.argv[1] == "cpu"
PICTURE_SIDE = 4096 if ON_CPU else 8192
VOLUME_SIDE = 256 if ON_CPU else 512
LONG_SUITE = "measuring"


def wanted(work: str) -> bool:
    """The long suite of measuring runs only when TEXT starts with its name."""
    only = sys.argv[2] if len(sys.argv) > 2 else ""
    return only in work and only.startswith(LONG_SUITE) == work.startswith(LONG_SUITE)


def seconds_of(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def report(work: str, who: str, run: Callable[[], object]) -> None:
    """Prints the median time after a warm-up. `run` must wait for its result."""
    if not wanted(work):
        return
    warm_up = seconds_of(run)
    # On the CPU, work of several seconds gains nothing from a warm-up.
    count = 0 if ON_CPU and warm_up > 3 else min(max(int(1 / warm_up), 3), 51)
    times = [seconds_of(run) for _ in range(count)] or [warm_up]
    print(json.dumps({"work": work, "who": who, "ms": statistics.median(times) * 1e3}), flush=True)
