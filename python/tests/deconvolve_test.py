"""`deconvolve` against the Richardson-Lucy iteration over SciPy's filters."""

import kiln
import numpy as np
import pytest
from scipy import ndimage

MODES = {"mirror": "reflect", "clamp": "nearest", "loop": "wrap", "none": "constant"}


def richardson_lucy(image, psf, iterations, mode="reflect"):
    image = image.astype(np.float64)
    # SciPy skips weights below 2e-16, so the sum is divided out afterwards.
    psf = psf.astype(np.float64) / psf.max()
    estimate = image
    for _ in range(iterations):
        blurred = ndimage.convolve(estimate, psf, mode=mode)
        quotient = np.divide(image, blurred, out=np.zeros_like(image), where=blurred > 0)
        estimate = estimate * ndimage.correlate(quotient, psf, mode=mode)
    return estimate


def deconvolve(image, psf, **params):
    axes = "zyx"[-image.ndim:]
    source, aux = (kiln.from_array(array, axes=axes) for array in (image, psf))
    return source.then("deconvolve", aux=aux, **params).to_array()


def psf_of(kind, shape, random):
    if kind == "dense":
        return random.random(shape, np.float32)
    z, y, x = (random.random(side) + 0.1 for side in shape)
    return np.einsum("i,j,k", z, y, x).astype(np.float32)


@pytest.mark.parametrize("edge", MODES)
@pytest.mark.parametrize(("kind", "shape"), [("dense", (2, 3, 4)), ("product", (4, 5, 6)), ("dense", (7, 8, 10))])
def test_each_method_equals_the_iteration_for_uneven_psfs(kind, shape, edge):
    random = np.random.default_rng(1)
    image, psf = random.integers(0, 4000, (9, 17, 22)).astype(np.uint16), psf_of(kind, shape, random)
    result = deconvolve(image, psf, iterations=3, abyss_policy=edge)
    np.testing.assert_allclose(result, richardson_lucy(image, psf, 3, MODES[edge]), rtol=2e-5)


@pytest.mark.parametrize("noisy", [False, True])
def test_beads_on_exact_zeros_come_out_clean(noisy):
    y, x = np.mgrid[-12:13, -12:13]
    psf = np.exp(-(x * x + x * y + y * y) / 5).astype(np.float32)
    beads = np.zeros((60, 90))
    beads[20, 25], beads[24, 30], beads[45, 70] = 4000, 1500, 3
    image = ndimage.convolve(beads, psf.astype(np.float64))
    image = (np.random.default_rng(2).poisson(image) if noisy else image).astype(np.float32)
    result, expected = deconvolve(image, psf), richardson_lucy(image, psf, 10)
    assert result.min() == 0 and not result[image == 0].any()
    np.testing.assert_allclose(result, expected, atol=2e-5 * expected.max())
