"""The commands `stats` and `compare`, against NumPy and scikit-image."""

import json
import subprocess
from pathlib import Path

import kiln
import numpy as np
import pytest
from histogram_test import scan
from skimage import metrics

PROGRAM = Path(kiln.__file__).parents[2] / "bin" / "kiln"


def run(*arguments):
    return json.loads(subprocess.run([PROGRAM, *arguments, "--json"], stdout=subprocess.PIPE, check=False).stdout)


@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_stats_gives_numpys_histogram_and_percentiles(tmp_path, dtype):
    image = scan(dtype)
    np.save(tmp_path / "a.npy", image)
    [found] = run("stats", tmp_path / "a.npy", "--histogram", "50", "--percentiles", "0,2.5,50,100")
    counts, edges = np.histogram(image, 50)
    assert found["histogram"]["counts"] == counts.tolist()
    np.testing.assert_allclose(found["histogram"]["edges"], edges, atol=1e-6)
    assert list(found["percentiles"]) == ["0", "2.5", "50", "100"]
    np.testing.assert_allclose(list(found["percentiles"].values()), np.percentile(image, [0, 2.5, 50, 100]), 1e-6)


@pytest.mark.parametrize(("dtype", "shape"), [("u1", (30, 41, 3)), ("u2", (9, 30, 41)), ("f4", (30, 41))])
def test_compare_gives_the_figures_of_scikit_image(tmp_path, dtype, shape):
    a = scan(dtype, shape=shape)
    b = (0.9 * a + 0.1 * scan(dtype, 2, shape)).astype(dtype)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    found = run("compare", tmp_path / "a.npy", tmp_path / "b.npy")
    a, b, data_range = a.astype(float), b.astype(float), {"u1": 255, "u2": 65535, "f4": 9}[dtype]
    ssim = metrics.structural_similarity(a, b, data_range=data_range, channel_axis=2 if shape[-1] == 3 else None)
    assert found["data_range"] == data_range
    assert found["largest_error"] == abs(a - b).max()
    assert found["mean_error"] == pytest.approx(abs(a - b).mean())
    assert found["psnr"] == pytest.approx(metrics.peak_signal_noise_ratio(a, b, data_range=data_range))
    assert found["ssim"] == pytest.approx(ssim, abs=1e-9)


def test_compare_takes_a_tolerance_and_a_data_range(tmp_path):
    files = tmp_path / "a.npy", tmp_path / "b.npy"
    np.save(files[0], scan("u2"))
    np.save(files[1], scan("u2") + 2)
    assert not run("compare", *files, "--tolerance", "1.9")["same"]
    assert run("compare", *files, "--tolerance", "2")["same"]
    assert run("compare", *files, "--data-range", "2000")["psnr"] == pytest.approx(60)
