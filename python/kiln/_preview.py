"""The picture that stands for a node in a notebook."""

import math
import tempfile
import warnings
from pathlib import Path

from ._engine import KilnWarning
from ._layout import Light, is_bounded
from ._render import Built
from ._steps import Step, checked_step, rewritten

LARGEST_SIDE = 1024
SIDE_IF_UNBOUNDED = 256


def preview_png(step: Step) -> bytes:
    """A volume shows its middle slice, labels their colours, and other data its whole range.

    Nothing that the graph saves is written.
    """
    [step] = rewritten([step], lambda _, copy: copy.input if copy.input and copy.saves else copy)
    layout = Built([step], None).layout()
    bounds = layout.bounds
    if not is_bounded(bounds):
        step = checked_step("crop", {"width": SIDE_IF_UNBOUNDED, "height": SIDE_IF_UNBOUNDED}, {"input": step})
        bounds = Built([step], None).layout().bounds
    if bounds.depth > 1:
        step = checked_step("slice", {"axis": "z"}, {"input": step})
    if (side := max(bounds.width, bounds.height)) > LARGEST_SIDE:
        step = checked_step("downsample", {"level": math.ceil(math.log2(side / LARGEST_SIDE))}, {"input": step})
    if layout.labels:
        step = checked_step("label-colors", {}, {"input": step})
    elif layout.light == Light.DATA:
        step = checked_step("window", {}, {"input": step})
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", KilnWarning)
        file = Path(folder, "preview.png")
        save = checked_step("save", {"path": file, "type": "u8", "strip": True}, {"input": step})
        Built([save], None).run_saves(None)
        return file.read_bytes()
