"""What misleads a tracker, with a walk-up bundle unless it says otherwise."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose import Attention, Bundle, InputError, Tracker
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, backdrop, rotation


@pytest.fixture(scope="module")
def kiosk(networks):
    return Bundle((), networks)


@pytest.fixture(scope="module")
def other(puppet):
    """Somebody who is not like the puppet at all."""
    return puppet.disguised(seed=1)


def watch(bundle, frames, **options):
    tracker, attention = Tracker(bundle, CAMERA, **options), Attention()
    results = [attention.update(tracker.update(frame, index / 30)) for index, frame in enumerate(frames)]
    return [pose for pose, _ in results], [
        event.track for _, events in results for event in events if event.name == "arrived"
    ]


def swaying(head, count, first=0, **options):
    return [head.render(8 * np.sin(index / 12), **options) for index in range(first, first + count)]


def last_error_deg(poses):
    return degrees_between(poses[-1].quaternion, rotation(8 * np.sin((len(poses) - 1) / 12), 0, 0))


def room():
    return cv2.resize(
        np.random.default_rng(1).integers(60, 200, (24, 32, 1), np.uint8).repeat(3, 2), (640, 480), interpolation=0
    )


def panned(frame, degrees):
    turn = CAMERA.matrix @ Rotation.from_euler("y", degrees, degrees=True).as_matrix() @ np.linalg.inv(CAMERA.matrix)
    return cv2.warpPerspective(frame, turn, (640, 480), borderMode=cv2.BORDER_REFLECT)


def test_a_face_comes_out_from_behind_a_board(kiosk, puppet):
    frames = swaying(puppet, 130)
    for index, frame in enumerate(frames[:60]):
        frame[:, : 330 - 2 * index] = 90, 110, 130
    poses, arrivals = watch(kiosk, frames)
    assert len(arrivals) == 1
    assert last_error_deg(poses) < 8


@pytest.mark.parametrize("fade_frames", [1, 60])
def test_somebody_else_takes_the_place(kiosk, bundle, puppet, other, fade_frames):
    shares = np.clip((np.arange(150) - 59) / fade_frames, 0, 1)
    frames = [
        cv2.addWeighted(a, 1 - share, b, share, 0)
        for a, b, share in zip(swaying(puppet, 150), swaying(other, 150), shares, strict=True)
    ]
    poses, arrivals = watch(kiosk, frames)
    assert arrivals == [1, 2]
    assert {pose.track for pose in poses[80 + fade_frames :]} == {2}
    named = Bundle((bundle.people[0]._replace(name="Ada"),), bundle.networks)
    names = [pose.name for pose in watch(named, frames)[0]]
    assert (set(names[:60]), set(names[80 + fade_frames :])) == ({"Ada"}, {None})


def test_a_face_that_fills_the_picture_is_one_visitor(kiosk, puppet):
    assert watch(kiosk, swaying(puppet, 60, position_m=(0, 0, 0.3)), max_faces=3)[1] == [1]


@pytest.mark.parametrize("roll_deg", [180, 90, -90])
def test_a_head_upside_down_or_on_its_side(kiosk, puppet, roll_deg):
    poses, _ = watch(kiosk, [puppet.render(0, 0, roll_deg)] * 10)
    assert degrees_between(poses[-1].quaternion, rotation(0, 0, roll_deg)) < 15


@pytest.mark.parametrize("from_frame", [0, 20])
@pytest.mark.parametrize("band_mm", [(-38, -10), (22, 95)], ids=["sunglasses", "mask"])
def test_a_covered_face(kiosk, bundle, puppet, band_mm, from_frame):
    frames = swaying(puppet, from_frame) + swaying(puppet.banded(*band_mm), 70 - from_frame, from_frame)
    for each in kiosk, bundle:
        poses, arrivals = watch(each, frames)
        assert arrivals == [1]
        assert last_error_deg(poses) < 10


def test_a_chin_below_the_picture(kiosk, puppet):
    assert last_error_deg(watch(kiosk, swaying(puppet, 30, position_m=(0, 0.165, 0.65)))[0]) < 10


@pytest.mark.parametrize("pan_deg", [0, 8])
def test_a_poster_gets_a_pose_but_no_visit_and_yields_to_a_visitor(kiosk, puppet, other, pan_deg):
    wall, rng = other.render(position_m=(0.3, 0, 1.1), onto=room()), np.random.default_rng(0)
    frames = [wall] * 70 + swaying(puppet, 50, position_m=(-0.1, 0, 0.65), onto=wall)
    frames = [panned(frame, pan_deg * np.sin(index / 20)) for index, frame in enumerate(frames)]
    poses, arrivals = watch(kiosk, [cv2.add(frame, rng.normal(0, 2, frame.shape), dtype=cv2.CV_8U) for frame in frames])
    assert [(pose.track, pose.living) for pose in (poses[0], poses[69], poses[-1])] == [
        (1, False),
        (1, False),
        (2, True),
    ]
    assert arrivals == [2]


@pytest.mark.parametrize("sign", ["drift", "blink"])
def test_somebody_very_still_is_a_visitor(kiosk, puppet, sign):
    frames = [
        puppet.render(
            index / 40 * (sign == "drift"), onto=room(), eyes_closed=float(sign == "blink" and 30 < index < 36)
        )
        for index in range(70)
    ]
    assert watch(kiosk, frames)[1] == [1]


def test_the_next_in_a_queue_is_another_visitor(kiosk, puppet, other):
    def scene(index):
        step = np.clip((index - 30) / 40, 0, 1)
        behind = other.render(np.sin(index / 5), position_m=(0.3 * (1 - step), 0, 1.3 - 0.65 * step))
        return puppet.render(np.sin(index / 5), position_m=(-0.6 * step, 0, 0.65), onto=behind)

    poses, arrivals = watch(kiosk, map(scene, range(130)))
    assert (arrivals, poses[-1].track) == ([1, 2], 2)


def test_a_robot_glances_away_and_back(kiosk, puppet):
    glances_deg = 42 * np.sin(np.arange(150) * np.pi / 50) ** 2
    frames = [
        puppet.render(
            -pan_deg + 3 * np.sin(index / 4),
            position_m=tuple(Rotation.from_euler("y", pan_deg, degrees=True).apply((0, 0, 1))),
            onto=panned(room(), pan_deg),
        )
        for index, pan_deg in enumerate(np.r_[np.zeros(20), glances_deg, np.zeros(15)])
    ]
    poses, arrivals = watch(kiosk, frames)
    assert "searching" in {pose.state for pose in poses}
    assert (arrivals, poses[-1].state, poses[-1].track) == ([1], "tracking", 1)


def test_a_clock_that_steps_back_keeps_the_track(kiosk, puppet):
    tracker, frame = Tracker(kiosk, CAMERA), puppet.render()
    assert {tracker.update(frame, t).track for t in (100, 100.03, 5, 5.03)} == {1}


@pytest.mark.parametrize(("grey", "distance_m"), [(False, 3.0), (True, 2.1)])
def test_a_far_face(kiosk, puppet, grey, distance_m):
    def scene(index):
        large = puppet.render(position_m=(0.6 + 0.004 * index, -0.3, distance_m), camera=CAMERA.resized(1920, 1440))
        return cv2.resize(large, (640, 480), interpolation=cv2.INTER_AREA)

    frames = [backdrop()] * 10 + list(map(scene, range(40)))
    poses, arrivals = watch(kiosk, [frame[..., 1] for frame in frames] if grey else frames)
    assert (arrivals, poses[-1].position_m) == ([1], pytest.approx((0.76, -0.3, distance_m), rel=0.15))


def test_remembering_has_limits(kiosk):
    with pytest.raises(InputError, match="remember_s"):
        Tracker(kiosk, CAMERA, remember_s=float("nan"))
