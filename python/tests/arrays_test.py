"""NumPy arrays in and out, files, and graphs as values."""

import pickle
import tracemalloc

import numpy as np
import pytest

import kiln

RANDOM = np.random.default_rng(1)
PICTURE = RANDOM.random((20, 30, 3), dtype=np.float32)
PHOTO = (PICTURE * 255).astype(np.uint8)
VOLUME = RANDOM.integers(-1000, 1000, (9, 10, 11), dtype=np.int16)


def png_size(png):
    assert png.startswith(b"\x89PNG")
    return int.from_bytes(png[16:20], "big"), int.from_bytes(png[20:24], "big")


def test_keywords_are_the_ops_parameters():
    impulse = np.zeros((41, 41), np.float32)
    impulse[20, 20] = 1
    blurred = kiln.from_array(impulse).then("gaussian-blur", std_dev_x=np.float32(3), std_dev_y=0).to_array()
    gaussian = np.exp(-(np.arange(-20, 21) ** 2) / 18)
    np.testing.assert_allclose(blurred[20], gaussian / gaussian.sum(), atol=1e-3)
    assert not blurred[19].any()


def test_a_kernel_may_be_a_list_an_array_or_aux():
    volume = kiln.from_array(VOLUME)
    padded = np.pad(VOLUME, ((0, 0), (0, 0), (1, 1)), "edge")
    expected = padded[..., 2:] - padded[..., :-2]
    kernel = np.array([[[1, 0, -1]]])
    for edges in (
        volume.then("convolve3d", size="3x1x1", weights=[1, 0, -1]),
        volume.then("convolve3d", size=(3, 1, 1), weights=kernel.ravel()),
        volume.then("convolve3d", weights=kernel),
        volume.then("convolve3d", aux=kiln.from_array(kernel, axes="zyx")),
    ):
        np.testing.assert_array_equal(edges.to_array(), expected)


def test_branches_share_a_node():
    base = kiln.from_array(PICTURE)
    total = base.then("multiply", value=2).then("add", aux=base).then("subtract", aux=PICTURE / 2)
    np.testing.assert_allclose(total.to_array(), 2.5 * PICTURE, rtol=1e-6)


VIEWS = {
    "flipped rows": PICTURE[::-1],
    "flipped columns": PICTURE[:, ::-1],
    "reversed channels": PICTURE[..., ::-1],
    "steps": PICTURE[::2, ::3],
    "a window": PICTURE[3:9, 5:20],
    "one channel": PICTURE[..., 1],
    "fortran": np.asfortranarray(VOLUME),
    "swapped slices and rows": VOLUME.transpose(1, 0, 2),
    "broadcast": np.broadcast_to(PICTURE[:1], PICTURE.shape),
    "big-endian": VOLUME.astype(">i2"),
    "unaligned": np.frombuffer(b"." + PICTURE.tobytes(), np.float32, offset=1).reshape(PICTURE.shape),
}


@pytest.mark.parametrize("name", VIEWS)
def test_any_strides_go_in(name):
    np.testing.assert_array_equal(kiln.from_array(VIEWS[name]).to_array(), VIEWS[name])


def test_an_array_with_adjacent_pixels_is_not_copied():
    pixels = np.ones((1000, 1200), np.float32)[::-1, 100:]
    tracemalloc.start()
    corner = kiln.from_array(pixels).then("gaussian-blur").to_array(region=(0, 0, 4, 2))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert corner.shape == (2, 4)
    assert peak < pixels.nbytes / 10


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f2", "f4", "f8", "i8", "?"])
def test_untouched_samples_come_back_as_they_were(dtype):
    volume = (VOLUME.astype("i8") * 2_000_003 if dtype[1:] in ("4", "8") else VOLUME).astype(dtype)
    cropped = kiln.from_array(volume).then("crop", x=2, y=1, width=6, height=5)
    assert cropped.bounds == kiln.Region(2, 1, 0, 6, 5, 9)
    assert cropped.dtype == {"i8": "f8", "?": "u1"}.get(dtype, dtype)
    np.testing.assert_array_equal(cropped.to_array(), volume[:, 1:6, 2:8])


