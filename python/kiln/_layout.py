"""How an array stands for an image: its place, its axes, and what its numbers mean."""

from __future__ import annotations

import enum
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._core import Error

Array = NDArray[Any]

# In the order of the library's SampleType.
SAMPLE_TYPES = [np.dtype(name) for name in ("u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8")]
MOST_CHANNELS = 4


class Light(enum.IntEnum):
    LINEAR = 0
    ENCODED = 1
    DATA = 2


class Region(NamedTuple):
    """A box of pixels in absolute coordinates, y down. A picture has depth 1."""

    x: int
    y: int
    z: int
    width: int
    height: int
    depth: int


def spans_of(region: Region) -> list[range]:
    """Along z, y and x, as arrays have them."""
    return [range(region[axis], region[axis] + region[axis + 3]) for axis in (2, 1, 0)]


def region_spanning(z: range, y: range, x: range) -> Region:
    return Region(x.start, y.start, z.start, len(x), len(y), len(z))


def overlap(a: range, b: range) -> range:
    return range(max(a.start, b.start), min(a.stop, b.stop))


def is_bounded(region: Region) -> bool:
    return all(span.start > -_core.limit and span.stop < _core.limit for span in spans_of(region))


def parse_region(numbers: Sequence[int]) -> Region:
    """From (x, y, width, height), which keeps every slice, or (x, y, z, width, height, depth)."""
    whole = [operator.index(number) for number in numbers]
    if len(whole) == 4:
        whole = [*whole[:2], -_core.limit, *whole[2:], 2 * _core.limit]
    if len(whole) != 6 or min(whole[3:]) < 1 or any(abs(number) > 2 * _core.limit for number in whole):
        raise Error(f"{tuple(numbers)} is no region: give (x, y, width, height) or (x, y, z, width, height, depth)")
    return Region(*whole)


@dataclass(frozen=True)
class Layout:
    bounds: Region
    axes: str
    channels: int
    dtype: np.dtype[Any]
    light: Light
    # That of the first input, in which colour is saved and returned.
    original_dtype: np.dtype[Any]
    spacing: tuple[float, float, float] | None = None
    # The value of data that stands for white, or 0 for none. By default it follows from the type.
    full_scale: float | None = None
    # The last channel counts as alpha only because of the array's shape, so it is checked before it weights anything.
    alpha_is_guessed: bool = False
    # The doubles stand for 64-bit integers.
    were_integers: bool = False
    # The samples are the numbers of objects.
    labels: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pick([*map(len, spans_of(self.bounds)), self.channels])

    @property
    def returned_dtype(self) -> np.dtype[Any]:
        """As `save` has it: colour in its first input's type, and data as it is, which is float32 once computed."""
        return self.dtype if self.light == Light.DATA else self.original_dtype

    def pick(self, zyxc: Sequence[Any]) -> tuple[Any, ...]:
        """Of four things, those for the axes that the array has."""
        return tuple(zyxc["zyxc".index(axis)] for axis in self.axes)

    def expand(self, per_axis: Sequence[Any], otherwise: Any) -> list[Any]:
        """The reverse."""
        return [per_axis[self.axes.index(axis)] if axis in self.axes else otherwise for axis in "zyxc"]

    def native_format(self) -> _core.Format:
        return _core.Format(self.channels, SAMPLE_TYPES.index(self.dtype), self.light)

    def as_volume(self, array: Array) -> Array:
        """All or part of the array with the axes z, y, x and c, copied only if the engine cannot read it as it is."""
        volume: Array = np.asarray(array)[tuple(self.expand([slice(None)] * len(self.axes), np.newaxis))]
        row = volume[0, 0]
        rows_apart = all(abs(volume.strides[axis]) >= row.nbytes or volume.shape[axis] == 1 for axis in (0, 1))
        if volume.dtype == self.dtype and volume.flags.aligned and row.flags.c_contiguous and rows_apart:
            return volume
        return np.array(volume, self.dtype, order="C")

    def with_dtype(self, dtype: DTypeLike) -> Layout:
        """As in a .npy file, colour is linear in floats and encoded in integers."""
        wanted = np.dtype(dtype)
        if wanted not in SAMPLE_TYPES:
            raise Error(f"a result cannot be {wanted}; use one of {', '.join(map(str, SAMPLE_TYPES))}")
        return replace(self, dtype=wanted, light=Light.DATA if self.light == Light.DATA else _colour_light(wanted))

    def within(self, region: Sequence[int] | None) -> Layout:
        """The part in a region, which must come to something that an array can hold."""
        bounds = self.bounds
        if region is not None:
            bounds = region_spanning(*map(overlap, spans_of(bounds), spans_of(parse_region(region))))
        if min(self.bounds[3:]) < 1:
            raise Error("the result is empty")
        if min(bounds[3:]) < 1:
            raise Error(f"the region asked for lies outside the result, which is {self.bounds}")
        if not is_bounded(bounds):
            raise Error("the result is unbounded: crop it, or ask for a region")
        return replace(self, bounds=bounds)


