"""Against a stand-in: no test here has seen a real camera."""

import sys
from pathlib import Path

import cv2
import pytest

from edgepose import Camera
from edgepose.sources import live
from edgepose.sources.choose import open_camera
from edgepose.sources.frame import CameraSettings
from edgepose.sources.picamera import PiCapture, widest_mode
from tests.support import ROOT
from tools.rig.parts import Service, until
from tools.rig.stand_in import picamera2
from tools.rig.stand_in.picamera2 import MODES


@pytest.mark.parametrize(("fps", "size"), [(15, (1640, 1232)), (30, (1640, 1232)), (90, (640, 480)), (500, (640, 480))])
def test_the_mode_sees_as_much_as_the_rate_allows(fps, size):
    assert widest_mode(MODES, CameraSettings(fps=fps))["size"] == size


def test_lens_and_time_come_from_the_camera_and_a_stall_is_mended(keep, bundle_file, puppet, tmp_path):
    picture = tmp_path / "picture.png"
    cv2.imwrite(str(picture), puppet.render(15, position_m=(0.1, 0, 0.6), camera=Camera(640, 480, 529.5)))
    environment = {"PYTHONPATH": str(ROOT / "tools/rig/stand_in"), "PICTURE": str(picture)}
    service = keep(Service(tmp_path, bundle_file, "--source", "picamera", "--exposure-ms", 16, **environment))
    pose = service.reaches("tracking")
    assert "focal length 530 px (reported by the camera)" in service.log
    assert pose["position_m"] == pytest.approx([0.1, 0, 0.6], abs=0.01)
    assert pose["latency_ms"] > 20 + 16 / 2
    picture.rename(tmp_path / "away.png")
    service.reaches("no_camera")
    until(lambda: "stalled" in service.log)
    (tmp_path / "away.png").rename(picture)
    assert service.reaches("tracking")["yaw_deg"] == pytest.approx(15, abs=2)


@pytest.fixture
def stand_in(monkeypatch, turned_file):
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    monkeypatch.setenv("PICTURE", str(turned_file))
    monkeypatch.setenv("SPEED", "1000")
    monkeypatch.setenv("LIBCAMERA_LOG_LEVELS", "ERROR")


def test_a_busy_camera_is_named_and_leaks_nothing(stand_in, keep):
    keep(picamera2.Picamera2())
    before = len(list(Path("/dev/fd").iterdir()))
    for _ in range(20):
        with pytest.raises(OSError, match="Device or resource busy"):
            PiCapture(0, CameraSettings())
    assert len(list(Path("/dev/fd").iterdir())) <= before


def test_a_camera_that_stays_away_ends_the_run(stand_in, keep, monkeypatch):
    monkeypatch.setattr(live, "STUCK_S", 0.2)
    with pytest.raises(OSError, match=r"giving up on camera picamera:1.*not found"):
        list(keep(open_camera("picamera:1", CameraSettings())))


def test_the_slowest_rate_has_time_to_start(stand_in, keep):
    assert keep(PiCapture(0, CameraSettings(fps=1))).read().image.shape == (480, 640)


@pytest.mark.parametrize(("mains_hz", "controls"), [(None, [None, None]), (50, [1, 10_000]), (60, [1, 8333])])
def test_anti_flicker(stand_in, keep, monkeypatch, mains_hz, controls):
    started = {}
    monkeypatch.setattr(picamera2.Picamera2, "start", lambda self: started.update(self.config["controls"]))
    keep(PiCapture(0, CameraSettings(mains_hz=mains_hz)))
    assert [started.get(name) for name in ("AeFlickerMode", "AeFlickerPeriod")] == controls


def test_the_ai_cameras_lens_is_known(stand_in, keep, monkeypatch):
    monkeypatch.setattr(picamera2.Picamera2, "camera_properties", {"Model": "imx500", "PixelArraySize": (4056, 3040)})
    mode = {"size": (2028, 1520), "bit_depth": 10, "fps": 30.02, "crop_limits": (0, 0, 4056, 3040)}
    monkeypatch.setattr(picamera2.Picamera2, "sensor_modes", [mode])
    assert keep(PiCapture(0, CameraSettings())).read().camera.focal_px == pytest.approx(482.5, abs=0.1)
