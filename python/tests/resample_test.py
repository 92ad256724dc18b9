"""`resample` against nibabel, the filters of `downsample` against SciPy, and labels in a notebook."""

import kiln
import nibabel
import numpy as np
import pytest
from nibabel.processing import resample_from_to
from scipy import ndimage
from scipy.spatial.transform import Rotation

ORDERS = {"nearest": 0, "linear": 1, "cubic": 3}
ENGINES = [kiln.Engine(device="cpu"), kiln.Engine(device="cpu", tile=7), kiln.Engine(device="opencl")]


def oblique(degrees, spacing, origin):
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix() * spacing
    matrix[:3, 3] = origin
    return matrix


def scan(file, shape, matrix, space="aligned"):
    """A NIfTI file of noise, as nibabel reads it back."""
    image = nibabel.Nifti1Image(np.random.default_rng(1).random(shape, np.float32), matrix)
    image.set_sform(matrix, space)
    nibabel.save(image, file)
    return nibabel.load(file)


def assert_same(image, expected):
    np.testing.assert_allclose(image.affine, expected.affine, atol=1e-5)
    np.testing.assert_allclose(image.get_fdata(), expected.get_fdata(), atol=1e-5)
    assert np.count_nonzero(expected.get_fdata()) > expected.get_fdata().size / 4


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("sampler", ORDERS)
def test_a_moved_scan_on_the_grid_of_another(tmp_path, sampler, engine):
    moving = scan(tmp_path / "moving.nii", (31, 17, 3), oblique([10, -5, 20], [-1, 1.5, 7], [20, -8, -5]))
    fixed = scan(tmp_path / "fixed.nii", (19, 23, 13), oblique([-15, 10, 0], [1.3, 1, 1.1], [-9, -14, 0]), "mni")
    motion = oblique([3, 4, 5], [1.1, 1, 0.9], [1, 2, -1])
    grid = kiln.load(tmp_path / "fixed.nii")
    node = kiln.load(tmp_path / "moving.nii").then("resample", aux=grid, transform=motion, sampler=sampler)
    node.save(tmp_path / "out.nii", engine=engine)

    result = nibabel.load(tmp_path / "out.nii")
    moved = nibabel.Nifti1Image(moving.get_fdata(), motion @ moving.affine)
    assert_same(result, resample_from_to(moved, fixed, ORDERS[sampler]))
    assert result.header["sform_code"] == fixed.header["sform_code"]


@pytest.mark.parametrize("sampler", ORDERS)
def test_a_new_spacing_keeps_the_place(tmp_path, sampler):
    image = scan(tmp_path / "in.nii", (12, 9, 6), oblique([30, 0, 40], [1, 1, 3], [5, 6, 7]))
    kiln.load(tmp_path / "in.nii").then("resample", spacing=0.73, sampler=sampler).save(tmp_path / "out.nii")
    result = nibabel.load(tmp_path / "out.nii")
    assert result.shape == (16, 11, 21)
    np.testing.assert_allclose(result.header.get_zooms(), 0.73, rtol=1e-6)
    np.testing.assert_allclose(result.affine, image.affine @ np.diag([0.73, 0.73, 0.73 / 3, 1]), atol=1e-5)
    # The first faces lie on the input's, where a rounding error can put nibabel outside.
    assert_same(result, resample_from_to(image, result, ORDERS[sampler], mode="mirror"))


@pytest.mark.parametrize("sampler", ORDERS)
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_the_channels_of_a_picture(channels, sampler):
    picture = np.random.default_rng(2).random((21, 30, channels), np.float32)
    motion = oblique([0, 0, 25], [1.2, 0.9, 1], [4.1, -5.3, 0])
    result = kiln.from_array(picture, data=True).then("resample", transform=motion, sampler=sampler).to_array()
    to_source = np.linalg.inv(motion)[np.ix_([1, 0, 3], [1, 0, 3])]
    for channel in range(channels):
        expected = ndimage.affine_transform(picture[..., channel], to_source, order=ORDERS[sampler])
        np.testing.assert_allclose(result[..., channel], expected, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint32, np.int64])
def test_levels_of_random_labels(dtype):
    labels = np.random.default_rng(3).integers(2**31, 2**31 + 4, (9, 12, 15)).astype(dtype)
    halved = {f: kiln.from_array(labels).then("downsample", filter=f, axes="xyz").to_array()
              for f in ("nearest", "mode")}
    np.testing.assert_array_equal(halved["nearest"], labels[1::2, 1::2, 1::2])

    holders = [(2 * np.arange(side) + 1) * (side // 2) // (2 * side) for side in labels.shape]
    for index, label in np.ndenumerate(halved["mode"]):
        block = labels[np.ix_(*(holder == i for holder, i in zip(holders, index, strict=True)))].ravel().tolist()
        assert label == max(block, key=block.count)


def test_another_programs_labels_show_in_colour(tmp_path):
    image = nibabel.Nifti1Image(np.arange(6 * 5 * 3, dtype=np.int16).reshape(6, 5, 3), np.eye(4))
    image.header.set_intent("label")
    nibabel.save(image, tmp_path / "atlas.nii")
    atlas = kiln.load(tmp_path / "atlas.nii")
    (tmp_path / "shown.png").write_bytes(atlas._repr_png_())
    shown = kiln.load(tmp_path / "shown.png").to_array()
    np.testing.assert_array_equal(shown, atlas.then("slice").then("label-colors").to_array())
    assert len(np.unique(shown.reshape(-1, 3), axis=0)) == 6 * 5

    atlas.then("resample", spacing=0.4).save(tmp_path / "finer.nii")
    finer = nibabel.load(tmp_path / "finer.nii")
    assert (finer.header.get_intent()[0], finer.get_data_dtype()) == ("label", np.int16)
