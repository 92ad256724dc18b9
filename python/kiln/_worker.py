"""The engine of the Dask worker that a task finds itself on."""

import sys
from dataclasses import asdict
from typing import Any

import dask.config

from ._engine import Engine


def local_engine(asked: Engine | None) -> Engine:
    """What the caller left open comes from this worker's Dask configuration, or else from its threads and memory."""
    options: dict[str, Any] = {}
    if "distributed" in sys.modules:
        try:
            worker = sys.modules["distributed"].get_worker()
        except ValueError:
            pass  # one of Dask's schedulers without workers
        else:
            threads, memory = worker.state.nthreads, worker.memory_manager.memory_limit or 0
            # Each thread may be in a render, and most of the memory is for Dask's chunks.
            options = {"threads": threads, "memory": memory // 4 // threads}
    for name, value in asdict(asked or Engine()).items():
        options[name] = dask.config.get(f"kiln.{name}", options.get(name)) if value is None else value
    return Engine(**options)
