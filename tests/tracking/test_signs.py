"""Every sign in the record, on clips whose motion is known."""

import cv2
import numpy as np
import pytest

from edgepose import Camera, Tracker
from edgepose.face.points import NOSE_TIP
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, portrait, rotation

RAMP = [*np.linspace(0, 1, 12), 1, 1, 1, 1]


def last_pose(bundle, frames, camera=CAMERA):
    tracker = Tracker(bundle, camera)
    return [tracker.update(frame, index / 30) for index, frame in enumerate(frames)][-1]


@pytest.mark.parametrize("angles", [(30, 0, 0), (-30, 0, 0), (0, 20, 0), (0, -20, 0), (0, 0, 25), (25, -15, -20)])
def test_angles_and_quaternion(bundle, puppet, angles):
    pose = last_pose(bundle, (puppet.render(*np.multiply(angles, share)) for share in RAMP))
    assert (pose.yaw_deg, pose.pitch_deg, pose.roll_deg) == pytest.approx(angles, abs=1.5)
    assert degrees_between(pose.quaternion, rotation(*angles)) < 2


def test_what_the_angles_mean_in_the_picture(puppet):
    def seen_px(point_mm, *angles):
        return CAMERA.project(rotation(*angles).apply([point_mm]) + np.array([0, 0, 650]))[0]

    nose_mm, crown_mm = puppet.model.vertices_mm[NOSE_TIP], (0, -100, 0)
    assert seen_px(nose_mm, 20, 0, 0)[0] > seen_px(nose_mm, 0, 0, 0)[0]  # yaw: nose to the right of the picture
    assert seen_px(nose_mm, 0, 20, 0)[1] > seen_px(nose_mm, 0, 0, 0)[1]  # pitch: looks down
    assert seen_px(crown_mm, 0, 0, 20)[0] < seen_px(crown_mm, 0, 0, 0)[0]  # roll: their right is the picture's left


def test_roll_of_a_photo_turned_anticlockwise(bundle):
    camera = Camera.assumed(512, 512)
    turned = [cv2.warpAffine(portrait(), cv2.getRotationMatrix2D((225, 120), 15 * s, 1), (512, 512)) for s in RAMP]
    change = last_pose(bundle, turned, camera).roll_deg - last_pose(bundle, turned[:1], camera).roll_deg
    assert change == pytest.approx(15, abs=2)


@pytest.mark.parametrize("shift_m", [(0.1, 0, 0), (0, 0.08, 0), (0, 0, 0.2), (-0.1, -0.05, -0.15)])
def test_position(bundle, puppet, shift_m):
    path_m = np.outer(RAMP, shift_m) + np.array([0, 0, 0.65])
    pose = last_pose(bundle, (puppet.render(position_m=position_m) for position_m in path_m))
    assert pose.position_m == pytest.approx(path_m[-1], abs=0.007)
    assert degrees_between(pose.quaternion, rotation(0, 0, 0)) < 1.5
