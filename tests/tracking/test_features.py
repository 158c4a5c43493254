"""Expression, lids, gaze and speech, on a drawn head. Its portrait smiles broadly."""

import numpy as np
import pytest

from edgepose import Bundle, Tracker
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, rotation

RAMP = [0] * 5 + [*np.linspace(0, 1, 12), 1, 1, 1, 1]
SHUT = True, True


@pytest.fixture(scope="module")
def kiosk(networks):
    return Bundle((), networks)


def poses(bundle, frames):
    tracker = Tracker(bundle, CAMERA)
    return [tracker.update(frame, index / 30) for index, frame in enumerate(frames)]


@pytest.mark.parametrize(
    ("name", "value"), [("jaw_open", 0.8), ("lip_stretch", -0.8), ("upper_lip", -0.8), ("brow_raise", 0.8)]
)
def test_each_expression_is_told_apart_and_leaves_the_pose_alone(bundle, puppet, name, value):
    seen = poses(bundle, (puppet.render(**{name: value * share}) for share in RAMP))
    changes = dict(zip(seen[0].expression._fields, np.subtract(seen[-1].expression, seen[4].expression), strict=True))
    moved = changes.pop(name) * np.sign(value)
    if name == "lip_stretch":  # a narrower mouth is less of a smile too
        assert changes.pop("lip_corner") < 0
    assert 0.25 < moved < 1.15
    assert max(map(abs, changes.values())) < 0.4 * moved
    assert degrees_between(seen[-1].quaternion, rotation(0, 0, 0)) < 2


def test_a_smile_counts_from_a_relaxed_face_and_holds(bundle, puppet):
    frames = [puppet.render(yaw_deg=4 * np.sin(index * np.pi / 15)) for index in range(30)]
    assert min(pose.expression.lip_corner for pose in poses(bundle, frames * 20)) > 0.8


def test_lowering_the_corners_takes_from_the_smile(bundle, puppet):
    seen = poses(bundle, (puppet.render(lip_corner=-share) for share in RAMP))
    assert seen[-1].expression.lip_corner < seen[4].expression.lip_corner - 0.1


def test_somebody_enrolled_with_an_open_mouth_reads_open_and_then_shut(kiosk, puppet):
    seen = poses(kiosk, (puppet.render(jaw_open=0.8 * (1 - share)) for share in RAMP))
    assert seen[2].expression.jaw_open > 0.6
    assert 0 <= seen[-1].expression.jaw_open < 0.3


def test_shut_eyes_stay_shut(kiosk, puppet):
    seen = poses(kiosk, [puppet.eyed().render()] * 10 + [puppet.eyed(shut=SHUT).render()] * 600)
    assert max(pose.expression.eyes_closed for pose in seen[:10]) < 0.2
    assert min(pose.expression.eyes_closed for pose in seen[10:]) > 0.8
    assert not any(pose.gaze for pose in seen[10:])


def test_arriving_in_a_blink_inverts_nothing(kiosk, puppet):
    shut, open_ = [puppet.eyed(shut=SHUT).render()] * 6, [puppet.eyed().render()] * 30
    closed = [pose.expression.eyes_closed > 0.5 for pose in poses(kiosk, shut + open_ + shut)]
    assert closed == [True] * 6 + [False] * 30 + [True] * 6


@pytest.mark.parametrize("shut", [(True, False), (False, True)])
def test_a_wink_is_of_the_right_eye_and_is_no_closure(kiosk, puppet, shut):
    pose = poses(kiosk, [puppet.eyed().render()] * 5 + [puppet.eyed(shut=shut).render()] * 3)[-1]
    assert pose.eyes == pytest.approx(np.float64(shut), abs=0.25)
    assert pose.expression.eyes_closed < 0.25


@pytest.mark.parametrize("eye_network", [True, False], ids=["new bundle", "stored bundle"])
@pytest.mark.parametrize("iris_mm", [(3, 0), (-3, 0), (0, 2)])
def test_the_gaze_follows_the_irises_and_the_head_does_not(networks, puppet, iris_mm, eye_network):
    bundle = Bundle((), networks if eye_network else networks._replace(eyes=None))
    seen = poses(bundle, [puppet.eyed().render()] * 5 + [puppet.eyed(*iris_mm).render()] * 10)
    assert seen[4].gaze == pytest.approx((0, 0, -1), abs=0.1)
    assert np.subtract(seen[-1].gaze, seen[4].gaze)[:2] == pytest.approx(np.divide(iris_mm, 10), abs=0.08)
    assert seen[-1].expression.eyes_closed < 0.3
    assert abs(seen[-1].yaw_deg - seen[4].yaw_deg) < 1.5


def test_the_gaze_turns_with_the_head(kiosk, puppet):
    eyed = puppet.eyed()
    x, y, z = poses(kiosk, (eyed.render(yaw_deg=25 * share) for share in RAMP))[-1].gaze
    assert 15 < np.degrees(np.arctan2(x, -z)) < 28  # a painted iris lies deeper than a real one, and moves less
    assert abs(y) < 0.1


def test_dark_glasses_and_a_small_face_have_no_eyes(kiosk, puppet):
    for frame in puppet.banded(-42, -6).render(), puppet.render(position_m=(0, 0, 2)):
        pose = poses(kiosk, [frame] * 10)[-1]
        assert (pose.state, pose.gaze, pose.eyes, pose.expression.eyes_closed) == ("tracking", None, None, 0)


def test_a_covered_mouth_has_no_expression(kiosk, puppet):
    seen = poses(kiosk, [puppet.render()] * 10 + [puppet.banded(20, 95).render()] * 10)
    assert seen[9].expression.lip_corner > 0.8
    assert all(pose.expression[:4] == (0, 0, 0, 0) for pose in seen[11:])


def test_speech_is_lips_that_keep_moving(kiosk, puppet):
    talk = [puppet.render(jaw_open=0.25 - 0.25 * np.cos(index * np.pi / 4)) for index in range(8)]
    yawn = [puppet.render(jaw_open=0.8 * share) for share in RAMP]
    speaking = [pose.speaking for pose in poses(kiosk, yawn + yawn[::-1] + talk[:1] * 20 + talk * 6 + talk[:1] * 45)]
    assert not any(speaking[:62])
    assert all(speaking[78:110])
    assert not speaking[-1]
