"""The figures that kiln's program and the peers' print, a line of JSON each, and what follows from them."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Figure:
    work: str
    who: str
    ms: float
    device: str = ""
    # The least that the work must do, where kiln's program knows it.
    pixels: float = 0
    bytes: float = 0
    multiply_adds: float = 0
    # Of a whole command.
    peak_mb: float = 0
    file_mb: float = 0


def peers_of(own: Figure, figures: list[Figure]) -> list[Figure]:
    """The fastest first."""
    return sorted((one for one in figures if one.work == own.work and one.who != "kiln"), key=lambda one: one.ms)


def limit_ms(own: Figure, figures: list[Figure]) -> Optional[float]:
    """How long the work's bytes take to copy, or its multiply-adds to do, at the best rate measured in this run."""
    def at_rate_of(limit: str, amount: str) -> float:
        measured = [one for one in figures if one.work == limit]
        share: float = getattr(own, amount) / max(getattr(one, amount) for one in measured)
        return share * min(one.ms for one in measured)

    if not own.bytes:
        return None
    return max(at_rate_of("limit: copy", "bytes"), at_rate_of("limit: multiply-add", "multiply_adds"))
