"""How the package lives in a process: threads, signals, OpenCL and forks."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kiln


def output_of(script):
    command = [sys.executable, "-c", "import kiln, numpy as np\n" + textwrap.dedent(script)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=600).stdout.split()


def test_threads_share_an_engine_and_a_node():
    pixels = np.random.default_rng(1).random((200, 300), dtype=np.float32)
    blurred = kiln.from_array(pixels).then("gaussian-blur", std_dev=3)
    with ThreadPoolExecutor(4) as pool:
        rows = pool.map(lambda y: blurred.to_array(region=(0, y, 300, 10)), range(0, 200, 10))
    np.testing.assert_array_equal(np.concatenate(list(rows)), blurred.to_array(engine=kiln.Engine(tile=17, threads=1)))


def test_another_thread_runs_during_a_render_and_ctrl_c_stops_it(tmp_path):
    def press_ctrl_c_once_writing():
        while not any(str(tmp_path) in os.path.realpath(file) for file in os.scandir("/proc/self/fd")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    endless = kiln.from_op("checkerboard").then("crop", width=60000, height=600000).then("gaussian-blur")
    threading.Thread(target=press_ctrl_c_once_writing, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        endless.save(tmp_path / "endless.png")
    assert not list(tmp_path.iterdir())


def test_importing_opens_neither_opencl_nor_dask():
    script = """
        import sys
        def has_driver():
            return "pocl" in open("/proc/self/maps").read()
        node = kiln.from_array(np.ones((8, 8), "f4")).then("multiply", value=2)
        print(has_driver(), "dask" in sys.modules)
        print(node.to_array(engine=kiln.Engine(device="opencl")).sum(), has_driver())
    """
    assert output_of(script) == ["False", "False", "128.0", "True"]


def test_a_forked_child_renders_and_exits():
    script = """
        import os, sys
        node = kiln.from_array(np.ones((600, 600), "f4")).then("multiply", value=2, device="opencl")
        node.to_array()
        for _ in range(3):
            node.then("gaussian-blur").to_array(engine=kiln.Engine(device="cpu"))
            if os.fork() == 0:
                print(node.to_array().mean())
                try:
                    node.to_array(engine=kiln.Engine(device="opencl"))
                except kiln.Error as error:
                    print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0
    """
    assert output_of(script) == ["2.0", "True"] * 3


@pytest.mark.parametrize("radius", [1, 200])
def test_python_exits_while_a_daemon_thread_renders(radius):
    script = f"""
        import threading, time
        node = kiln.from_array(np.ones((600, 600), "f4")).then("bilateral-filter", blur_radius={radius})
        started = threading.Event()
        def render():
            while True:
                started.set()
                node.to_array(engine=kiln.Engine(device="cpu"))
        for _ in range(3):
            threading.Thread(target=render, daemon=True).start()
        started.wait()
        time.sleep(0.2)
        print("done")
    """
    assert output_of(script) == ["done"]
