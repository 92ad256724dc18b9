"""A 3-D Gaussian over a Zarr array on a local Dask cluster: against SciPy, and on more and more workers.

It is run as `cluster.py [TEXT]` with the package kiln on PYTHONPATH, skips work whose name lacks TEXT, and prints a
line of JSON for each figure. Times run from making Dask's graph to its last chunk. No array is compressed.
"""

import functools
import json
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
import numpy as np
import zarr
from distributed import Client, LocalCluster, wait
from scipy import ndimage

import kiln

SIGMA = 4
CHUNK = 256
WORKERS = [count for count in (1, 2, 4, 8) if count <= len(os.sched_getaffinity(0))]

Filter = Callable[[Any], Any]


def with_kiln(volume: Any) -> Any:
    blurred = kiln.from_dask(volume).then("gaussian-blur", std_dev=SIGMA, std_dev_z=SIGMA)
    return blurred.to_dask(engine=kiln.Engine(device="cpu"))


def with_scipy(volume: Any) -> Any:
    blur = functools.partial(ndimage.gaussian_filter, sigma=SIGMA, mode="nearest", output=np.float32)
    return volume.map_overlap(blur, depth=4 * SIGMA, boundary="none", dtype=np.float32)


FILTERS = {"kiln": with_kiln, "SciPy": with_scipy}


def new_array(path: Path, shape: tuple[int, ...], dtype: str) -> Any:
    version = {} if zarr.__version__.startswith("2.") else {"zarr_format": 2}
    return zarr.open_array(str(path), mode="w", shape=shape, chunks=CHUNK, dtype=dtype, compressor=None, **version)


def generated_volume(path: Path, chunks: tuple[int, int, int]) -> Any:
    volume = new_array(path, tuple(CHUNK * count for count in chunks), "u2")
    noise = np.random.default_rng(1).integers(0, 4096, (CHUNK,) * 3, np.uint16)
    for index in np.ndindex(chunks):
        volume[tuple(slice(i * CHUNK, (i + 1) * CHUNK) for i in index)] = noise
    return volume


def report(work: str, who: str, seconds_of_a_run: Callable[[], float]) -> None:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 5:
        times.append(seconds_of_a_run())
    print(json.dumps({"work": work, "who": who, "ms": statistics.median(times) * 1e3, "device": "cpu"}), flush=True)


def seconds_in_memory(filter: Filter, held: Any) -> float:
    start = time.perf_counter()
    result = filter(held).persist()
    wait(result)
    return time.perf_counter() - start


def seconds_to_zarr(filter: Filter, volume: Any, path: Path) -> float:
    result = new_array(path, volume.shape, "f4")
    start = time.perf_counter()
    da.store(filter(da.from_zarr(volume)), result, lock=False)
    return time.perf_counter() - start


def check_and_warm_up() -> None:
    volume = da.from_array(np.random.default_rng(1).random((96, 96, 96), np.float32), chunks=24)
    error = abs(with_kiln(volume) - with_scipy(volume)).max().compute()
    if not error <= 1e-3:
        raise SystemExit(f"the blur is wrong by {error:.3g}")


def time_all(client: Any, only: str, folder: Path) -> None:
    check_and_warm_up()
    volume = generated_volume(folder / "volume.zarr", (2, 3, 4) if max(WORKERS) <= 2 else (4, 4, 4))
    result = folder / "result.zarr"

    if only in (work := "cluster: 3-D Gaussian, decoded already"):
        held = da.from_zarr(volume).persist()
        wait(held)
        for who, filter in FILTERS.items():
            report(work, who, functools.partial(seconds_in_memory, filter, held))
        client.cancel(held)
    if only in (work := "cluster: 3-D Gaussian, Zarr to Zarr"):
        for who, filter in FILTERS.items():
            report(work, who, functools.partial(seconds_to_zarr, filter, volume, result))
    for count in reversed(WORKERS):
        if only in (work := f"cluster: Zarr to Zarr, workers: {count}"):
            client.cluster.scale(count)
            while len(client.nthreads()) != count:
                time.sleep(0.1)
            report(work, "kiln", functools.partial(seconds_to_zarr, with_kiln, volume, result))


def main() -> None:
    cluster = LocalCluster(
        n_workers=max(WORKERS),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    with cluster, Client(cluster) as client, tempfile.TemporaryDirectory() as folder:
        time_all(client, "".join(sys.argv[1:]), Path(folder))


if __name__ == "__main__":
    main()
