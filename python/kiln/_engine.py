"""Where graphs run: the engines of this process, and what becomes of them in a forked child."""

import os
import re
import threading
import warnings
from dataclasses import dataclass

from . import _core
from ._core import Error


class KilnWarning(UserWarning):
    """Something that did not stop the work, such as values that were clamped."""


@dataclass(frozen=True, kw_only=True)
class Engine:
    """Says where and how graphs run. Equal values stand for one engine in a process, which starts on first use.

    `device` is "auto", "cpu", "opencl" or "opencl:N". `tile` forces tiles of at most that many pixels a side. The
    budgets for pixels are in bytes, or text such as "256M". What is left out suits the machine or the Dask worker.
    With a `sandbox`, graphs may read and write files only inside that folder.
    """

    device: str | None = None
    threads: int | None = None
    tile: int | None = None
    memory: int | str | None = None
    device_memory: int | str | None = None
    sandbox: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|cpu|opencl(:\d+)?", _device_of(self)):
            raise Error(f"{self.device!r} is no device: say auto, cpu, opencl or opencl:N")
        for name, count in (("threads", self.threads), ("tile", self.tile)):
            if count is not None and not (0 <= count < 2**31 and count == int(count)):
                raise Error(f"{name} is a positive whole number, not {count!r}")
        _bytes_in(self.memory)
        _bytes_in(self.device_memory)
        if self.sandbox is not None:
            object.__setattr__(self, "sandbox", _absolute_folder(self.sandbox))


def _device_of(engine: Engine) -> str:
    return str(engine.device or "auto").strip().lower()


def _absolute_folder(folder: str | os.PathLike[str]) -> str:
    """The engine may start later, or on another machine, from another working folder."""
    name = os.fsdecode(folder)
    if not name or "\0" in name:
        raise Error(f"sandbox is the name of a folder, or None, not {name!r}")
    return os.path.join(os.getcwd(), name)


def _bytes_in(size: int | str | None) -> int:
    found = re.fullmatch(r"(\d{1,15}(?:\.\d*)?) *(?:([kmgt])i?)?b?", str(size or 0).strip().lower())
    if not found:
        raise Error(f"{size!r} is no size: give bytes, or text such as '256M' or '2G'")
    return min(int(float(found[1]) * 1024 ** " kmgt".index(found[2] or " ")), 2**62)


class _Process:
    """The engines that have started. A forked child lacks the threads of its parent's pool and OpenCL driver."""

    # Each keeps buffers, so a program that tries many options holds only the latest.
    MOST_ENGINES = 4

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.started: dict[Engine, _core.Renderer] = {}
        self.lost_threads = self.lost_opencl = self.used_opencl = False

    def renderer(self, engine: Engine) -> _core.Renderer:
        with self.lock:
            self.started[engine] = self.started.pop(engine) if engine in self.started else self._start(engine)
            if len(self.started) > self.MOST_ENGINES:
                self.used_opencl |= self.started.pop(next(iter(self.started))).opened_opencl()
            return self.started[engine]

    def _start(self, engine: Engine) -> _core.Renderer:
        device, threads = _device_of(engine), int(engine.threads or 0)
        if device.startswith("opencl") and self.lost_opencl:
            raise Error("OpenCL does not survive a fork: start this process with multiprocessing's spawn method")
        self.used_opencl |= device.startswith("opencl")
        if self.lost_threads:
            device, threads = "cpu" if device == "auto" else device, 1
        budgets = _bytes_in(engine.memory), _bytes_in(engine.device_memory)
        return _core.Renderer(device, threads, int(engine.tile or 0), *budgets, os.fsencode(engine.sandbox or ""))

    def after_fork(self) -> None:
        self.lock = threading.Lock()
        self.lost_threads |= bool(self.started)
        self.lost_opencl |= self.used_opencl or any(renderer.opened_opencl() for renderer in self.started.values())
        self.started = {}


_process = _Process()
os.register_at_fork(after_in_child=_process.after_fork)


def renderer_for(engine: Engine | None) -> _core.Renderer:
    if not isinstance(engine, Engine | None):
        raise TypeError(f"engine takes a kiln.Engine, as kiln.Engine(device='cpu'), not {engine!r}")
    return _process.renderer(engine or Engine())


def warn_of(messages: list[str]) -> None:
    """For a function that a public one calls, so that the warning points at the user's line."""
    for message in messages:
        warnings.warn(message, KilnWarning, stacklevel=4)
