"""The op `measure` against SciPy, and values as arrays."""

import csv
import json
import math

import dask.array as da
import kiln
import numpy as np
import pytest
from scipy import ndimage

RANDOM = np.random.default_rng(1)
SCAN = (RANDOM.normal(size=(9, 40, 53)) * 10.0 ** RANDOM.integers(-8, 8, (9, 40, 53))).astype(np.float32)
LABELS, COUNT = ndimage.label(ndimage.gaussian_filter(RANDOM.normal(size=SCAN.shape), 1) > 0.15)
INDEX = np.arange(1, COUNT + 1)


def measured():
    return kiln.from_array(LABELS, spacing=(0.5, 0.25, 3)).then("measure", aux=SCAN)


@pytest.mark.parametrize("engine", [kiln.Engine(device="cpu"), kiln.Engine(device="opencl", tile=16)])
def test_the_table_is_what_scipy_finds(engine):
    table = measured().values(engine=engine)
    voxels = ndimage.sum(np.ones(LABELS.shape), LABELS, INDEX)
    sums = np.array([math.fsum(SCAN[LABELS == label].tolist()) for label in INDEX])
    expected = {"label": INDEX, "voxels": voxels, "volume": voxels * 0.375, "sum": sums, "mean": sums / voxels}
    expected |= {"min": ndimage.minimum(SCAN, LABELS, INDEX), "max": ndimage.maximum(SCAN, LABELS, INDEX)}
    centres = np.array(ndimage.center_of_mass(LABELS > 0, LABELS, INDEX))
    boxes = ndimage.find_objects(LABELS)
    for axis, name in enumerate("zyx"):
        expected[name] = centres[:, axis]
        expected[f"min_{name}"] = [box[axis].start for box in boxes]
        expected[f"max_{name}"] = [box[axis].stop - 1 for box in boxes]
    assert table.keys() == expected.keys()
    for name, column in table.items():
        np.testing.assert_array_equal(column, expected[name], name)
    np.testing.assert_allclose(table["mean"], ndimage.mean(SCAN, LABELS, INDEX), rtol=1e-9)


def test_integer_columns_are_int64_even_without_rows():
    for labels in ([[4_000_000_001, 0]], [[0, 0]]):
        table = kiln.from_array(labels).then("measure").values()
        assert table["label"].tolist() == [label for label in labels[0] if label]
        assert [table[name].dtype for name in ("label", "min_x", "x")] == [np.int64, np.int64, np.float64]


def test_files_read_back_exactly(tmp_path):
    measured().save(tmp_path / "cells.csv")
    kiln.run(kiln.from_array(LABELS, spacing=(0.5, 0.25, 3)).then("measure", aux=SCAN, path=tmp_path / "cells.json"))
    with open(tmp_path / "cells.csv", newline="") as text:
        tables = list(csv.DictReader(text)), json.loads((tmp_path / "cells.json").read_text())
    for name, column in measured().values().items():
        for rows in tables:
            assert [float(row[name]) for row in rows] == column.tolist()


def test_a_node_without_a_table_says_so():
    with pytest.raises(kiln.Error, match="nop: it finds no values"):
        measured().then("nop").values()


def test_values_of_a_dask_array_are_refused_by_name():
    with pytest.raises(kiln.Error, match="^measure: .*Dask"):
        kiln.from_array(LABELS).then("measure", aux=da.from_array(SCAN)).values()


def test_a_found_threshold_is_a_table_of_one_row():
    mask = kiln.from_array(np.array([[1, 2, 2, 90, 91]], np.uint8)).then("threshold", method="otsu")
    assert {name: column.tolist() for name, column in mask.values().items()} == {"threshold": [2]}


def test_int64_is_thresholded_as_integers():
    mask = kiln.from_array(np.array([[1, 2, 2, 900, 1001]], np.int64)).then("threshold", method="otsu")
    assert mask.values()["threshold"].tolist() == [2]


def test_a_narrow_array_beside_a_volume_is_a_volume():
    labels, scan = LABELS[..., :3], SCAN[..., :3]
    table = kiln.from_array(labels, axes="zyx").then("measure", aux=scan).values()
    np.testing.assert_array_equal(table["max"], ndimage.maximum(scan, labels, table["label"]))

    stack, point = LABELS + np.float32(1), np.pad([[[1.0]]], 1)
    unchanged = kiln.from_array(stack).then("deconvolve", aux=point, iterations=1)
    np.testing.assert_allclose(unchanged.to_array(engine=kiln.Engine(device="cpu")), stack, rtol=1e-4)
    with pytest.raises(kiln.Error, match="one channel"):
        kiln.from_array(stack[0]).then("deconvolve", aux=point).to_array()


def test_an_array_can_be_marked_as_labels(tmp_path):
    commonest = kiln.from_array(LABELS).then("downsample", filter="mode").to_array()
    np.testing.assert_array_equal(kiln.from_array(LABELS, labels=True).then("downsample").to_array(), commonest)
    kiln.from_dask(da.from_array(LABELS), labels=True).save(tmp_path / "labels.nrrd")
    np.testing.assert_array_equal(kiln.load(tmp_path / "labels.nrrd").then("downsample").to_array(), commonest)
    with pytest.raises(kiln.Error, match="one channel"):
        kiln.from_array(LABELS[..., :3], labels=True)


def test_saving_a_table_replaces_the_path_in_its_graph_file(tmp_path):
    (tmp_path / "graph.xml").write_text('<kiln><measure path="own.csv"/><load path="labels.nii"/></kiln>')
    kiln.from_xml(tmp_path / "graph.xml", input=LABELS).save(tmp_path / "other.csv")
    assert [file.name for file in tmp_path.glob("*.csv")] == ["other.csv"]
