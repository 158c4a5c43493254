"""Files as each release wrote them. Never change one in stored/: every later release must open it."""

import hashlib
import shutil
from pathlib import Path

import cv2
import pytest

from edgepose import Bundle, Tracker
from tests.support import ROOT
from tools.check.fuzz_targets import repacked, unpacked
from tools.rig.parts import Service
from tools.rig.synthetic import CAMERA

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def format_1(networks, tmp_path):
    """From the demo portrait, cut down to 30 degrees of yaw and 10 of pitch. It is stored without the networks."""
    manifest, members = unpacked(STORED / "bundle-1.zip")
    for name, data in zip(("detector.onnx", "landmarks.onnx", "NOTICE.txt"), networks[:3], strict=True):
        members[f"networks/{name}"] = data
        manifest["sha256"][f"networks/{name}"] = hashlib.sha256(data).hexdigest()
    return repacked(tmp_path / "bundle.epb", manifest, members, checksums=False)


def test_a_bundle_of_format_1(format_1, puppet):
    tracker = Tracker(Bundle.load(format_1), CAMERA)
    poses = [tracker.update(puppet.render(yaw_deg, 5), yaw_deg / 150) for yaw_deg in range(0, 25, 5)]
    assert [pose.yaw_deg for pose in poses] == pytest.approx(range(0, 25, 5), abs=2)
    assert (poses[-1].pitch_deg, poses[-1].name) == (pytest.approx(5, abs=2), "Demo é")


def test_the_configuration_and_the_recentre_of_release_0_1(format_1, puppet, keep, broker, line, tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    cv2.imwrite(picture := str(tmp_path / "picture.png"), puppet.render(20))
    flags = "--config", tmp_path / "config-0.1.toml", "--mqtt", broker.url, "--serial", line.path
    pose = keep(Service(tmp_path, *flags, PYTHONPATH=str(ROOT / "tools/rig/stand_in"), PICTURE=picture)).reaches(
        "tracking"
    )
    assert (pose["frame_id"], pose["yaw_deg"]) == ("recentred_c31cdb05", pytest.approx(20, abs=2))
