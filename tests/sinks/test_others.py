import os
import socket
import struct
import subprocess
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from edgepose.sinks import opentrack
from edgepose.sinks.video import VideoOut
from edgepose.sources.files import VideoFile
from tests.support import records
from tools.rig.parts import program, until


def test_opentrack(serve, keep):
    receiver = keep(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))
    receiver.settimeout(20)
    serve("--opentrack", f"127.0.0.1:{receiver.getsockname()[1]}", "--opentrack-invert", "z")
    # Centimetres, with the signs of opentrack's neuralnet tracker.
    assert struct.unpack("<6d", receiver.recv(100)) == pytest.approx((5, -2, -65, -20, 10, -5), abs=2)


def test_opentrack_gets_poses_while_its_name_is_looked_up_again(keep, monkeypatch):
    receiver = keep(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))
    receiver.settimeout(20)
    answers = [socket.getaddrinfo(*receiver.getsockname(), type=socket.SOCK_DGRAM)]
    failed = threading.Event()

    def answer_once(*_, **__):
        if answers:
            return answers.pop()
        failed.set()
        raise socket.gaierror("no name server")

    monkeypatch.setattr(socket, "getaddrinfo", answer_once)
    monkeypatch.setattr(opentrack, "_RESOLVE_EVERY_S", 0)
    sink = keep(opentrack.Opentrack("gaming-pc", ()))
    until(failed.is_set)
    sink.send(SimpleNamespace(pose=SimpleNamespace(position_m=(0.1, 0.2, 0.3), yaw_deg=4, pitch_deg=5, roll_deg=6)))
    assert struct.unpack("<6d", receiver.recv(100)) == pytest.approx((10, -20, 30, -4, -5, -6))


@pytest.mark.parametrize("replaced", [False, True])
def test_only_its_owner_can_read_a_video(tmp_path, replaced):
    path = tmp_path / "faces.mp4"
    if replaced:
        path.touch()
        path.chmod(0o644)
    with closing(VideoOut(path, 30)) as video:
        video.write(np.zeros((48, 64, 3), np.uint8))
        assert path.stat().st_mode & 0o777 == 0o600
    assert len(list(VideoFile(path))) == 1


def test_a_slow_pipe_gets_new_lines(bundle_file, turned_file, line):
    command = [program("edgepose"), "run", bundle_file, "--source", turned_file, "--realtime", "--loop", "--fps", "500"]
    with subprocess.Popen(
        [*command, "--serial", line.path, "--jsonl", "-"], stdout=subprocess.PIPE, text=True
    ) as process:
        first = process.stdout.readline()
        until(lambda: len(line.read()) > 1000)  # by then the pipe is full
        frames = [record["frame"] for record in records(first + "".join(process.stdout.readline() for _ in range(250)))]
        process.terminate()
    assert frames[-1] > len(frames) + 50


def test_a_closed_pipe_ends_the_run(bundle_file, turned_file):
    command = [program("edgepose"), "run", bundle_file, "--source", turned_file, "--realtime", "--loop"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait(10) == 0


def test_a_full_disk_does_not_stop_the_other_outputs(serve, line):
    service = serve("--jsonl", "/dev/full", "--serial", line.path)
    until(lambda: len(line.read()) > 20)
    assert service.log.count(os.strerror(28)) == 1


def test_a_live_overlay_is_playable_after_a_stop(serve, tmp_path):
    service = serve("--overlay", tmp_path / "o.mp4")
    until(lambda: len(service.records()) > 20)
    assert service.stop() == 0
    assert len(list(VideoFile(tmp_path / "o.mp4"))) > 10
