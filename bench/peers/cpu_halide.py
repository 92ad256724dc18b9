"""Halide on all cores, scheduled by hand. The code is in halide/.

`cpu_halide.py build PROGRAM` only builds the peer, into a program that runs without Halide. If one named halide-peer is
on the PATH, it is used instead of a new build.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import wanted

SOURCES = Path(__file__).parent / "halide"
HEADERS = Path("/usr/include/halide14")
WORKS = ("blurs: sigma 2, floats", "blurs: unsharp-mask, floats", "blurs: unsharp-mask, data")


def build(program: Path) -> Path:
    if not HEADERS.exists():
        sys.exit("Halide 14 is not installed")
    compiler = ["c++", "-std=c++17", f"-I{HEADERS}"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([*compiler, SOURCES / "pipelines.cpp", "-lHalide14", "-o", folder / "pipelines"], check=True)
        subprocess.run([folder / "pipelines", folder], check=True)
        subprocess.run([*compiler, "-O2", f"-I{folder}", SOURCES / "main.cpp", *sorted(folder.glob("*.a")), "-pthread",
                        "-ldl", "-o", program], check=True)
    return program


if sys.argv[1] == "build":
    build(Path(sys.argv[2]))
elif any(wanted(work) for work in WORKS):
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([shutil.which("halide-peer") or build(Path(scratch) / "halide-peer"), *sys.argv[1:]], check=True)
