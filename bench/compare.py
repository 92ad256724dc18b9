"""Times kiln and whichever peers are installed on the same work, and prints them side by side."""

import argparse
import dataclasses
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

import batch
import commands
import devices
import file_formats
import targets
import textures
import thumbnails
from figures import Figure, limit_ms, peers_of

PEERS = Path(__file__).parent / "peers"
PREVIEW = Path(__file__).parent / "preview.js"
# These run only when --only starts with their name.
SUITES_WITHOUT_PEERS = ("scaling", "placement", "huge")
CATALOGUE, BATCH, CLUSTER, CODECS, DEVICES = "catalogue", "batch", "cluster", "codecs", "devices"
MEASURING, TEXTURES, THUMBNAILS = "measuring", "textures", "thumbnails"


def figures_in(output: str) -> list[Figure]:
    return [Figure(**json.loads(line)) for line in output.splitlines() if line.startswith("{")]


def figures_of_peer(command: list[str]) -> list[Figure]:
    """A peer that is not installed has none."""
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        print(f"{' '.join(command[:2])}: {run.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
    return figures_in(run.stdout)


def figures_on_a_cluster(package_folder: Path, only: str) -> list[Figure]:
    command = [sys.executable, str(PEERS.with_name("cluster.py")), only]
    environment = os.environ | {"PYTHONPATH": str(package_folder)}
    return figures_in(subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout)


def peer_commands(side: str, folder: Path) -> Iterator[list[str]]:
    """Scripts are named for the side that they run on: cpu_*.py and gpu_*.py."""
    for script in sorted(PEERS.glob(f"{side}_*.py")):
        yield [sys.executable, str(script)]
    if side == "gpu" and shutil.which("nvcc"):
        program = str(folder / "npp")
        subprocess.run(["nvcc", "-O2", "-std=c++17", str(PEERS / "npp.cu"), "-o", program,
                        "-lnppif", "-lnppig", "-lnppc"], check=True)
        yield [program]


def cost_of(figure: Figure) -> str:
    return f"{figure.ms:.4g}" + (f" ({figure.peak_mb:.0f} MB)" if figure.peak_mb else "")


def print_table(figures: list[Figure], wanted: dict[str, list[targets.Target]]) -> None:
    outcomes = {True: "met", False: "MISSED", None: "not judged"}
    print(f"| Work on {figures[0].device} | kiln, ms | Other libraries, ms | Speed-up over the fastest "
          "| Time / hardware limit | Target |")
    print("|---|--:|---|--:|--:|---|")
    own_figures = [figure for figure in figures if figure.who == "kiln"]
    for own in sorted(own_figures, key=lambda figure: not figure.work.startswith("limit")):
        peers, limit = peers_of(own, figures), limit_ms(own, figures)
        verdicts = [target.judge(own, figures) for target in wanted.get(own.work, [])]
        print("|", " | ".join([own.work, cost_of(own), ", ".join(f"{peer.who} {cost_of(peer)}" for peer in peers),
                               f"{peers[0].ms / own.ms:.2f}x" if peers else "",
                               f"{own.ms / limit:.2f}x" if limit else "",
                               "; ".join(f"{words}: {outcomes[met]}" for words, met in verdicts)]), "|")


def print_catalogue_summary(figures: list[Figure]) -> None:
    ratios = {own.work.removeprefix(f"{CATALOGUE}: "): peer.ms / own.ms for own in figures
              if own.who == "kiln" and own.work.startswith(CATALOGUE) for peer in peers_of(own, figures)}
    if ratios:
        slower = ", ".join(f"{work} ({ratio:.2f}x)" for work, ratio in ratios.items() if ratio < 1)
        print(f"\nOver {len(ratios)} cases the median is {statistics.median(ratios.values()):.2f}x as fast as GEGL, "
              f"and the target 4x. Slower than GEGL: {slower or 'none'}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--device", default="cpu", help="cpu, opencl or opencl:N")
    parser.add_argument("--only", default="",
                        help="run just the work whose name contains this; the long suites run only when named: "
                             + ", ".join((CATALOGUE, BATCH, CLUSTER, CODECS, DEVICES, MEASURING, TEXTURES, THUMBNAILS,
                                          *SUITES_WITHOUT_PEERS)))
    parser.add_argument("--photo", type=Path, help="a JPEG for the commands and the preview; by default one is made")
    parser.add_argument("--drawing", type=Path, help="an SVG file to draw, beside the generated one")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"), help="the folder of kiln and kiln-bench")
    parser.add_argument("--json", type=Path, help="write every figure to this file")
    options = parser.parse_args()

    side = "cpu" if options.device == "cpu" else "gpu"
    with tempfile.TemporaryDirectory() as folder:
        files = [f"folder={folder}", *([f"drawing={options.drawing}"] if options.drawing else [])]
        command = [options.programs / "kiln-bench", options.device, f"only={options.only}", *files]
        figures = figures_in(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)
        if side == "cpu":
            figures += commands.time_all(options.programs / "kiln", options.photo, options.only, Path(folder))
            if options.only in ("", "preview") and shutil.which("node"):
                photo = options.photo or commands.generated_photo(Path(folder) / "preview.jpg")
                figures += figures_of_peer(["node", str(PREVIEW), str(options.programs / "kiln"), str(photo)])
        if options.only.startswith(CATALOGUE):
            works = [figure.work for figure in figures if figure.work.startswith(CATALOGUE) and side == "cpu"]
            peer = [sys.executable, str(PEERS / "gegl_catalogue.py"), side, options.only, folder]
            figures += figures_of_peer([*peer, *works]) if works else []
        elif options.only.startswith(BATCH):
            figures += batch.time_all(options.programs / "kiln", options.photo, options.only, Path(folder))
        elif options.only.startswith(CODECS):
            figures += file_formats.time_all(options.programs / "kiln", options.photo, options.only, Path(folder))
        elif options.only.startswith(THUMBNAILS):
            figures += thumbnails.time_all(options.programs / "kiln", options.photo, options.only, Path(folder))
        elif options.only.startswith(TEXTURES):
            figures += textures.time_all(options.programs / "kiln", options.photo, options.only, Path(folder), side)
        elif options.only.startswith(DEVICES):
            figures += devices.time_all(options.programs, options.photo, options.only, Path(folder))
        elif options.only.startswith(CLUSTER):
            figures += figures_on_a_cluster(options.programs.resolve().parent / "python", options.only)
        elif not options.only.startswith(SUITES_WITHOUT_PEERS):
            for peer in peer_commands(side, Path(folder)):
                figures += figures_of_peer([*peer, side, options.only])

    if not any(options.only in figure.work for figure in figures):
        sys.exit(f"no work has '{options.only}' in its name")
    print_table(figures, targets.CPU if side == "cpu" else targets.GPU)
    print_catalogue_summary(figures)
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(figure) for figure in figures], indent=1))


if __name__ == "__main__":
    main()
