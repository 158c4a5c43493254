import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose import Pose
from edgepose.core.reference import Reference
from tests.support import degrees_between
from tools.rig.synthetic import rotation


def pose(turn, position_m):
    return Pose(0, 0, "tracking", 1, 1, tuple(turn.as_quat()), tuple(position_m))


@pytest.mark.parametrize("yaw_deg", [-60, 0, 30])
def test_pure_yaw_stays_pure_under_a_camera_tilted_down(yaw_deg):
    camera_from_room = Rotation.from_euler("x", 25, degrees=True)  # what is ahead in the room is up in the picture
    ahead_m = camera_from_room.apply([0, 0, 0.7])
    assert ahead_m[1] < 0
    seen = pose(camera_from_room * rotation(yaw_deg, 0, 0), ahead_m)
    mount = Reference.mounted((0, 25, 0), (0, -0.2, 0))
    centred = Reference.centred_on(tuple(camera_from_room.as_quat()), tuple(ahead_m))
    for reference, position_m in ((mount, (0, -0.2, 0.7)), (centred, (0, 0, 0))):
        moved = reference.apply(seen)
        assert (moved.yaw_deg, moved.pitch_deg, moved.roll_deg) == pytest.approx((yaw_deg, 0, 0), abs=1e-4)
        assert moved.position_m == pytest.approx(position_m, abs=1e-6)


def test_the_signs_of_a_mount():
    def moved(turn_deg, position_m):
        return Reference.mounted(turn_deg, (0, 0, 0)).apply(pose(Rotation.identity(), position_m)).position_m

    assert moved((90, 0, 0), (0, 0, 1)) == pytest.approx((-1, 0, 0), abs=1e-6)  # it looks left
    assert moved((0, 0, 90), (1, 0, 0)) == pytest.approx((0, 1, 0), abs=1e-6)  # its right side is down


def test_a_recentre_composes_as_rigid_transforms_do():
    rng = np.random.default_rng(0)
    for zero, now in zip(*(Rotation.random(30, random_state=seed) for seed in (1, 2)), strict=True):
        zero_m, now_m = rng.normal(size=(2, 3))
        moved = Reference.centred_on(tuple(zero.as_quat()), tuple(zero_m)).apply(pose(now, now_m))
        assert degrees_between(moved.quaternion, zero.inv() * now) < 1e-5
        assert degrees_between(moved.quaternion, rotation(moved.yaw_deg, moved.pitch_deg, moved.roll_deg)) < 1e-5
        assert moved.position_m == pytest.approx(zero.inv().apply(now_m - zero_m))


def test_the_gaze_turns_with_the_head_and_is_not_shifted():
    head = rotation(30, -10, 5)
    seen = pose(head, (0.1, 0, 0.7))._replace(gaze=tuple(head.apply((0.6, 0, -0.8))))
    moved = Reference.centred_on(seen.quaternion, seen.position_m).apply(seen._replace(others=(seen,)))
    assert [face.gaze for face in moved.faces] == [pytest.approx((0.6, 0, -0.8))] * 2
