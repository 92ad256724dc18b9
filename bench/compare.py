"""Times kiln and whichever peers are installed on the same work, and prints them side by side."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator, TypedDict

PEERS = Path(__file__).parent / "peers"


class Figure(TypedDict):
    work: str
    who: str
    device: str
    ms: float


def figures_from(command: list[str]) -> list[Figure]:
    """A peer that is not installed has no figures."""
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        print(f"{' '.join(command)}: {run.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
    return [json.loads(line) for line in run.stdout.splitlines() if line.startswith("{")]


def peer_commands(side: str, folder: Path) -> Iterator[list[str]]:
    """Scripts are named for the side that they run on: cpu_*.py and gpu_*.py."""
    for script in sorted(PEERS.glob(f"{side}_*.py")):
        yield [sys.executable, str(script)]
    if side == "gpu" and shutil.which("nvcc"):
        program = str(folder / "npp")
        subprocess.run(["nvcc", "-O2", "-std=c++17", str(PEERS / "npp.cu"), "-o", program,
                        "-lnppif", "-lnppig", "-lnppc"], check=True)
        yield [program]


def print_table(own: list[Figure], others: list[Figure]) -> None:
    print(f"| Work on {own[0]['device']} | kiln, ms | Peers, ms | Against the best |\n|---|--:|---|--:|")
    for figure in own:
        peers = sorted((peer for peer in others if peer["work"] == figure["work"]), key=lambda peer: peer["ms"])
        times = ", ".join(f"{peer['who']} {peer['ms']:.4g}" for peer in peers)
        ratio = f"{peers[0]['ms'] / figure['ms']:.2f}x" if peers else ""
        print(f"| {figure['work']} | {figure['ms']:.4g} | {times} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu, opencl or opencl:N")
    parser.add_argument("--only", default="", help="run just the work whose name contains this")
    parser.add_argument("--drawing", help="an SVG file to draw, beside the generated one")
    parser.add_argument("--program", default="build/bin/kiln-bench", help="the program that times kiln")
    parser.add_argument("--json", type=Path, help="write every figure to this file")
    options = parser.parse_args()

    files = [f"drawing={options.drawing}"] if options.drawing else []
    command = [options.program, options.device, f"only={options.only}", *files]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    figures: list[Figure] = [json.loads(line) for line in lines]
    side = "cpu" if options.device == "cpu" else "gpu"
    with tempfile.TemporaryDirectory() as folder:
        for peer in peer_commands(side, Path(folder)) if not options.only.startswith(("placement", "huge")) else ():
            figures += figures_from([*peer, side, options.only])

    own = [figure for figure in figures if figure["who"] == "kiln"]
    if not own:
        sys.exit(f"no work has '{options.only}' in its name")
    print_table(own, [figure for figure in figures if figure["who"] != "kiln"])
    if options.json:
        options.json.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
