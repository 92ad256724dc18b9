"""The ops `distance`, `local-maxima`, `open`, `close` and `top-hat` against SciPy."""

import kiln
import numpy as np
import pytest

ndimage = pytest.importorskip("scipy.ndimage")

NOISE = np.random.default_rng(1).random((23, 34, 41), dtype=np.float32)
BLOBS = ndimage.gaussian_filter(NOISE, 2) > 0.49
MODES = {"clamp": "nearest", "mirror": "reflect", "loop": "wrap", "none": "constant"}
FILTERS = {"open": ndimage.grey_opening, "close": ndimage.grey_closing, "top-hat": ndimage.white_tophat}


@pytest.mark.parametrize("mask", [BLOBS, BLOBS[7], NOISE > 0.0003, NOISE > 0.5], ids=["blobs", "2-D", "rare", "noise"])
def test_distance_is_scipys_rounded_to_a_float(mask):
    expected = ndimage.distance_transform_edt(mask).astype(np.float32)
    np.testing.assert_array_equal(kiln.from_array(mask).then("distance").to_array(), expected)


@pytest.mark.parametrize("spacing", [(0.25, 0.25, 1), (0.65, 0.71, 2.3)])
def test_physical_distance_is_scipys_with_a_sampling(spacing):
    result = kiln.from_array(BLOBS, spacing=spacing).then("distance", units="physical").to_array()
    np.testing.assert_allclose(result, ndimage.distance_transform_edt(BLOBS, sampling=spacing[::-1]), rtol=3e-7)


@pytest.mark.parametrize("size", [(3, 3, 3), (6, 5, 8)])
def test_local_maxima_equal_the_maximum_filter(size):
    distances = ndimage.distance_transform_edt(BLOBS).astype(np.float32)
    expected = (distances == ndimage.maximum_filter(distances, size[::-1], mode="nearest")) & (distances > 1)
    maxima = kiln.from_array(BLOBS).then("distance").then("local-maxima", size="x".join(map(str, size)), above=1)
    np.testing.assert_array_equal(maxima.to_array(), expected)


@pytest.mark.parametrize("op", FILTERS)
@pytest.mark.parametrize("edge", MODES)
@pytest.mark.parametrize("size", [(3, 3, 3), (2, 4, 6), (19, 8, 5)])
def test_a_box_gives_what_scipy_gives(op, edge, size):
    result = kiln.from_array(NOISE).then(op, size="x".join(map(str, size)), abyss_policy=edge).to_array()
    np.testing.assert_array_equal(result, FILTERS[op](NOISE, size=size[::-1], mode=MODES[edge]))


@pytest.mark.parametrize("op", FILTERS)
@pytest.mark.parametrize("side", [5, 6])
def test_a_ball_on_integers_gives_what_scipy_gives(op, side):
    words = (NOISE * 65535).astype(np.uint16)
    ball = ((2 * np.indices((side,) * 3) + 1 - side) ** 2).sum(axis=0) <= side**2
    result = kiln.from_array(words).then(op, size=side, shape="ball").to_array()
    assert result.dtype == np.uint16
    np.testing.assert_array_equal(result, FILTERS[op](words, footprint=ball, mode="nearest"))


@pytest.mark.parametrize("device", ["cpu", "opencl"])
def test_maxima_have_no_lower_limit_unless_one_is_given(device):
    image = np.random.default_rng(1).normal(-500, 10, (6, 9, 11)).astype(np.float32)
    maxima = kiln.from_array(image).then("local-maxima").to_array(engine=kiln.Engine(device=device))
    np.testing.assert_array_equal(maxima, image == ndimage.maximum_filter(image, 3, mode="nearest"))
