"""Draws how kiln's cost grows, from the figures of `scripts/bench --only scaling --json FILE`."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt
from figures import Figure

Line = list[tuple[float, Figure]]
AXES = {"side": "side of the picture, pixels", "sigma": "sigma, pixels", "threads": "threads"}


def lines_along(axis: str, figures: list[Figure]) -> dict[str, Line]:
    lines = defaultdict(list)
    for figure in figures:
        if match := re.fullmatch(f"scaling with {axis}: (.*) at (.*)", figure.work):
            lines[match[1]].append((float(match[2]), figure))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", type=Path, help="the picture to write")
    parser.add_argument("runs", nargs="+", metavar="TITLE=FILE", help="a row of the chart, and its figures")
    options = parser.parse_args()

    chart, rows = plt.subplots(len(options.runs), len(AXES), figsize=(12, 3.2 * len(options.runs)), squeeze=False,
                               constrained_layout=True)
    for row, run in zip(rows, options.runs):
        title, _, file = run.partition("=")
        figures = [Figure(**fields) for fields in json.loads(Path(file).read_text())]
        for plot, (axis, label) in zip(row, AXES.items()):
            lines = lines_along(axis, figures)
            if not lines:
                plot.remove()
                continue
            for name, line in lines.items():
                costs = [line[0][1].ms / figure.ms if axis == "threads" else figure.ms * 1e6 / figure.pixels
                         for _, figure in line]
                plot.plot([at for at, _ in line], costs, marker="o", markersize=3, label=name)
            plot.set(title=title, xlabel=label, ylabel="times as fast as one" if axis == "threads" else "ns a pixel")
            plot.set_xscale("log", base=2)
            plot.xaxis.set_major_formatter("{x:g}")
            if axis == "side":
                plot.set_yscale("log", base=2)
                plot.yaxis.set_major_formatter("{x:.2g}")
            else:
                plot.set_ylim(bottom=0)
            if len(lines) > 1:
                plot.legend(fontsize="small", frameon=False)
            plot.grid(alpha=0.3)
    chart.savefig(options.chart, dpi=90)


if __name__ == "__main__":
    main()
