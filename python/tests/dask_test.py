"""Lazy arrays against the single-machine result, on Dask's scheduler for one thread."""

import dask
import dask.array as da
import numpy as np
import pytest
from graphs import GRAPHS, KERNEL, VOLUME

import kiln

RANDOM = np.random.default_rng(2)


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def check(graph, array, chunks, **meaning):
    lazy = graph(kiln.from_dask(da.from_array(array, chunks), **meaning)).to_dask()
    expected = graph(kiln.from_array(array, **meaning)).to_array()
    computed = lazy.compute()
    assert (lazy.shape, lazy.dtype) == (computed.shape, computed.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(computed, expected)


@pytest.mark.parametrize("name", GRAPHS)
def test_uneven_chunks_give_the_same_pixels(name):
    check(GRAPHS[name], VOLUME, ((1, 12, 0, 8), (20, 6), (16, 16, 3)))


@pytest.mark.parametrize("edge", ["none", "clamp", "loop", "black", "white", "mirror"])
@pytest.mark.parametrize("sigma", [1, 6])
def test_edge_rules_go_by_the_whole(edge, sigma):
    def graph(node):
        noisy = node.then("noise-hurl", pct_random=5)
        return noisy.then("gaussian-blur", std_dev=sigma, std_dev_z=sigma, abyss_policy=edge, clip_extent=sigma > 1)

    check(graph, VOLUME, (11, 13, 12))


@pytest.mark.parametrize(("dtype", "channels"), [("u1", 3), ("u1", 4), ("f4", 2), ("i8", 1)])
def test_pictures_may_be_chunked_across_their_channels(dtype, channels):
    picture = (RANDOM.random((30, 40, channels)) * 255).astype(dtype)
    check(lambda node: node.then("gaussian-blur", std_dev=2).then("noise-hurl", pct_random=9), picture, (16, 16, 1))


def test_a_narrow_volume_can_be_named():
    check(GRAPHS["blur"], VOLUME[..., :3], 8, axes="zyx")


@pytest.mark.parametrize(
    ("op", "params"),
    [("window", {}), ("window", {"low": 0.3}), ("stretch-contrast", {"keep_colors": False, "perceptual": True})],
)
def test_ops_that_stretch_a_range_see_the_whole(op, params):
    def graph(node):
        return node.then("gaussian-blur").then(op, **params).then("gaussian-blur")

    volume = VOLUME.copy()
    volume[0, 0, 0] = np.nan
    check(graph, volume, 16)
    picture = RANDOM.integers(50, 200, (30, 40, 4), np.uint8)
    picture[3, 4] = 255, 0, 255, 0
    check(lambda node: node.then(op, **params), picture, (16, 16, 4))


def test_another_op_that_needs_the_whole_is_refused():
    lazy = kiln.from_dask(da.ones((5, 5, 5), chunks=2))
    with pytest.raises(kiln.Error, match="convolve3d: it looks at all"):
        kiln.from_array(VOLUME).then("convolve3d", aux=lazy).to_dask()


@pytest.mark.parametrize(
    ("op", "params"),
    [
        ("threshold", {"method": "otsu"}),
        ("window", {"low_percentile": 1}),
        ("window", {"low": 0, "high_percentile": 99}),
        ("clahe", {}),
        ("label", {}),
        ("fill-holes", {}),
        ("distance", {}),
        ("watershed", {"aux": (VOLUME > 0.99).astype("u1")}),
    ],
)
def test_ops_that_look_at_a_whole_image_are_refused_by_name(op, params):
    for chunks in (16, -1):
        lazy = kiln.from_dask(da.from_array(VOLUME, chunks)).then("gaussian-blur")
        with pytest.raises(kiln.Error, match=f"{op}: .* one machine"):
            lazy.then(op, **params).then("gaussian-blur").to_dask()


@pytest.mark.parametrize(
    ("op", "params"),
    [
        ("deconvolve", {"aux": KERNEL.astype("f4"), "iterations": 2}),
        ("local-maxima", {"size": 5}),
        ("open", {}),
        ("close", {}),
        ("top-hat", {}),
        ("gradient-magnitude", {}),
        ("laplacian", {}),
        ("ridges", {}),
        ("resample", {"spacing": [0.7, 1.5, 2], "sampler": "cubic"}),
        ("downsample", {"filter": "mode", "axes": "xyz"}),
    ],
)
def test_ops_that_look_at_a_neighbourhood_equal_one_machine(op, params):
    check(lambda node: node.then(op, **params), VOLUME, 16, spacing=1)


def test_a_whole_image_op_may_read_an_image_that_is_not_lazy():
    mask = kiln.from_array(VOLUME).then("threshold", method="otsu").then("distance")
    check(lambda node: node.then("multiply", aux=mask), VOLUME, 16)


def test_a_table_of_lazy_images_can_be_saved(tmp_path):
    labels = (VOLUME * 5).astype("u4")
    kiln.from_array(labels).then("measure", aux=VOLUME).save(tmp_path / "expected.csv")
    lazy = kiln.from_dask(da.from_array(labels, 16)).then("measure", aux=da.from_array(VOLUME, 9))
    lazy.save(tmp_path / "found.csv")
    assert (tmp_path / "found.csv").read_text() == (tmp_path / "expected.csv").read_text()


def test_two_lazy_inputs_with_other_chunks():
    first, second = kiln.from_dask(da.from_array(VOLUME, 10)), kiln.from_dask(da.from_array(2 * VOLUME, 17))
    np.testing.assert_allclose(first.then("add", aux=second).to_array(), 3 * VOLUME)


@pytest.mark.parametrize("edge", ["clamp", "loop"])
def test_a_chunk_reads_only_its_neighbours(edge):
    read = []

    def ones(block_id=None):
        read.append(block_id)
        return np.ones((16, 16, 16), "f4")

    volume = da.map_blocks(ones, chunks=((16,) * 8,) * 3, meta=np.empty((0, 0, 0), "f4"))
    lazy = kiln.from_dask(volume).then("gaussian-blur", std_dev_z=1, abyss_policy=edge).to_dask()
    assert not read
    np.testing.assert_allclose(lazy.blocks[0, 4, 4].compute(), 1, atol=1e-5)
    assert sorted(read) == [(z, y, x) for z in (0, 1, 7)[: 2 + (edge == "loop")] for y in (3, 4, 5) for x in (3, 4, 5)]


def test_describing_a_huge_volume_computes_nothing():
    huge = kiln.from_dask(da.ones((8000, 16000, 16000), "u2", chunks=(64, 4000, 4000)))
    assert huge.then("downsample", axes="xyz").shape == (4000, 8000, 8000)
    assert huge._repr_png_() is None


def test_chunks_region_and_type_can_be_chosen():
    board = kiln.from_op("checkerboard", x=3, y=5)
    lazy = board.to_dask("f4", chunks=8, region=(-4, -4, 20, 12))
    assert lazy.chunks[:2] == ((8, 4), (8, 8, 4))
    np.testing.assert_array_equal(lazy, board.to_array("f4", region=(-4, -4, 20, 12)))


def test_a_lazy_result_can_be_saved(tmp_path):
    kiln.from_dask(da.from_array(VOLUME, 16), spacing=2).then("project", axis="y").then("window").save(
        tmp_path / "a.png"
    )
    expected = kiln.from_array(VOLUME).then("project", axis="y").then("window").to_array()
    np.testing.assert_array_equal(kiln.load(tmp_path / "a.png").to_array(), expected)


def test_chunks_of_unknown_size_are_refused():
    volume = da.from_array(VOLUME, 16)
    with pytest.raises(kiln.Error, match="must be known"):
        kiln.from_dask(volume[volume[:, 0, 0] > 0.5])


def test_planning_stays_in_the_sandbox(tmp_path):
    np.save(tmp_path / "gain.npy", np.full((1, 1, 1, 1), 2, "f4"))
    (tmp_path / "box").mkdir()
    doubled = kiln.from_dask(da.from_array(VOLUME, 16)).then("convolve3d", aux=kiln.load(tmp_path / "gain.npy"))
    np.testing.assert_array_equal(doubled.to_array(engine=kiln.Engine(sandbox=tmp_path)), 2 * VOLUME)
    for node in (doubled, doubled.then("window")):
        with pytest.raises(kiln.Error, match="sandbox"):
            node.to_dask(engine=kiln.Engine(sandbox=tmp_path / "box"))
