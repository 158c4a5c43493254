import copy
import logging
import time
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edgepose import Bundle, Tracker
from edgepose.cli.build import main as build
from edgepose.cli.device import main as edgepose
from edgepose.core.tuning import Tuning
from edgepose.sinks.video import VideoOut
from edgepose.sources import guided
from tests.network_camera import NetworkCamera
from tools.rig.synthetic import CAMERA


@pytest.fixture(scope="module")
def beaky(puppet):
    """The same frontal picture on a shape that the landmark network would not guess."""
    changed, vertices_mm = copy.copy(puppet), puppet.model.vertices_mm.copy()
    vertices_mm[:, 2] -= 12 * np.exp(-((vertices_mm[:, 0] / 30) ** 2))
    changed.model = replace(puppet.model, vertices_mm=vertices_mm)
    return changed


def built(folder, *arguments):
    assert build([*map(str, arguments), "--focal", "600", "-o", str(folder / "me.epb")]) == 0
    return Bundle.load(folder / "me.epb")


def error_deg(bundle, head):
    tracker, yaws_deg = Tracker(bundle, CAMERA, tuning=Tuning(learn_shape=False)), 45 * np.sin(np.arange(50) / 8)
    return np.std([tracker.update(head.render(yaw), index / 30).yaw_deg - yaw for index, yaw in enumerate(yaws_deg)])


def test_a_turn_or_several_photos_recover_the_shape(beaky, tmp_path):
    with closing(VideoOut(tmp_path / "turn.mp4", 15)) as video:
        for index in range(50):
            video.write(beaky.render(50 * np.sin(index / 8), 15 * np.sin(index / 4)))
    photos = [tmp_path / f"{yaw_deg}.png" for yaw_deg in (0, -40, -20, 20, 40)]
    for photo in photos:
        cv2.imwrite(str(photo), beaky.render(int(photo.stem)))
    one_photo_deg = error_deg(built(tmp_path, photos[0]), beaky)
    for inputs, reach_deg in (([tmp_path / "turn.mp4"], 50), (photos[::-1], 40)):
        bundle = built(tmp_path, *inputs)
        assert error_deg(bundle, beaky) < 0.5 * one_photo_deg
        assert bundle.people[0].enrolment["yaw_deg"] == pytest.approx([-reach_deg, reach_deg], abs=8)


@pytest.fixture
def camera_url(keep, puppet, monkeypatch):
    monkeypatch.setattr(guided, "READY_S", 0.1)
    monkeypatch.setattr(guided, "STEPS", [(instruction, 0.5) for instruction, _ in guided.STEPS])
    camera = keep(NetworkCamera(lambda: puppet.render(35 * np.sin(3 * time.monotonic()))))
    return f"http://127.0.0.1:{camera.server_port}/"


def test_a_guided_turn_at_a_camera(camera_url, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    assert built(tmp_path, "--camera", camera_url).people[0].enrolment["pictures"] > 4
    assert "2 of 6: turn slowly to your left" in caplog.text
    assert "views cover yaw -" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["me.epb"]


def test_a_recording_on_the_device_enrols(camera_url, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    assert edgepose(["record", "--source", camera_url, "--focal", "600", "-o", str(tmp_path / "turn.mp4")]) == 0
    assert "edgepose-build turn.mp4 --focal 600" in caplog.text
    assert (tmp_path / "turn.mp4").stat().st_mode & 0o077 == 0
    assert built(tmp_path, tmp_path / "turn.mp4").people[0].enrolment["pictures"] > 4


def test_a_missing_camera_spares_an_old_recording(tmp_path, monkeypatch):
    monkeypatch.setattr(guided, "_PATIENCE_S", 0.1)
    (tmp_path / "turn.mp4").write_bytes(b"old")
    assert edgepose(["record", "--source", "/dev/video-absent", "-o", str(tmp_path / "turn.mp4")]) == 2
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