def test_colour_keeps_its_type_and_computed_data_is_float():
    grey = np.full((4, 5, 3), 188, np.uint8)
    halved = kiln.from_array(grey).then("exposure", exposure=-1)
    assert halved.to_array().dtype == np.uint8
    assert halved.to_array()[0, 0, 0] == 137
    assert halved.to_array(np.float32)[0, 0, 0] == pytest.approx(0.2514, abs=1e-4)

    doubled = kiln.from_array(grey, data=True).then("multiply", value=2)
    assert (doubled.dtype, doubled.to_array()[0, 0, 0], doubled.to_array("u1")[0, 0, 0]) == (np.float32, 376, 255)


@pytest.mark.parametrize(
    ("shape", "axes", "depth"),
    [((6, 7), None, 1), ((6, 7, 1), None, 1), ((6, 7, 3), None, 1), ((6, 7, 3), "ZYX", 6), ((1, 7, 5), None, 1),
     ((6, 7, 5), None, 6), ((6, 7, 5, 2), None, 6)],
)  # fmt: skip
def test_an_array_keeps_its_axes(shape, axes, depth):
    node = kiln.from_array(np.ones(shape, np.float32), axes=axes).then("gaussian-blur")
    assert (node.bounds.depth, node.shape, node.to_array().shape) == (depth, shape, shape)


def test_files_agree_with_arrays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("volume.npy", VOLUME)
    from_file = kiln.load("volume.npy", spacing=(1, 1, 2)).then("gaussian-blur", units="physical", std_dev_z=2)
    monkeypatch.chdir("/")
    from_file.save(tmp_path / "soft\udcff.nii.gz")
    again = kiln.load(tmp_path / "soft\udcff.nii.gz")
    assert again.spacing == (1, 1, 2)
    np.testing.assert_array_equal(
        again.to_array(), kiln.from_array(VOLUME).then("gaussian-blur", std_dev_z=1).to_array()
    )

    kiln.from_array(PHOTO).save(tmp_path / "part.png", region=(5, 0, 100, 4))
    np.testing.assert_array_equal(kiln.load(tmp_path / "part.png").to_array(), PHOTO[:4, 5:])


def test_run_saves_several_files(tmp_path):
    photo = kiln.from_array(PHOTO)
    kiln.run(
        photo.then("save", path=tmp_path / "a.png"), photo.then("invert-gamma").then("save", path=tmp_path / "b.tif")
    )
    np.testing.assert_array_equal(kiln.load(tmp_path / "a.png").to_array(), PHOTO)
    np.testing.assert_array_equal(kiln.load(tmp_path / "b.tif").to_array(), 255 - PHOTO)


def test_graph_files(tmp_path):
    xml = "<kiln><multiply id='gain' value='2'/><add><clone ref='in'/></add><load id='in' path='in.npy'/></kiln>"
    (tmp_path / "graph.xml").write_text(xml, "utf-16")
    np.save(tmp_path / "in.npy", PICTURE)
    np.testing.assert_allclose(kiln.from_xml(tmp_path / "graph.xml").to_array(), 4 * PICTURE)
    np.testing.assert_allclose(kiln.from_xml(xml, input=VOLUME, overrides={"gain.value": 3}).to_array(), 6 * VOLUME)


def test_a_sandbox_confines_files_whatever_the_working_folder_becomes(tmp_path, monkeypatch):
    (tmp_path / "box").mkdir()
    monkeypatch.chdir(tmp_path)
    engine = kiln.Engine(sandbox="box")
    monkeypatch.chdir("/")
    kiln.from_array(PICTURE).save(tmp_path / "box/in.npy", engine=engine)
    inside = kiln.load(tmp_path / "box/in.npy")
    np.testing.assert_array_equal(inside.to_array(engine=engine), PICTURE)
    with pytest.raises(kiln.Error, match="sandbox"):
        inside.save(tmp_path / "out.npy", engine=engine)
    assert not (tmp_path / "out.npy").exists()
    inside.save(tmp_path / "out.npy")
    with pytest.raises(kiln.Error, match="sandbox"):
        kiln.load(tmp_path / "out.npy").to_array(engine=engine)


