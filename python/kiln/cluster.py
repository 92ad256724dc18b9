"""Runs a graph file over a Zarr array on a Dask cluster, and writes the result as another."""

import argparse
import contextlib
import logging
import re
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ._core import Error
from ._engine import Engine
from ._steps import read_graph

__all__ = ["main"]

_TYPES = {"u8": "u1", "i8": "i1", "u16": "u2", "i16": "i2", "u32": "u4", "i32": "i4", "f16": "f2", "f32": "f4"}


def _count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _sides(text: str) -> list[int]:
    return [_count(side) for side in re.split(r"\s*[,x ]\s*", text.strip().lower())]


def _override(text: str) -> tuple[str, str]:
    target, equals, value = text.partition("=")
    if not equals or "." not in target:
        raise argparse.ArgumentTypeError(f"{text!r} is not ID.PARAM=VALUE")
    return target, value


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m kiln.cluster", description=__doc__)
    add = parser.add_argument
    add("graph", type=Path, help='the input replaces its node with id="input", or the loader that ends its main chain')
    add("input", help="a Zarr array, which every worker must be able to read")
    add("output", help="the Zarr array to make, which every worker must be able to write")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="compute only the chunks that the output lacks")
    existing.add_argument("--overwrite", action="store_true", help="replace an output that exists")
    add("--set", type=_override, action="append", default=[], metavar="ID.PARAM=VALUE", help="override a parameter")
    add("--axes", type=str.lower, choices=["yx", "yxc", "zyx", "zyxc"], help="what the input's axes mean")
    add("--type", type=str.lower, choices=_TYPES, help="the output's sample type")
    add("--chunks", type=_sides, metavar="Z,Y,X", help="the output's chunks; by default they follow the input's")
    cluster = parser.add_mutually_exclusive_group()
    cluster.add_argument("--scheduler", metavar="ADDRESS", help="of a running cluster; by default a local one starts")
    cluster.add_argument("--workers", type=_count, metavar="N", help="the processes of the local cluster")
    add("--threads", type=_count, metavar="N", help="for each worker")
    add("--device", help="for each worker: auto, cpu, opencl or opencl:N")
    add("--memory", metavar="SIZE", help="the budget for the tiles of one task, as 256M or 2G")
    add("--device-memory", metavar="SIZE", help="the same on the OpenCL device")

    options = parser.parse_args(arguments)
    try:
        options.engine = Engine(
            device=options.device, threads=options.threads, memory=options.memory, device_memory=options.device_memory
        )
    except Error as error:
        parser.error(str(error))
    return options


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


class _Progress:
    """A bar on a terminal, and elsewhere a line now and then."""

    def __init__(self, total: int) -> None:
        self._total, self._start, self._shown = total, time.monotonic(), 0.0
        self._on_terminal = sys.stderr.isatty()

    def show(self, done: int) -> None:
        elapsed = time.monotonic() - self._start
        if done < self._total and elapsed - self._shown < (0.1 if self._on_terminal else 10):
            return
        self._shown = elapsed
        left = elapsed * (self._total - done) / done
        text = f"{done} of {self._total} blocks" + (f", {_clock(left)} left" if left else f" in {_clock(elapsed)}")
        if self._on_terminal:
            text = f"\r[{'#' * (40 * done // self._total):40}] {text}\x1b[K"
        print(text, end="" if self._on_terminal and left else "\n", file=sys.stderr, flush=True)


def _leave_ctrl_c_to_the_command() -> None:
    """A terminal sends it to local workers too, and each would print a traceback."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextlib.contextmanager
def _client(options: argparse.Namespace) -> Iterator[Any]:
    from distributed import Client, LocalCluster

    with contextlib.ExitStack() as stack:
        cluster = options.scheduler or stack.enter_context(
            LocalCluster(
                n_workers=options.workers,
                threads_per_worker=options.threads,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
            )
        )
        client = stack.enter_context(Client(cluster))
        if not options.scheduler:
            client.run(_leave_ctrl_c_to_the_command)
        yield client


def _run(options: argparse.Namespace) -> None:
    from distributed import as_completed

    from . import _zarr

    graph, *saves = read_graph(options.graph, dict(options.set))
    if saves:
        raise Error(f"{options.graph}: it has save nodes, and a cluster writes only the Zarr array; remove them")
    input, output = Path(_zarr.located(options.input)), Path(_zarr.located(options.output))
    if input.is_relative_to(output) or output.is_relative_to(input):
        raise Error(f"{options.output} would overwrite the input while that is being read; name another output")
    job = _zarr.Job.plan(graph, options.input, options.axes, _TYPES.get(options.type), options.chunks)

    with _client(options) as client:
        array = job.open_output(options.output, resume=options.resume, overwrite=options.overwrite)
        threads = sum(client.nthreads().values())
        tasks, keys, blocks = job.tasks(array, options.output, options.engine, max(threads, 1))
        if len(keys) < blocks:
            print(f"{blocks - len(keys)} of {blocks} blocks are there already", file=sys.stderr)
        if keys and not threads:
            print("waiting for workers to join the cluster", file=sys.stderr)
        progress = _Progress(len(keys))
        for done, future in enumerate(as_completed(client.get(tasks, keys, sync=False) if keys else []), start=1):
            if future.status != "finished":
                future.result()
            future.release()  # or Dask would write the block again if its worker died
            progress.show(done)
    _zarr.remove_leftovers(options.output)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 if the output is whole, 1 if not, and 2 for a wrong call."""
    options = _parse(arguments)
    try:
        _run(options)
    except KeyboardInterrupt:
        print("kiln: stopped; --resume goes on from here", file=sys.stderr)
    except ModuleNotFoundError as error:
        print(f"kiln: {error}; a cluster needs kiln, dask, distributed and zarr on every machine", file=sys.stderr)
    except Exception as error:  # whatever a worker, a store or a codec raised
        print(f"kiln: {error if isinstance(error, (Error, OSError)) else repr(error)}", file=sys.stderr)
    else:
        return 0
    return 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
