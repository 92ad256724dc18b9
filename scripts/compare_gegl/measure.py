"""How far two results are apart, in 8-bit levels."""

from typing import NamedTuple

import numpy as np

from .engines import WINDOW, Bounds, Result
from .inputs import Pixels


class Distance(NamedTuple):
    same_bounds: bool
    levels: float
    # The share of the pixels that are more than one level apart.
    share: float
    description: str


def encoded(pixels: Pixels) -> Pixels:
    """As a PNG would hold them, in 0..1 and not yet rounded."""
    result: Pixels = np.nan_to_num(pixels).clip(0, 1)
    light = result[..., :3]
    result[..., :3] = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return result


def overlap(a: Bounds, b: Bounds) -> Bounds:
    x, y = max(a.x, b.x), max(a.y, b.y)
    right, bottom = min(a.x + a.width, b.x + b.width), min(a.y + a.height, b.y + b.height)
    return Bounds(x, y, max(right - x, 0), max(bottom - y, 0))


def levels_within(result: Result, part: Bounds) -> Pixels:
    whole = result.bounds or WINDOW
    return 255 * encoded(result.pixels[part.y - whole.y:, part.x - whole.x:][:part.height, :part.width])


def distance(ours: Result, theirs: Result) -> Distance:
    both = overlap(ours.bounds or WINDOW, theirs.bounds or WINDOW)
    a, b = levels_within(ours, both), levels_within(theirs, both)
    apart = np.abs(a - b)
    # What both would save as clear has no colour to see.
    apart[np.maximum(a[..., 3], b[..., 3]) < 0.5, :3] = 0
    worst = apart.max(axis=2)
    share = float(np.mean(worst > 1)) if worst.size else 0
    facts = [] if ours.bounds == theirs.bounds else [f"bounds {ours.bounds} against {theirs.bounds}"]
    if worst.max(initial=0) > 1:
        y, x = np.unravel_index(worst.argmax(), worst.shape)
        facts.append(f"{worst.max():.1f} levels at {both.x + x},{both.y + y}: {a[y, x].round().astype(int)} against "
                     f"{b[y, x].round().astype(int)}; {share:.1%} of the pixels differ")
    return Distance(ours.bounds == theirs.bounds, float(worst.max(initial=0)), share, "; ".join(facts))
