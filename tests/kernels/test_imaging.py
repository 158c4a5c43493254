import numpy as np
import pytest

from edgepose.core.sizes import PIXELS
from edgepose.kernels.imaging import local_contrast, rasterise, sample_patches

RAMP = np.add.outer(3.0 * np.arange(32), np.arange(40))


def test_contrast_ignores_a_smooth_gradient_and_nearly_ignores_exposure():
    assert local_contrast(RAMP)[4:-4, 4:-4] == pytest.approx(0, abs=1e-6)
    texture = np.random.default_rng(0).uniform(150, 250, (32, 32))
    assert local_contrast(texture / 2) == pytest.approx(local_contrast(texture), rel=0.12, abs=1e-5)


def test_patches_are_centred_and_never_read_outside():
    patches = sample_patches(RAMP, [[10.25, 12.5], [2, 12], [10, 1e9], [np.nan, 10]])
    assert patches.shape == (4, PIXELS)
    assert patches[0].mean() == pytest.approx(3 * 12.5 + 10.25)
    assert not patches[1:].any()


def test_rasteriser_interpolates_and_keeps_the_nearer_surface():
    vertices = np.array([[0, 0, 9], [40, 0, 9], [0, 40, 9], [0, 0, 1], [0, 4, 1], [4, 0, 1]], float)
    planes, depth = rasterise(vertices, np.array([[3, 4, 5], [0, 2, 1]]), vertices[:, :1], 30, 30)
    assert (depth[1, 1], depth[5, 10], depth[29, 29]) == pytest.approx((1, 9, np.inf))
    assert planes[0, 5, 10] == pytest.approx(10)


def test_rasteriser_refuses_a_missing_vertex():
    with pytest.raises(ValueError, match="does not exist"):
        rasterise(np.zeros((3, 3)), np.array([[0, 1, 3]]), np.zeros((3, 1)), 4, 4)
