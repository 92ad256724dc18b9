"""`gradient-magnitude`, `laplacian` and `ridges` against SciPy and scikit-image."""

import kiln
import numpy as np
import pytest
from scipy import ndimage
from skimage import feature, filters

VOLUME = np.random.default_rng(1).random((14, 21, 45), np.float32)
REFERENCES = {"gradient-magnitude": ndimage.gaussian_gradient_magnitude, "laplacian": ndimage.gaussian_laplace}


@pytest.mark.parametrize("op", REFERENCES)
@pytest.mark.parametrize("sigma", [0.7, 1.125, 6])
@pytest.mark.parametrize("image", [VOLUME, VOLUME[0]], ids=["volume", "picture"])
def test_a_derivative_equals_scipys(op, sigma, image):
    result = kiln.from_array(image).then(op, std_dev=sigma).to_array()
    np.testing.assert_allclose(result, REFERENCES[op](image.astype(np.float64), sigma, mode="nearest"), atol=1e-6)


def test_physical_derivatives_follow_the_spacing():
    steps = np.array([2, 1, 0.5])
    volume = kiln.from_array(VOLUME, spacing=(0.5, 1, 2))

    def derivatives(order):
        return np.array([
            ndimage.gaussian_filter(VOLUME.astype(np.float64), 1.6 / steps, order * axis, mode="nearest") / step**order
            for axis, step in zip(np.eye(3, dtype=int), steps)
        ])

    gradient, laplacian = (volume.then(op, std_dev=1.6, units="physical").to_array() for op in REFERENCES)
    np.testing.assert_allclose(gradient, np.linalg.norm(derivatives(1), axis=0), atol=1e-6)
    np.testing.assert_allclose(laplacian, derivatives(2).sum(axis=0), atol=1e-6)


def sato(image, sigmas):
    """In a volume, older versions of `filters.sato` also respond to saddles. So this starts from the eigenvalues."""
    if image.ndim == 2:
        return filters.sato(image, sigmas, black_ridges=False, mode="nearest")
    hessians = (feature.hessian_matrix(-image * sigma**2, sigma, mode="nearest") for sigma in sigmas)
    return np.max([np.sqrt(feature.hessian_matrix_eigvals(hessian)[:2].clip(0).prod(0)) for hessian in hessians], 0)


@pytest.mark.parametrize("shape", [(70, 90), (26, 30, 34)])
def test_ridges_are_where_scikit_image_finds_them(shape):
    # It takes its differences over twice the distance, so the two agree only on smooth images, and not at the edges.
    image = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=shape), 3).astype(np.float32)
    inner = (slice(2, -2),) * image.ndim
    result = kiln.from_array(image).then("ridges", std_devs=[2, 3]).to_array()[inner]
    expected = sato(image, [2, 3])[inner]
    assert np.corrcoef(result.ravel(), expected.ravel())[0, 1] > 0.99
    assert result.sum() == pytest.approx(expected.sum(), rel=0.1)
