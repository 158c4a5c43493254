import cv2
import numpy as np
import pytest

from edgepose.core.geometry import Placement, product_on_this_thread, rotation_about
from edgepose.kernels.head import head_at


@pytest.mark.parametrize("rotvec_rad", [(0, 0, 0), (0.3, -0.2, 0.1), (0, np.pi, 0), (-3, 4, 5)])
def test_rotations_agree_with_opencv(rotvec_rad):
    rotvec_rad = np.array(rotvec_rad, float)
    assert rotation_about(rotvec_rad) == pytest.approx(cv2.Rodrigues(rotvec_rad)[0], abs=1e-12)


@pytest.mark.parametrize("rows", [7, 468, 1024])
def test_a_product_in_blocks_is_the_whole_product(rows):
    a, b = np.split(np.random.default_rng(0).normal(size=(rows + 5, 3)), [rows])
    assert product_on_this_thread(a, b) == pytest.approx(a @ b.T)


def test_a_head_is_turned_in_its_own_frame_and_shifted_in_the_cameras():
    start, turn_rad = Placement(rotation_about(np.array([0.2, 0.9, -0.1])), np.array([10, 20, 600.0])), (0.3, 0, 0.1)
    moved = Placement.of(head_at(start).offset(turn_rad, (1, 2, 3)))
    assert moved.rotation == pytest.approx(start.rotation @ rotation_about(np.array(turn_rad)))
    assert moved.position_mm == pytest.approx((11, 22, 603))
