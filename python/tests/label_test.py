"""The ops `label` and `fill-holes` against SciPy."""

import kiln
import numpy as np
import pytest
from scipy import ndimage

PICTURE, VOLUME = (300, 411), (40, 50, 70)


def speckled(shape, share):
    return (np.random.default_rng(3).random(shape) < share).astype(np.uint8)


def through(mask, op, tile=0, **parameters):
    image = kiln.from_array(mask, axes="zyx"[-mask.ndim:], data=True)
    return image.then(op, **parameters).to_array(engine=kiln.Engine(device="cpu", tile=tile))


@pytest.mark.parametrize("tile", [0, 128])
@pytest.mark.parametrize(
    ("shape", "connectivity", "share"),
    [(PICTURE, 1, 0.59), (PICTURE, 2, 0.4), (VOLUME, 1, 0.31), (VOLUME, 2, 0.14), (VOLUME, 3, 0.1)],
)
def test_labels_and_holes_are_those_of_scipy(shape, connectivity, share, tile):
    mask = speckled(shape, share)
    structure = ndimage.generate_binary_structure(len(shape), connectivity)
    expected, _ = ndimage.label(mask, structure)
    labels = through(mask, "label", tile, connectivity=connectivity)
    assert labels.dtype == np.uint32
    np.testing.assert_array_equal(labels, expected)

    large = mask & (np.bincount(expected.ravel())[expected] >= 9)
    np.testing.assert_array_equal(
        through(mask, "label", tile, connectivity=connectivity, min_size=9), ndimage.label(large, structure)[0]
    )
    np.testing.assert_array_equal(
        through(1 - mask, "fill-holes", tile, connectivity=connectivity), ndimage.binary_fill_holes(1 - mask, structure)
    )


def test_labels_are_exact_beyond_the_whole_numbers_of_floats():
    side = 5801
    board = np.zeros(side * side, np.uint8)
    board[::2] = 1
    image = kiln.from_array(board.reshape(side, side), data=True)
    last_row = image.then("label").then("crop", y=side - 1, width=side, height=1).to_array().ravel()
    count = (side * side + 1) // 2
    assert count - side // 2 > 2**24
    np.testing.assert_array_equal(last_row[::2], np.arange(count - side // 2, count + 1))
