import subprocess
import sys

import cv2
import numpy as np
import pytest

from edgepose import Camera, InputError, Tracker
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, backdrop, rotation


def track(bundle, frames, camera=CAMERA, **options):
    tracker = Tracker(bundle, camera, **options)
    return [tracker.update(frame, index / 30) for index, frame in enumerate(frames)]


def test_a_lost_face_gives_no_pose_and_is_found_again_elsewhere(bundle, puppet):
    here, there = puppet.render(), puppet.render(20, position_m=(0.25, -0.1, 1.0))
    poses = track(bundle, [here] * 3 + [backdrop()] * 100 + [np.zeros_like(here)] + [there] * 15)
    assert [pose.frame for pose in poses] == list(range(119))
    assert [pose.state for pose in poses[:104]] == ["tracking"] * 3 + ["searching"] * 100 + ["dark"]
    for pose in poses[3:104]:
        assert (pose.quaternion, pose.position_m, pose.yaw_deg, pose.expression, pose.confidence) == (*[None] * 4, 0)
    assert poses[-1].yaw_deg == pytest.approx(20, abs=2)
    assert poses[-1].track != poses[0].track


def test_one_bad_frame_keeps_the_track(bundle, puppet):
    poses = track(bundle, [puppet.render(), backdrop(), puppet.render()])
    assert (poses[2].state, poses[2].track) == ("tracking", poses[0].track)


def test_every_memory_layout_gives_the_same_pose(bundle, puppet):
    frame = puppet.render(15, -10, 5)
    padded = np.pad(frame, ((0, 0), (3, 61), (0, 1)))[:, 3:-61, :3]
    reversed_twice = frame[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]
    read_only = np.frombuffer(frame.tobytes(), np.uint8).reshape(frame.shape)
    expected = track(bundle, [frame] * 3)[-1]
    turned, sparse = np.rot90(np.rot90(frame).copy(), -1), frame.repeat(3, axis=1)[:, ::3]
    for layout in (padded, reversed_twice, np.asfortranarray(frame), read_only, turned, sparse):
        assert track(bundle, [layout] * 3)[-1]._replace(compute_ms=0) == expected._replace(compute_ms=0)
    grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    for layout in (grey, grey[..., None], np.asfortranarray(grey), np.dstack([grey, ~grey])[..., 0]):
        assert track(bundle, [layout] * 3)[-1].quaternion == pytest.approx(expected.quaternion, abs=3e-3)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("focal_px", [1100, 2600])
def test_a_large_face_is_read_alike_from_any_side(bundle, puppet, focal_px, turns):
    camera = Camera(1283, 1081, focal_px)
    frame = puppet.render(15, -10, 5, camera=camera)
    expected, found = (
        track(bundle, [each] * 3, camera)[-1] for each in (frame, np.rot90(np.rot90(frame, turns).copy(), -turns))
    )
    assert found.quaternion == pytest.approx(expected.quaternion, abs=2e-3)
    assert found.position_m[:2] == pytest.approx(expected.position_m[:2], abs=3e-4)


@pytest.mark.parametrize(
    "camera",
    [
        Camera(160, 120, 200),
        Camera(1920, 1080, 2400),
        Camera(641, 479, 600, 640, (300, 260), distortion=(-0.3, 0.1, 0.002, -0.001, 0)),
    ],
    ids=["small", "large", "distorted"],
)
def test_other_cameras(bundle, puppet, camera):
    position_m = (0.11, 0.03, 0.65)
    pose = track(bundle, [puppet.render(-20, 10, 0, position_m, camera)] * 4, camera)[-1]
    assert degrees_between(pose.quaternion, rotation(-20, 10, 0)) < 2
    assert pose.position_m == pytest.approx(position_m, abs=0.008)


def test_the_filter_calms_noise_without_lagging_motion(bundle, puppet):
    rng = np.random.default_rng(0)
    yaws_deg = [0] * 45 + list(range(0, 40, 4))
    clean = {yaw_deg: puppet.render(yaw_deg)[..., 1] for yaw_deg in set(yaws_deg)}
    frames = [cv2.add(clean[yaw], rng.normal(0, 12, (480, 640)), dtype=cv2.CV_8U) for yaw in yaws_deg]
    raw, smooth = (np.array([pose.yaw_deg for pose in track(bundle, frames, raw=raw)]) for raw in (True, False))
    assert np.diff(smooth[10:45]).std() < 0.5 * np.diff(raw[10:45]).std()
    assert smooth[-5:] == pytest.approx(raw[-5:], abs=0.3)


def test_a_pose_is_immutable(bundle, puppet):
    pose = track(bundle, [puppet.render()])[0]
    with pytest.raises(AttributeError):
        pose.yaw_deg = 1
    with pytest.raises(AttributeError):
        pose.expression.jaw_open = 1


@pytest.mark.parametrize(
    "frame", [None, np.zeros((480, 640)), np.zeros((240, 320), np.uint8), np.zeros((480, 640, 4), np.uint8)]
)
def test_a_wrong_frame_is_named(bundle, frame):
    with pytest.raises(InputError, match="uint8 array, grey or BGR"):
        Tracker(bundle, CAMERA).update(frame, 0)


def test_the_runtime_imports_nothing_of_the_builder(bundle_file, clip_file):
    script = (
        "import sys; from edgepose.cli.device import main; assert main(sys.argv[1:]) == 0;"
        "assert not {'edgepose.build', 'scipy', 'onnx', 'PIL', 'tflite'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, "run", bundle_file, "--source", clip_file], check=True)