def _colour_light(dtype: np.dtype[Any]) -> Light:
    return Light.LINEAR if dtype.kind == "f" else Light.ENCODED


def _checked_axes(shape: tuple[int, ...], axes: str | None) -> str:
    def refusal(reason: str) -> Error:
        return Error(f"the array's shape is {shape}, but {reason}")

    if not 2 <= len(shape) <= 4:
        raise refusal("an image is (H, W), (H, W, C), (D, H, W) or (D, H, W, C)")
    if not all(0 < side < _core.limit for side in shape):
        raise refusal("each side must be known, and from 1 to 2^30 long")
    usual = {2: "yx", 3: "yxc" if shape[-1] <= MOST_CHANNELS else "zyx", 4: "zyxc"}[len(shape)]
    named = usual if axes is None else axes.strip().lower()
    if named not in ("yx", "yxc", "zyx", "zyxc"):
        raise Error(f"axes is yx, yxc, zyx or zyxc, not {axes!r}; transpose an array that has another order")
    if len(named) != len(shape):
        raise refusal(f"axes={named} names {len(named)} axes")
    if named.endswith("c") and shape[-1] > MOST_CHANNELS:
        raise refusal("its last axis, the channels, must be 1 to 4 long")
    return named


def _sample_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind not in "biuf":
        raise Error(f"an image holds real numbers, not {dtype}")
    native = np.dtype("u1" if dtype.kind == "b" else f"{dtype.kind}{dtype.itemsize}")
    return native if native in SAMPLE_TYPES else np.dtype("f8")


def _is_wide_integer(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" and dtype.itemsize == 8


def _full_scale(dtype: np.dtype[Any]) -> float | None:
    """For the types that the engine is given as another: booleans and 64-bit integers."""
    if dtype.kind == "b":
        return 1.0
    return 0.0 if _is_wide_integer(dtype) else None


def _checked_spacing(spacing: float | Sequence[float] | None) -> tuple[float, float, float] | None:
    if spacing is None:
        return None
    sizes = [float(size) for size in np.ravel(spacing)]
    if not 1 <= len(sizes) <= 3 or not all(0 < size < np.inf for size in sizes):
        raise Error("spacing takes positive sizes along x, y and z, or one size for all three")
    x, y, z = sizes * 3 if len(sizes) == 1 else [*sizes, 1.0][:3]
    return x, y, z


def layout_of_array(
    array: Any, axes: str | None, data: bool | None, spacing: float | Sequence[float] | None, labels: bool = False
) -> Layout:
    """By the rules for a .npy file."""
    axes = _checked_axes(array.shape, axes)
    sides = dict(zip(axes, map(int, array.shape), strict=True))
    channels, dtype = sides.get("c", 1), _sample_type(array.dtype)
    is_float_picture = array.dtype.kind == "f" and "z" not in axes
    alpha_is_guessed = data is None and is_float_picture and channels == MOST_CHANNELS
    if data is None:
        data = channels < 3 or not (is_float_picture or array.dtype == np.uint8)
    if labels and (channels > 1 or not data):
        raise Error('labels are one channel of data; for a volume that is at most 4 wide, pass axes="zyx"')
    bounds = Region(0, 0, 0, sides["x"], sides["y"], sides.get("z", 1))
    light = Light.DATA if data else _colour_light(dtype)
    meaning = _checked_spacing(spacing), _full_scale(array.dtype), alpha_is_guessed, _is_wide_integer(array.dtype)
    return Layout(bounds, axes, channels, dtype, light, dtype, *meaning, labels=labels)


def layout_of_result(info: _core.Info, first_input: Layout | None) -> Layout:
    """In the type and light that the engine has it in. Axes of length 1 that an array came with are kept."""
    box, channels, stored_type, light, original_type, spacing, full_scale, alpha_is_guessed = info.fields()
    bounds = Region(*box)
    has_z, has_c = bounds.depth > 1, channels > 1
    if first_input is None:
        has_c |= has_z and bounds.width <= MOST_CHANNELS  # or it would read back as a picture
    else:
        has_z |= "z" in first_input.axes and first_input.bounds.depth == 1
        has_c |= "c" in first_input.axes and first_input.channels == 1
    axes = "z" * has_z + "yx" + "c" * has_c
    dtype, original_dtype = SAMPLE_TYPES[stored_type], SAMPLE_TYPES[original_type]
    meaning = _checked_spacing(_sizes(spacing)), full_scale, alpha_is_guessed
    return Layout(bounds, axes, channels, dtype, Light(light), original_dtype, *meaning, labels=info.holds_labels())


def _sizes(spacing: list[float] | None) -> list[float] | None:
    """Files hold sizes that are negative, or 0 for an axis that they lack."""
    return spacing and [abs(size) if 0 < abs(size) < np.inf else 1.0 for size in spacing]


def returned_layout(stored: Layout, dtype: DTypeLike | None, region: Sequence[int] | None) -> Layout:
    return stored.with_dtype(stored.returned_dtype if dtype is None else dtype).within(region)
