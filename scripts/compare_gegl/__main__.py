import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Iterator, Optional

from .cases import KnownDifference, Line, read_known_graphs, read_lines
from .engines import Gegl, Kiln, Refusal, Result, with_input
from .inputs import INPUTS, write_inputs, write_png
from .measure import Distance, distance, encoded
from .parameters import compare_parameters

SCRIPTS = Path(__file__).resolve().parent.parent
KNOWN_GRAPHS = SCRIPTS / "compare_gegl/known-graphs.txt"
# How kiln refuses a graph for want of an op or of a file format.
LACKS = ("that kiln does not have", "unknown op 'gegl:json:", "not a kind of file that kiln reads")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/compare-gegl", description="Compares kiln's pixels with GEGL's.")
    parser.add_argument("names", nargs="*", help="a file of cases, an op, a folder of graphs or `parameters`")
    parser.add_argument("--kiln", type=Path, default=SCRIPTS.parent / "build/bin/kiln", help="the program to run")
    parser.add_argument("--device", default="cpu", help="where kiln runs")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs, and for both results where they differ")
    parser.add_argument("--verbose", "-v", action="store_true", help="list every case, and not only the failures")
    return parser.parse_args()


def chosen_lines(names: list[str]) -> Iterator[Line]:
    files = sorted((SCRIPTS / "compare-gegl.d").iterdir())
    every = [line for file in files for line in read_lines(file)]
    if not names:
        yield from every
    for name in names:
        named = [Path(name)] if Path(name).is_file() else [file for file in files if name in (file.name, file.stem)]
        lines = [line for file in named for line in read_lines(file)] or [line for line in every if line.mentions(name)]
        if not lines:
            sys.exit(f"compare-gegl: no file of cases is called '{name}', and no case has that op")
        yield from lines


def verdict_on(apart: Distance, known: Optional[KnownDifference], name: Optional[str]) -> str:
    if apart.same_bounds and apart.levels <= 1:
        return "same"
    if known is None or (known.inputs and name not in known.inputs):
        return "failed"
    is_within = apart.levels <= known.levels and apart.share <= known.share and (apart.same_bounds or known.bounds)
    return "known" if is_within else "failed"


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.kiln, self.gegl = Kiln(options.kiln.resolve(), options.device), Gegl()
        self.keeps, self.verbose = options.keep is not None, options.verbose
        self.counts: Counter[str] = Counter()

    def tell(self, verdict: str, message: str) -> None:
        self.counts[verdict] += 1
        if verdict == "failed" or self.verbose:
            print(f"{verdict:<7}{message}", flush=True)

    def run_case(self, line: Line, ours: str, theirs: str, name: Optional[str]) -> None:
        case = f"{line.place} {ours}" + (f" on {name}" if name else "")
        try:
            results = self.kiln.render(with_input(ours, name)), self.gegl.render(with_input(theirs, name))
        except Refusal as refusal:
            return self.tell("failed", f"{case}\n       {refusal}")
        apart = distance(*results)
        verdict = verdict_on(apart, line.known, name)
        self.tell(verdict, f"{case}\n       {apart.description}".rstrip())
        self.keep(verdict, f"{line.place.replace(':', '-')}-{self.counts.total()}-{name or 'source'}", results)

    def run_graph(self, file: Path, known: Optional[KnownDifference]) -> None:
        try:
            results = self.kiln.render_file(file), self.gegl.render_file(file)
        except Refusal as refusal:
            lacking = any(words in str(refusal) for words in LACKS)
            return self.tell("lacks" if lacking else "failed", f"{file.name}\n       {refusal}")
        apart = distance(*results)
        verdict = verdict_on(apart, known, None)
        if known and verdict == "same":
            return self.tell("failed", f"{file.name} is listed with a difference, and there is none: {known.reason}")
        self.tell(verdict, f"{file.name}\n       {apart.description}".rstrip())
        self.keep(verdict, file.stem, results)

    def keep(self, verdict: str, stem: str, results: tuple[Result, Result]) -> None:
        if self.keeps and verdict != "same":
            for engine, result in zip(("kiln", "gegl"), results):
                write_png(Path(f"{stem}-{engine}.png"), encoded(result.pixels))

    def run_line(self, line: Line) -> None:
        same_before, all_before = self.counts["same"], self.counts.total()
        for ours, theirs in line.variants:
            is_source = ours.split()[0].split(":")[-1] in self.kiln.sources
            for name in [None] if is_source else INPUTS:
                self.run_case(line, ours, theirs, name)
        if line.known and self.counts["same"] - same_before == self.counts.total() - all_before:
            self.tell("failed", f"{line.place} states a difference, and there is none: {line.known.reason}")


def main() -> int:
    options = read_options()
    if not options.kiln.is_file():
        sys.exit(f"compare-gegl: there is no {options.kiln}; build it first")
    folders = [name for name in options.names if Path(name).is_dir()]
    others = [name for name in options.names if name not in (*folders, "parameters")]
    graphs = [file for name in folders for file in sorted(Path(name).resolve().glob("*.xml"))]
    try:
        known_graphs = read_known_graphs(KNOWN_GRAPHS)
    except ValueError as fault:
        sys.exit(f"compare-gegl: {fault}")
    lines, comparison = list(chosen_lines(others)) if others or not options.names else [], Comparison(options)
    if "parameters" in options.names or not options.names:
        for finding in compare_parameters(comparison.gegl, comparison.kiln.ops):
            comparison.tell(*finding)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        write_inputs(folder)
        os.chdir(folder)
        for line in lines:
            comparison.run_line(line)
        for graph in graphs:
            comparison.run_graph(graph, known_graphs.get(graph.name))
    counts = comparison.counts
    if counts["lacks"]:
        print(f"{counts['lacks']} graphs need something that kiln does not have.")
    print(f"{counts['same']} cases match, {counts['known']} differ for a stated reason, and {counts['failed']} fail.")
    return 1 if counts["failed"] else 0


sys.exit(main())
