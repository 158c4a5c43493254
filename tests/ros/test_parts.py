"""What the node works out without ROS."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose import Camera, InputError, Pose
from edgepose.ros.faces import faces_of, region
from edgepose.ros.pictures import calibration_of, cropped, picture_of
from edgepose.ros.records import read
from edgepose.ros.settings import Settings
from edgepose.ros.stamps import DeviceClock
from edgepose.ros.turns import Turns

OPTICAL = Rotation.from_euler("ZYX", (-90, 0, -90), degrees=True).as_quat()


def body(*yaw_pitch_roll_deg):
    return Rotation.from_euler("ZYX", yaw_pitch_roll_deg, degrees=True).as_quat()


def test_nothing_of_ros_is_loaded_unless_the_node_is_used():
    script = (
        "import sys, edgepose.cli.device, edgepose.service.run\nassert not {'rclpy', 'edgepose.ros'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_without_ros_the_node_says_so_in_one_line():
    script = "import runpy, sys; sys.modules['rclpy'] = None; runpy.run_module('edgepose.ros', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "setup.bash" in done.stderr


@pytest.mark.parametrize(("gaze", "z"), [(None, (0, 0, -1)), ((0.6, 0, -0.8),) * 2])
def test_a_face_that_is_square_to_the_camera(gaze, z):
    (face,) = faces_of(Pose(0, 0, "tracking", 1, 1, (0, 0, 0, 1), (0, 0, 1), gaze=gaze), "run")
    turn = Rotation.from_quat(face.parent_from_face)
    assert turn.apply(np.eye(3)) == pytest.approx(np.array([(0, 0, -1), (1, 0, 0), (0, -1, 0)]))
    assert (turn * Rotation.from_quat(face.face_from_gaze)).apply(np.eye(3)[1:]) == pytest.approx(
        np.array([(0, 1, 0), z]), abs=1e-6
    )


def test_a_region_and_a_crop_end_at_the_edge_of_the_picture():
    assert region((-10, 50, 60, 100), (200, 100)) == (0, 0.5, 0.25, 1)
    square = cropped(np.full((100, 200), 9, np.uint8), (-25, 50, 50, 100))
    assert (square[:, 32:96] == 9).all()
    assert not square[:, :32].any() and not square[:, 96:].any()


def test_the_mount_is_followed_through_the_tree_and_between_stamps():
    turns = Turns()
    turns.add("base", "odom_child", 0, body(30, 0, 0))
    turns.add("head", "/optical", 0, OPTICAL)
    turns.add("base", "head", 100, body(40, 20, 10))
    turns.add("base", "head", 200, -body(60, 20, 10))
    turns.add("base", "head", 300, (0, 0, 0, np.nan))
    for stamp_ns, yaw_deg in (0, 40), (125, 45), (200, 60), (900, 60):
        assert turns.mount_deg("base", "optical", stamp_ns) == pytest.approx((yaw_deg, 20, 10), abs=0.05)
    assert turns.mount_deg("odom_child", "optical", 100) == pytest.approx((10, 20, 10))
    turns.add("base", "head", 50, body(-170, 0, 0))  # the clock was set back
    assert turns.mount_deg("base", "optical", 200) == pytest.approx((-170, 0, 0), abs=1e-6)
    turns.add("optical", "base", 0, OPTICAL)  # a loop
    with pytest.raises(InputError, match="no path"):
        turns.mount_deg("map", "optical", 0)


def test_stamps_leave_out_the_latency_and_the_jitter_and_follow_a_new_run():
    clock = DeviceClock()
    came = [("a", 5.0, 1000.02), ("a", 5.1, 1000.42), ("b", 900.0, 1001.02), ("c", 1.0, 1002.02)]
    stamps = [clock.stamp_ns(run, t, 20, round(now * 1e9)) / 1e9 for run, t, now in came]
    assert stamps == pytest.approx([1000, 1000.1, 1001, 1002], abs=1e-6)
    assert clock.stamp_ns("c", 0.0, None, 77) == 77


@pytest.mark.parametrize(
    "fault",
    [
        *({"quaternion": value} for value in (None, [0, 0, 0, 0], [0, 1], "abcd")),
        *({"others": value} for value in (3, [None], [{}])),
        *({"track": -1}, {"t": 1e300}, {"frame_id": "a b"}, {"picture_px": [0, 0]}, {"latency_ms": "x"}),
    ],
)
def test_a_record_that_is_not_a_pose_is_refused(fault):
    record = {"t": 1.0, "run": "a", "frame_id": "camera", "state": "tracking", "track": 1, "confidence": 1}
    record |= {"quaternion": [0, 0, 0, 1], "position_m": [0, 0, 1]}
    assert read(record).pose.position_m == (0, 0, 1)
    with pytest.raises(InputError):
        read(record | fault)


def image(encoding, *rows, width=4, **more):
    """Four rows, each with three bytes of padding."""
    data = b"".join(bytes([*row, 7, 7, 7]) for row in rows * (4 // len(rows)))
    fields = {"encoding": encoding, "width": width, "height": 4, "step": len(data) // 4, "is_bigendian": 0}
    return SimpleNamespace(**fields | {"data": data} | more)


@pytest.mark.parametrize(
    ("message", "pixel"),
    [
        (image("mono8", [9] * 4), 9),
        (image("mono16", [1, 9] * 4), 9),
        (image("mono16", [9, 1] * 4, is_bigendian=1), 9),
        (image("bgr8", [0, 0, 255] * 4), (0, 0, 255)),
        (image("rgb8", [255, 0, 0] * 4), (0, 0, 255)),
        (image("bgra8", [0, 0, 255, 9] * 4), (0, 0, 255)),
        (image("rgba8", [255, 0, 0, 9] * 4), (0, 0, 255)),
        (image("yuv422", [90, 82, 240, 82] * 2), (0, 0, 255)),
        (image("yuv422_yuy2", [82, 90, 82, 240] * 2), (0, 0, 255)),
        (image("bayer_rggb8", [255, 0] * 2, [0] * 4), (0, 0, 255)),
        (image("bayer_gbrg8", [0] * 4, [255, 0] * 2), (0, 0, 255)),
    ],
)
def test_encodings(message, pixel):
    picture = picture_of(message)
    assert picture.shape[:2] == (4, 4)
    assert np.abs(picture.astype(int) - pixel).max() <= 2


@pytest.mark.parametrize(
    "message", [image("32FC1", [0] * 16), image("bgr8", [0] * 4), image("mono8", [0] * 4, data=b"0")]
)
def test_an_image_that_cannot_be_read_is_refused(message):
    with pytest.raises(InputError):
        picture_of(message)


def test_the_lens_of_raw_and_of_rectified_images():
    info = SimpleNamespace(width=640, height=480, distortion_model="plumb_bob", d=[0.1, 0, 0, 0, 0])
    info.k, info.p = [600, 0, 322, 0, 610, 241, 0, 0, 1], [500, 0, 320, 0, 0, 510, 240, 0, 0, 0, 1, 0]
    info.roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    assert calibration_of(info, False) == Camera(640, 480, 600, 610, (322, 241), (0.1, 0, 0, 0, 0))
    info.roi, info.distortion_model = SimpleNamespace(x_offset=100, y_offset=40, width=400, height=300), "equidistant"
    assert calibration_of(info, True) == Camera(400, 300, 500, 510, (220, 200))
    with pytest.raises(InputError, match="image_rect"):
        calibration_of(info, False)
    info.k = [0] * 9
    assert calibration_of(info, False) is None


def test_parameters_take_their_own_types():
    settings = Settings.of({"mqtt": "mqtt://broker", "device": 42, "fov_deg": 70, "bundle": None})
    assert (settings.device, settings.fov_deg, settings.bundle) == ("42", 70.0, None)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "set mqtt and device"),
        ({"mqtt": "mqtt://broker"}, "set mqtt and device"),
        ({"mqtt": "mqtt://broker", "device": "a", "bundle": "me.epb"}, "set mqtt and device"),
        ({"mqtt": "mqtt://me:secret@broker", "device": "a"}, "mqtt_password_file"),
        ({"bundle": "me.epb", "max_faces": 1.5}, "whole number"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        Settings.of(parameters)
