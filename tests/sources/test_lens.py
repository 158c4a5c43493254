import json

import cv2
import numpy as np
import pytest
import yaml

from edgepose import Camera, InputError
from edgepose.formats.calibration import read_calibration
from edgepose.sources.lens import Lens

CALIBRATED = Camera(640, 480, 530.5, 531.0, (322.0, 236.5), (-0.25, 0.08, 0.001, -0.002, 0.0))
ROS = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo/left
camera_matrix:
  rows: 3
  cols: 3
  data: [530.5,   0.    , 322,
           0.    , 531.0, 236.5,
           0.    ,   0.    ,   1.    ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.08, 1e-3, -0.002, 0]
"""
AS_LISTS = json.dumps(
    {
        "image_width": 640,
        "image_height": 480,
        "camera_matrix": CALIBRATED.matrix.tolist(),
        "distortion_coefficients": [CALIBRATED.distortion],
    }
)


def as_opencvs_sample_writes_it(path, fisheye):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("calibration_time", "2//1 2025")
    storage.write("image_width", 640)
    storage.write("image_height", 480)
    storage.writeComment('flags: +fix_k4 "+fix_k5')
    storage.write("fisheye_model", fisheye)
    storage.write("camera_matrix", CALIBRATED.matrix)
    storage.write("distortion_coefficients", np.array([CALIBRATED.distortion]).T)
    storage.release()
    return path


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencv_calibration(tmp_path, suffix):
    assert read_calibration(as_opencvs_sample_writes_it(tmp_path / f"lens.{suffix}", 0)) == CALIBRATED
    with pytest.raises(InputError, match="fisheye"):
        read_calibration(as_opencvs_sample_writes_it(tmp_path / f"fisheye.{suffix}", 1))


@pytest.mark.parametrize(
    "text",
    [
        ROS,
        "\ufeff" + ROS.replace("\n", "\r\n"),
        "# lens\n---\n" + ROS,
        ROS.rstrip(),
        "%YAML 1.2\n---\nfisheye_model: false\n" + ROS,
        ROS.replace("narrow_stereo/left", ""),
        ROS.replace("narrow_stereo/left", "door, 2 m"),
        AS_LISTS,
        yaml.safe_dump(json.loads(AS_LISTS)),
    ],
)
def test_ros_calibration(tmp_path, text):
    (tmp_path / "lens.yaml").write_bytes(text.encode())
    assert read_calibration(tmp_path / "lens.yaml") == CALIBRATED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROS.replace("plumb_bob", "equidistant"), "fisheye"),
        ("%YAML 1.2\n---\nfisheye_model: true\n" + ROS, "fisheye"),  # OpenCV 5
        (ROS.replace("image_width", "width"), "needs image_width"),
        (ROS.replace("530.5,", ""), "camera_matrix|not a calibration"),
        ("", "not a calibration"),
        ("[1, 2", "not a calibration"),
        ("[" * 5000, "not a calibration"),
        (ROS.replace("  rows", "\trows"), "line 5"),
        (ROS.replace("322", ".nan"), "finite"),
    ],
)
def test_a_bad_calibration_is_named(tmp_path, text, message):
    (tmp_path / "lens.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_calibration(tmp_path / "lens.yaml")


def test_a_calibration_is_rescaled_but_never_stretched():
    camera, _ = Lens(calibration=CALIBRATED).camera(320, 240)
    assert camera.intrinsics_px == pytest.approx((265.25, 265.5, 160.75, 118))
    with pytest.raises(InputError, match="another shape"):
        Lens(calibration=CALIBRATED).camera(1280, 720)


def test_a_calibration_of_oblong_pixels_suits_them_once_they_are_square():
    lens = Lens(calibration=Camera(320, 480, 300, 600))
    assert lens.camera(640, 480)[0].intrinsics_px == pytest.approx((600, 600, 319.5, 239.5))
    with pytest.raises(InputError, match="another shape"):
        lens.camera(854, 480)


def test_field_of_view_is_horizontal():
    assert Lens(fov_deg=90).camera(640, 480)[0].focal_px == pytest.approx(320)


@pytest.mark.parametrize("focal_px", [0, -600, 3.04, float("nan"), float("inf")])
def test_an_impossible_focal_length_is_refused(focal_px):
    with pytest.raises(InputError, match="in pixels"):
        Camera(640, 480, focal_px)


def test_rays_undo_projection():
    rays = np.column_stack([np.random.default_rng(0).uniform(-0.4, 0.4, (50, 2)), np.ones(50)])
    assert CALIBRATED.rays(CALIBRATED.project(rays)) == pytest.approx(rays, abs=1e-4)
