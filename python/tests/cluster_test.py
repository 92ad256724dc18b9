"""A real cluster of worker processes on loopback, and the command that drives one."""

import logging
import os
import re
import signal
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster
from graphs import GRAPHS, VOLUME

import kiln
from kiln import cluster

GRAPH = """<kiln>
  <gaussian-blur id="soft" std-dev="2" std-dev-z="1" units="physical"/>
  <noise-hurl seed="3" pct-random="20"/>
  <load path="missing.nii" spacing="1 1 0.5"/>
</kiln>"""
EXPECTED = kiln.from_xml(GRAPH, input=kiln.from_array(VOLUME, spacing=(1, 1, 0.5))).to_array()


@pytest.fixture(scope="module")
def client():
    local = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
    with local, Client(local, timeout=300) as client:
        yield client


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "graph.xml").write_text(GRAPH)
    zarr.open_array("in.zarr", mode="w", shape=VOLUME.shape, chunks=(8, 8, 8), dtype="f4")[:] = VOLUME
    return tmp_path


@pytest.fixture
def command(client, folder, capsys):
    def run(*flags, files="graph.xml in.zarr out.zarr"):
        status = cluster.main([*files.split(), "--scheduler", client.scheduler.address, *flags])
        return status, capsys.readouterr().err

    return run


def chunk_files(folder):
    return sorted(file for file in (folder / "out.zarr").rglob("[0-9]*") if file.is_file())


@pytest.mark.parametrize("name", GRAPHS)
def test_workers_get_the_single_machine_result(client, name):
    lazy = GRAPHS[name](kiln.from_dask(da.from_array(VOLUME, 16))).to_dask()
    np.testing.assert_array_equal(client.compute(lazy).result(), GRAPHS[name](kiln.from_array(VOLUME)).to_array())


def test_each_worker_has_one_engine_with_its_own_options(client):
    def engines():
        from kiln._engine import _process

        return [(engine.device, engine.threads) for engine in _process.started]

    def configure(device):
        dask.config.set({"kiln.device": device})

    first, second = client.nthreads()
    lazy = kiln.from_dask(da.from_array(VOLUME, 16)).then("multiply", value=2).to_dask()
    client.run(lambda: sys.modules["kiln._engine"]._process.started.clear() if "kiln" in sys.modules else None)
    client.run(configure, "opencl", workers=[second])
    for worker in (first, second):
        np.testing.assert_array_equal(client.compute(lazy, workers=[worker]).result(), 2 * VOLUME)
        lazy = kiln.from_dask(da.from_array(VOLUME, 15)).then("multiply", value=2).to_dask()
    client.run(configure, None)
    assert client.run(engines) == {first: [(None, 1)], second: [("opencl", 1)]}


def test_the_command_starts_a_cluster_of_its_own(folder):
    call = [sys.executable, "-m", "kiln.cluster", "graph.xml", "in.zarr", "out.zarr", "--workers", "1"]
    progress = subprocess.run(call, stderr=subprocess.PIPE, text=True, check=True).stderr
    assert "blocks in 0:" in progress
    output = zarr.open("out.zarr", mode="r")
    assert output.chunks == (8, 8, 8)
    np.testing.assert_array_equal(output[:], EXPECTED)


def test_resuming_computes_only_what_is_missing(command, folder):
    assert command()[0] == 0
    *kept, last = chunk_files(folder)
    last.unlink()
    written = kept[0].stat().st_ino
    assert "--resume" in command()[1]
    assert "not of this job" in command("--resume", "--set", "soft.std-dev=3")[1]

    status, messages = command("--resume")
    assert (status, "1 of 1 blocks in" in messages, kept[0].stat().st_ino) == (0, True, written)
    np.testing.assert_array_equal(zarr.open("out.zarr", mode="r")[:], EXPECTED)
    assert command("--resume")[0] == 0


def test_chunks_of_zeros_count_as_done(command, folder):
    (folder / "graph.xml").write_text("<kiln><multiply value='0'/><load/></kiln>")
    assert command()[0] == 0
    assert re.fullmatch(r"(\d+) of \1 blocks are there already\n", command("--resume")[1])


def test_the_output_may_have_another_size_type_and_chunks(command, folder):
    assert command()[0] == 0
    (folder / "graph.xml").write_text("<kiln><window/><downsample axes='xyz'/><nop id='input'/></kiln>")
    assert command("--overwrite", "--type", "u16", "--chunks", "4,5,6")[0] == 0
    output = zarr.open("out.zarr", mode="r")
    assert (output.chunks, output.dtype) == ((4, 5, 6), np.uint16)
    np.testing.assert_array_equal(output[:], kiln.from_xml("graph.xml", input=VOLUME).to_array("u2"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("graph.xml missing.zarr out.zarr", "no Zarr array here"),
        ("graph.xml group.zarr out.zarr", "name one of its arrays: group.zarr/0"),
        ("graph.xml in.zarr ./in.zarr/", "would overwrite the input"),
        ("graph.xml in.zarr group.zarr", "exists and is no Zarr array"),
        ("graph.xml in.zarr graph.xml", "exists and is no Zarr array"),
        ("missing.xml in.zarr out.zarr", "missing.xml"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(command, folder, files, message):
    zarr.open_group("group.zarr", mode="w").zeros(name="0", shape=(5, 5, 5))
    before = sorted(folder.rglob("*"))
    status, messages = command("--overwrite", files=files)
    assert status == 1
    assert message in messages
    assert sorted(folder.rglob("*")) == before


def test_a_damaged_chunk_fails_the_command(command, folder):
    max(file for file in (folder / "in.zarr").rglob("[0-9]*") if file.is_file()).write_bytes(b"damaged" * 9)
    assert command()[0] == 1


def test_a_worker_that_is_killed_mid_run_changes_nothing(client, command, folder):
    def kill_the_first_to_finish_two_renders(tombstone):
        from kiln._render import Built

        # A survivor would otherwise try to reach the dead worker for half a minute. It retries a fetch that fails.
        dask.config.set({"distributed.comm.timeouts.connect": "5s"})
        render, finished = Built.render, []

        def fatal_render(*arguments):
            finished.append(render(*arguments))
            if len(finished) == 2 and not tombstone.exists():
                tombstone.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return finished[-1]

        Built.render = fatal_render

    client.run(kill_the_first_to_finish_two_renders, folder / "killed by the command")
    assert command()[0] == 0
    assert (folder / "killed by the command").exists()
    np.testing.assert_array_equal(zarr.open("out.zarr", mode="r")[:], EXPECTED)

    client.wait_for_workers(2, timeout=300)
    client.run(kill_the_first_to_finish_two_renders, folder / "killed")
    names = ["blur", "noise", "fill", "downsample", "convolution"]
    lazy = [GRAPHS[name](kiln.from_dask(da.from_array(VOLUME, 16))).to_dask() for name in names]
    for name, computed in zip(names, client.gather(client.compute(lazy)), strict=True):
        np.testing.assert_array_equal(computed, GRAPHS[name](kiln.from_array(VOLUME)).to_array())
    assert (folder / "killed").exists()
