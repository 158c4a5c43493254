import os
import subprocess
import time
from contextlib import closing, suppress

import cv2
import numpy as np
import pytest

from edgepose.sources import live, opencv
from edgepose.sources.choose import open_camera
from edgepose.sources.frame import CameraSettings, Frame
from edgepose.sources.live import LiveSource
from edgepose.sources.opencv import StreamCapture
from edgepose.sources.playback import Playback
from edgepose.sources.repeats import Repeats
from tests.network_camera import NetworkCamera
from tests.support import installed, records, succeeds
from tools.rig.parts import free_port, until


def test_a_slow_reader_gets_the_newest_frame(keep, turned_file):
    source = keep(LiveSource("camera", lambda: Playback(turned_file, 100, forever=True), 100))
    frames = iter(source)
    next(frames)
    until(lambda: source.dropped > 5)
    passed_over, since = source.dropped, time.monotonic()
    until(lambda: source.dropped > passed_over + 2)
    assert next(frames).t > since


def test_a_hung_driver_ends_the_run(keep, monkeypatch):
    monkeypatch.setattr(live, "HUNG_S", 0.7)
    with pytest.raises(TimeoutError, match="hung"):
        list(keep(LiveSource("camera", lambda: time.sleep(60), 30)))


def test_a_file_in_real_time_ends(bundle_file, clip_file):
    lines = records(succeeds("edgepose", "run", bundle_file, "--source", clip_file, "--realtime").stdout)
    assert lines[-1]["t"] - lines[0]["t"] > 0.5
    assert (lines[-2]["state"], "unix_time" in lines[-2]) == ("tracking", True)
    assert (lines[-1]["state"], lines[-1]["events"][-1]["event"]) == ("no_camera", "left")


def test_a_stream_that_stalls_drops_and_changes_size(serve, keep, turned_file):
    picture = cv2.imread(str(turned_file))
    camera = keep(NetworkCamera(lambda: picture))
    service = serve(source=f"http://admin:secret@127.0.0.1:{camera.server_port}/video?token=secret")
    service.reaches("tracking")
    for fault in ("stalled", "unplugged"):
        camera.mode = fault
        assert service.reaches("no_camera")["quaternion"] is None
        if fault == "unplugged":
            picture = cv2.resize(picture, (320, 240), interpolation=cv2.INTER_AREA)
        camera.mode = "streaming"
        assert service.reaches("tracking")["position_m"] == pytest.approx([0.05, 0.02, 0.65], abs=0.015)
    lines = service.records()
    assert [line["frame"] for line in lines] == list(range(len(lines)))
    assert "320x240, focal length 300" in service.log
    assert "secret" not in service.log


def test_a_camera_that_repeats_one_picture_counts_as_none(keep, turned_file, monkeypatch):
    monkeypatch.setattr(opencv, "REPEAT_LIMIT_S", 0.2)
    picture = cv2.imread(str(turned_file))
    camera = keep(NetworkCamera(lambda: picture))
    source = keep(open_camera(f"http://127.0.0.1:{camera.server_port}/", CameraSettings()))
    frames = iter(source)
    until(lambda: next(frames))
    camera.mode = "frozen"
    until(lambda: "frozen" in (source.fault or "") and next(frames) is None)
    reopened = camera.connections + 2
    while camera.connections < reopened:
        assert next(frames) is None
    camera.mode = "streaming"
    until(lambda: next(frames) and source.fault is None)


def test_only_a_lit_picture_that_is_the_same_in_every_pixel_is_a_repeat():
    def ages_s(*images):
        repeats = Repeats()
        return [repeats.age_s(Frame(image, t)) for t, image in enumerate(images)]

    lit = np.full((64, 64), 128, np.uint8)
    (changed := lit.copy())[5, 7] += 1
    assert ages_s(lit, lit.copy(), lit.copy(), changed, changed.copy()) == [0, 1, 2, 0, 1]
    assert ages_s(0 * lit, 0 * lit) == [0, 0]


def test_a_stream_whose_next_key_frame_is_seconds_away(keep):
    """It is joined just after one."""
    address = f"http://127.0.0.1:{free_port()}/"
    film = "-v error -re -f lavfi -i testsrc=s=64x48:r=30 -pix_fmt yuv420p -c:v libx264 -tune zerolatency -g 70"
    film += r" -bsf:v noise=drop=lt(n\,1) -f mpegts -listen 1"
    with subprocess.Popen([installed("ffmpeg"), *film.split(), address]) as camera:
        try:
            capture = keep(until(lambda: opened(address)))
            assert capture.read().image.shape == (48, 64, 3)
            assert capture.repeat_limit_s == opencv.KEY_FRAME_GAP_S
        finally:
            camera.kill()


def opened(address):
    with suppress(OSError):
        return StreamCapture(address)


class UsbCamera:
    """In the place of cv2.VideoCapture: like uvcvideo, it keeps its controls, and refuses an exposure on automatic."""

    def __init__(self):
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_EXPOSURE: 156, cv2.CAP_PROP_GAIN: 0}
        self.get, self.isOpened, self.release = lambda control: self.controls.get(control, -1), lambda: True, tuple
        self.reads = 0

    def set(self, control, value):
        locked = control == cv2.CAP_PROP_EXPOSURE and self.controls[cv2.CAP_PROP_AUTO_EXPOSURE] != 1
        if control in self.controls and not locked:
            self.controls[control] = value

    def read(self):
        self.reads += 1
        if self.reads == 1:
            cv2.imdecode(np.zeros(0, np.uint8), cv2.IMREAD_COLOR)  # OpenCV's own error at an empty MJPEG frame
        time.sleep(0.01)
        return True, np.full((48, 64, 3), self.reads % 256, np.uint8)


def test_a_usb_camera_outlives_an_opencv_error_and_is_left_as_it_was_found(monkeypatch, caplog):
    camera = UsbCamera()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: camera)
    monkeypatch.setenv("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "2")
    with closing(open_camera("/dev/null", CameraSettings(exposure_ms=8, gain=4))) as source:
        until(iter(source).__next__)
        assert list(camera.controls.values()) == [1, 80, 4]
    assert list(camera.controls.values()) == [3, 156, 0]
    assert "cannot be decoded" in caplog.text


def test_a_streams_flags_do_not_reach_files(keep, turned_file):
    before = dict(os.environ)
    camera = keep(NetworkCamera(lambda: cv2.imread(str(turned_file))))
    keep(StreamCapture(f"http://127.0.0.1:{camera.server_port}/")).read()
    assert dict(os.environ) == before
