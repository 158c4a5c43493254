import cv2
import numpy as np
import pytest

from edgepose import Camera, InputError
from edgepose.sources.framing import Framing
from tests.support import records, succeeds

LENS = Camera(640, 480, 600, 620, (300, 250), (-0.2, 0.05, 0.01, -0.02, 0))


@pytest.mark.parametrize("rotate_deg", [0, 90, 180, 270])
@pytest.mark.parametrize("mirror", [False, True])
def test_the_lens_follows_the_picture(rotate_deg, mirror):
    framing, picture = Framing(rotate_deg, mirror, (20, 30, 440, 420)), np.zeros((480, 640), np.uint8)
    picture[140, 420] = 1
    x, y, z = LENS.rays(np.array([[420, 140]]))[0]
    for _ in range(rotate_deg // 90):
        x, y = -y, x
    framed, camera = framing.image(picture), framing.camera(LENS)
    assert np.shares_memory(framed, picture)
    assert framed.shape == (camera.height, camera.width)
    assert camera.project(np.array([[-x if mirror else x, y, z]]))[0] == pytest.approx(
        np.argwhere(framed)[0, ::-1], abs=0.01
    )


def test_a_region_outside_the_picture_is_refused():
    with pytest.raises(InputError, match="leaves the 480x640 picture"):
        Framing(90, roi_px=(0, 0, 640, 480)).camera(LENS)


def test_a_sideways_mirrored_camera_gives_the_upright_pose(bundle_file, turned_file, tmp_path):
    cv2.imwrite(str(tmp_path / "side.png"), np.rot90(cv2.imread(str(turned_file))[:, ::-1]))
    flags = "--focal", 600, "--rotate", 90, "--mirror", "--roi", 200, 60, 400, 400
    pose = records(succeeds("edgepose", "run", bundle_file, "--source", tmp_path / "side.png", *flags).stdout)[0]
    assert [pose[f"{name}_deg"] for name in ("yaw", "pitch", "roll")] == pytest.approx([20, -10, 5], abs=2)
    assert pose["position_m"] == pytest.approx([0.05, 0.02, 0.65], abs=0.01)
