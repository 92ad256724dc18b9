"""Thresholds, percentiles and CLAHE, against scikit-image and NumPy."""

import kiln
import numpy as np
import pytest
from scipy import ndimage
from skimage import exposure, filters

# What each type makes of a scan from 0 to 1.
RANGES = {"u1": (3, 250), "i1": (-100, 100), "u2": (90, 4000), "i2": (-1000, 900), "i4": (-70000, 5000), "f4": (-2, 7)}


def scan(dtype, seed=1, shape=(9, 30, 41)):
    """Soft, bright patches on a noisy background."""
    random = np.random.default_rng(seed)
    image = ndimage.gaussian_filter(random.normal(size=shape), 2).clip(0) + random.normal(0, 0.004, shape)
    low, high = RANGES[dtype]
    return (low + (image - image.min()) / np.ptp(image) * (high - low)).astype(dtype)


@pytest.mark.parametrize("dtype", RANGES)
@pytest.mark.parametrize("method", ["otsu", "li", "triangle"])
def test_a_threshold_is_that_of_scikit_image(method, dtype):
    image = scan(dtype)
    # scikit-image would overflow in the narrow types.
    expected = getattr(filters, f"threshold_{method}")(image if dtype == "f4" else image.astype(np.int64))
    mask = kiln.from_array(image).then("threshold", method=method)
    [found] = mask.values()["threshold"]
    is_binned = (method, dtype) == ("li", "f4")
    assert found == pytest.approx(expected, rel=1e-6, abs=np.ptp(image) / 65536 if is_binned else 0)
    np.testing.assert_array_equal(mask.to_array(), image.astype(float) > found)


@pytest.mark.parametrize("dtype", RANGES)
def test_the_ends_of_a_window_are_numpys_percentiles(dtype):
    image = scan(dtype)
    ends = kiln.from_array(image).then("window", low_percentile=0.7, high_percentile=99.5).values()
    half_a_bin = np.ptp(image) / 65535 / 2 if dtype == "f4" else 1e-9
    np.testing.assert_allclose([*ends["low"], *ends["high"]], np.percentile(image, [0.7, 99.5]), 0, half_a_bin)


def test_clahe_is_near_that_of_scikit_image():
    image = scan("u2", shape=(32, 48, 64))
    expected = exposure.equalize_adapthist(image, 16, clip_limit=3 / 256)
    found = kiln.from_array(image).then("clahe", size=16, limit=3).to_array() / 65535
    stretched = exposure.rescale_intensity(image, out_range=(0, 1))
    assert abs(found - expected).mean() < 0.02 < abs(stretched - expected).mean() / 4
