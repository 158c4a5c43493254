"""Against a stand-in: no test here has seen a real camera."""

import cv2
import pytest

from edgepose import Camera
from edgepose.sources.frame import CameraSettings
from edgepose.sources.picamera import widest_mode
from tests.support import ROOT
from tools.rig.parts import Service, until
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
