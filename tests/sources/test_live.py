import os
import time

import cv2
import pytest

from edgepose.sources import live
from edgepose.sources.choose import public_name
from edgepose.sources.live import LiveSource
from edgepose.sources.opencv import open_stream
from edgepose.sources.playback import Playback
from tests.network_camera import NetworkCamera
from tests.support import records, succeeds
from tools.rig.parts import until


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
    assert (lines[-1]["state"], "unix_time" in lines[-1]) == ("tracking", True)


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


def test_a_streams_secrets_stay_out_of_its_name():
    assert public_name("rtsp://me:p@ss/w0rd@camera:554/user=me&password=x") == "rtsp://camera:554"


def test_a_streams_flags_do_not_reach_files(keep, turned_file):
    before = dict(os.environ)
    camera = keep(NetworkCamera(lambda: cv2.imread(str(turned_file))))
    keep(open_stream(f"http://127.0.0.1:{camera.server_port}/")).read()
    assert dict(os.environ) == before