def test_graphs_pickle_however_long():
    node = kiln.from_array(VOLUME)
    for _ in range(1500):
        node = node.then("add", value=1)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(node)).to_array(), VOLUME + 1500)


def test_a_node_shows_as_a_picture(tmp_path):
    assert png_size(kiln.from_array(PICTURE).then("save", path=tmp_path / "unwanted.png")._repr_png_()) == (30, 20)
    assert not list(tmp_path.iterdir())
    assert png_size(kiln.from_array(VOLUME)._repr_png_()) == (11, 10)
    assert png_size(kiln.from_op("checkerboard")._repr_png_()) == (256, 256)
    assert png_size(kiln.from_op("checkerboard").then("crop", width=3000, height=40)._repr_png_()) == (750, 10)


def test_the_catalogue_names_keywords():
    assert "Default: clamp" in kiln.ops()["gaussian-blur"].params["abyss_policy"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda image: image.then("gausian-blur"), "did you mean 'gaussian-blur'"),
        (lambda image: image.then("gaussian-blur", stddev=1), "did you mean 'std-dev'"),
        (lambda image: image.then("gaussian-blur", std_dev=-1), "out of range"),
        (lambda image: image.then("gaussian-blur", aux=image), "no second input"),
        (lambda image: image.to_array(complex), "cannot be complex128"),
        (lambda image: image.to_array(region=(100, 0, 1, 1)), "outside the result"),
        (lambda image: image.to_array(region=(1, 2, 3)), "no region"),
        (lambda _: kiln.from_op("color").to_array(), "unbounded"),
        (lambda _: kiln.load("/missing.png").to_array(), "missing.png"),
        (lambda _: kiln.from_array(np.zeros(5)), r"shape is \(5,\)"),
        (lambda _: kiln.from_array(np.zeros((0, 5))), "each side"),
        (lambda _: kiln.from_array(np.zeros((2, 2, 2, 5))), "channels"),
        (lambda _: kiln.from_array(VOLUME, axes="xyz"), "transpose"),
        (lambda _: kiln.from_array([["a"]]), "real numbers"),
        (lambda _: kiln.from_xml("<kiln>\n<blurr/></kiln>"), "line 2"),
        (lambda image: kiln.from_xml("<kiln><color/></kiln>", input=image), "no input to replace"),
        (lambda _: kiln.Engine(memory="lots"), "no size"),
        (lambda _: kiln.Engine(device="gpu"), "no device"),
        (lambda _: kiln.Engine(sandbox=""), "name of a folder"),
    ],
)
def test_a_mistake_is_an_error_that_names_it(mistake, message):
    with pytest.raises(kiln.Error, match=message):
        mistake(kiln.from_array(PICTURE))


def test_a_warning_points_at_the_users_line(tmp_path):
    with pytest.warns(kiln.KilnWarning, match="clamped") as caught:
        kiln.from_array(VOLUME.astype(np.float32)).save(tmp_path / "bytes.npy", type="u8")
    assert caught[0].filename == __file__


def test_half_floats_are_clamped_and_infinity_stays():
    halves = kiln.from_array(np.array([[7e4, -7e4, np.inf]], np.float32)).to_array(dtype="float16")
    assert halves.tolist() == [[65504, -65504, np.inf]]


def test_a_float_plane_and_a_flow_field_are_data():
    plane = np.linspace(0, 1, 100, dtype=np.float32).reshape(10, 10)
    assert kiln.from_array(plane).then("threshold", value=0.4).to_array().sum() == (plane >= 0.4).sum()
    flow = RANDOM.uniform(-1, 1, (20, 20, 2)).astype(np.float32)
    assert np.abs(kiln.from_array(flow).then("gaussian-blur").to_array()).max() <= 1


def test_a_fourth_channel_that_is_no_alpha_weights_nothing():
    bands = RANDOM.uniform(-3, 3, (8, 8, 4)).astype(np.float32)
    with pytest.raises(kiln.Error, match="data=true"):
        kiln.from_array(bands).then("gaussian-blur").to_array()
    assert np.abs(kiln.from_array(bands, data=True).then("gaussian-blur").to_array()).max() <= 3
