"""Reads the files of cases, and the list of graph files that are known to differ."""

import re
from dataclasses import dataclass
from itertools import product
from math import inf
from pathlib import Path
from typing import Iterator, Optional

from .inputs import INPUTS


@dataclass(frozen=True)
class KnownDifference:
    inputs: tuple[str, ...]
    levels: float
    # The greatest share of the pixels that may differ.
    share: float
    bounds: bool
    reason: str


@dataclass(frozen=True)
class Line:
    place: str
    # Each is a graph for kiln and one for GEGL.
    variants: list[tuple[str, str]]
    known: Optional[KnownDifference]

    def mentions(self, op: str) -> bool:
        return any(re.search(rf"(^|[\s<:\[]){re.escape(op)}($|[\s/>\]])", ours) for ours, _ in self.variants)


def expanded(text: str) -> Iterator[str]:
    """Every way to pick one of each `{a|b}`. Equal lists pick alike."""
    lists = list(dict.fromkeys(re.findall(r"\{([^{}]*)\}", text)))
    for picks in product(*(choices.split("|") for choices in lists)):
        picked: dict[str, str] = dict(zip(lists, picks))
        yield re.sub(r"\{([^{}]*)\}", lambda found: picked[found[1]], text)


def read_difference(text: str) -> KnownDifference:
    """From `grey translucent 12 3% bounds: the reason`, or from the reason alone."""
    limit = "|".join([*INPUTS, "bounds", r"[\d.]+%?"])
    found = re.fullmatch(rf"((?:(?:{limit})\s*)+):(.*)", text)
    limits, reason = (found[1].split(), found[2].strip()) if found else ([], text)
    numbers = [float(word) for word in limits if re.fullmatch(r"[\d.]+", word)]
    shares = [float(word[:-1]) / 100 for word in limits if word.endswith("%")]
    inputs = tuple(word for word in limits if word in INPUTS)
    return KnownDifference(inputs, min(numbers, default=inf), min(shares, default=1), "bounds" in limits, reason)


def read_lines(file: Path) -> Iterator[Line]:
    for number, line in enumerate(file.read_text().splitlines(), start=1):
        graphs, _, difference = re.sub(r"(^|\s)#.*", "", line).partition(" ! ")
        if graphs.strip():
            pairs = [[graph.strip() for graph in text.split(" == ")] for text in expanded(graphs)]
            known = read_difference(difference.strip()) if difference.strip() else None
            yield Line(f"{file.name}:{number}", [(pair[0], pair[-1]) for pair in pairs], known)


def read_known_graphs(file: Path) -> dict[str, KnownDifference]:
    """By the name of the graph's file. Each line is that name and a difference, which must have a limit in levels."""
    known = {}
    for line in read_lines(file):
        if line.known is None or line.known.levels == inf:
            raise ValueError(f"{line.place} needs a limit in levels and a reason, as in 'blur.xml ! 12: the reason'")
        known.update({name: line.known for name, _ in line.variants})
    return known
