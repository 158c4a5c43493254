import os
import socket
import struct
import subprocess

import pytest

from edgepose.sources.files import VideoFile
from tests.support import records
from tools.rig.parts import program, until


def test_opentrack(serve, keep):
    receiver = keep(socket.socket(type=socket.SOCK_DGRAM))
    receiver.bind(("127.0.0.1", 0))
    receiver.settimeout(20)
    serve("--opentrack", f"127.0.0.1:{receiver.getsockname()[1]}", "--opentrack-invert", "roll")
    # Centimetres, with y and pitch upward.
    assert struct.unpack("<6d", receiver.recv(100)) == pytest.approx((-5, -2, 65, -20, 10, -5), abs=2)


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
