"""The op `watershed` against scikit-image."""

import kiln
import numpy as np
import pytest
from scipy import ndimage
from skimage.segmentation import watershed


def flood(surface, markers, **arguments):
    return kiln.from_array(surface).then("watershed", aux=markers, **arguments).to_array()


@pytest.mark.parametrize("connectivity", [1, 2, 3])
@pytest.mark.parametrize("smoothness", [0, 2])
@pytest.mark.parametrize("shape", [(90, 300), (20, 31, 42)])
def test_distinct_heights_give_exactly_its_labels(shape, smoothness, connectivity):
    random = np.random.default_rng(connectivity)
    heights = ndimage.gaussian_filter(random.random(shape), smoothness)
    surface = heights.ravel().argsort().argsort().reshape(shape).astype(np.float32)
    markers = random.integers(1, 2**31, shape, np.int32) * (random.random(shape) < 0.002)
    mask = (random.random(shape) < 0.8).astype(np.uint8)

    labels = flood(surface, markers, connectivity=connectivity)
    assert labels.dtype == np.uint32
    np.testing.assert_array_equal(labels, watershed(surface, markers, connectivity))
    np.testing.assert_array_equal(
        flood(surface, markers, connectivity=connectivity, mask=kiln.from_array(mask, data=True)),
        watershed(surface, markers, connectivity, mask=mask),
    )


def test_touching_balls_differ_only_in_a_few_ties():
    shape = (30, 60, 60)
    centres = np.random.default_rng(1).integers(0, shape, (25, 3))
    markers = np.zeros(shape, np.int32)
    markers[tuple(centres.T)] = range(1, 26)
    mask = ndimage.distance_transform_edt(markers == 0) < 8
    surface = -ndimage.distance_transform_edt(mask).astype(np.float32)

    labels = flood(surface, markers, mask=mask.astype(np.uint8))
    np.testing.assert_array_equal(labels > 0, mask)
    assert np.mean(labels[mask] == watershed(surface, markers, mask=mask)[mask]) > 0.98


def test_a_flat_surface_goes_to_the_nearest_marker():
    shape = (12, 40, 50)
    centres = np.random.default_rng(2).integers(0, shape, (9, 3))
    markers = np.zeros(shape, np.int32)
    markers[tuple(centres.T)] = range(1, 10)
    steps = np.array([ndimage.distance_transform_cdt(markers != label, "taxicab") for label in range(1, 10)])

    labels = flood(np.zeros(shape, np.uint8), markers)
    np.testing.assert_array_equal(np.take_along_axis(steps, labels[None] - 1, 0)[0], steps.min(0))
