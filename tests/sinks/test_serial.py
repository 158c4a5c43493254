import os
import time

import pytest

from edgepose.client import SerialClient
from edgepose.formats import frames
from tools.rig.parts import SerialLine, until


@pytest.mark.parametrize(("form", "command"), [("binary", None), ("text", b"recentre\r\n")])
def test_poses_go_out_and_a_recentre_comes_back(serve, line, form, command):
    service = serve("--serial", line.path, "--serial-format", form)
    pose = until(line.read)[-1]
    record = until(
        lambda: [r for r in service.records() if round(1000 * r["t"]) % 2**32 - pose["time_ms"] in (-1, 0, 1)]
    )[0]
    assert (pose["state"], pose["track"], pose["sequence"]) == ("tracking", 1, record["frame"] % 256)
    assert pose["yaw_deg"] == pytest.approx(record["yaw_deg"], abs=0.006)
    assert [pose[name] for name in ("x_m", "y_m", "z_m")] == pytest.approx(record["position_m"], abs=6e-4)
    assert line.read("expression")
    os.write(line.far_end, b"\x07noise\n" + (command or frames.binary_frame(frames.COMMAND, (0,))))
    assert until(lambda: line.read("event"))[0]["event"] == "recentred"
    assert line.read()[-1]["yaw_deg"] == pytest.approx(0, abs=0.5)


def test_frames_are_sent_without_a_face_or_a_camera(serve, line):
    serve("--serial", line.path, source="/dev/video-absent")
    pose = until(line.read)[0]
    assert (pose["state"], pose["yaw_deg"], pose["z_m"]) == ("no_camera", None, None)


def test_thirty_poses_a_second_fit_9600_baud(serve, line):
    serve("--serial", line.path, "--serial-baud", 9600)
    poses = until(lambda: len(line.read()) > 60 and line.read())
    assert line.bytes_read <= 28 * len(poses)
    assert (poses[-1]["sequence"] - poses[0]["sequence"]) % 256 < 1.1 * len(poses)


def test_a_slow_line_drops_poses_and_does_not_fall_behind(serve, line):
    serve("--serial", line.path, "--serial-baud", 9600, "--fps", 200)
    poses = until(lambda: len(line.read()) > 60 and line.read())
    assert line.bytes_read <= 1.1 * 960 * (poses[-1]["time_ms"] - poses[0]["time_ms"]) / 1000


def test_unplugging(serve, line):
    service = serve("--serial", line.path)
    until(line.read)
    line.close()
    until(lambda: "not plugged in" in service.log)
    service.reaches("tracking")
    line.frames.clear()
    plugged_at = time.monotonic()
    line.plug_in()
    assert until(line.read)[0]["time_ms"] >= (1000 * plugged_at - 50) % 2**32


def test_a_stalled_reader_stops_no_frames_and_builds_no_backlog(serve, line):
    # Text at this rate fills the terminal's buffers in well under a second.
    service = serve("--serial", line.path, "--serial-format", "text", "--serial-baud", 4_000_000, "--fps", 500)
    until(lambda: len(line.read("pose")) > 1700)  # the first audit has taken its memory by then
    memory_mb, stalled_at = service.memory_mb(), time.monotonic()
    until(lambda: sum(record["t"] > stalled_at for record in service.records()) > 1500)
    resumed_at = time.monotonic()
    line.frames.clear()
    backlog = line.read()
    times = [record["t"] for record in service.records()]
    assert len(backlog) < 0.4 * sum(stalled_at < t < resumed_at for t in times)
    assert service.memory_mb() < memory_mb + 3
    until(lambda: line.read()[-1]["time_ms"] > 1000 * resumed_at % 2**32)


def test_the_client(keep, tmp_path):
    line = keep(SerialLine(tmp_path / "tty"))
    client = keep(SerialClient(str(line.path)))
    os.write(line.far_end, frames.binary_frame(frames.POSE, (7, 1000, 0, 3, 125, 1234, -50, 0, 10, -20, 700)))
    pose = client.get(5)
    assert (pose["type"], pose["confidence"], pose["yaw_deg"], pose["z_m"]) == ("pose", 0.5, 12.34, 0.7)
    assert client.get(0.05) is None
    assert client.send("reset")
    assert until(lambda: line.read("command")) == [{"type": "command", "command": "reset"}]
