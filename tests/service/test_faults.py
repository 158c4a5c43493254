"""Faults that need the process watched or stopped from outside. tools/check/soak.py runs the others."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import pytest

from tests.support import installed
from tools.rig.parts import program, until


def strace(log, *flags):
    """-D leaves the traced program as our own child."""
    return [installed("strace"), "-Dfo", log, "-E", "PYTHONDONTWRITEBYTECODE=1", *flags]


@pytest.mark.parametrize("moment", ["write:when=3", "fsync"])
def test_a_build_that_is_killed_while_saving_leaves_the_old_bundle(bundle_file, tmp_path, moment):
    target = shutil.copy(bundle_file, tmp_path / "me.epb")
    killing = strace(tmp_path / "trace", f"--inject={moment}:signal=KILL")
    assert subprocess.run([*killing, program("edgepose-build"), "--walk-up", "-o", target]).returncode == -9
    (unfinished,) = tmp_path.glob(".edgepose-*")
    assert unfinished.stat().st_size
    assert unfinished.stat().st_mode & 0o077 == 0
    assert target.read_bytes() == bundle_file.read_bytes()


def test_a_recentre_that_is_killed_while_saving_leaves_the_old_one(serve, tmp_path):
    service = serve()
    service.reaches("tracking")
    service.process.send_signal(signal.SIGUSR1)
    until(lambda: list(tmp_path.glob("state/recentre-*")))
    frame_id = service.reaches("tracking")["frame_id"]
    service.stop()
    service = serve(wrapper=strace(tmp_path / "trace", "--inject=fsync:signal=KILL"))
    service.reaches("tracking")
    service.process.send_signal(signal.SIGUSR1)
    assert service.process.wait(20) == -9
    assert serve().reaches("tracking")["frame_id"] == frame_id != "camera"


@pytest.mark.parametrize("networked", [False, True])
def test_a_socket_is_opened_only_for_a_network_output(serve, line, tmp_path, networked):
    flags = "--serial", line.path, "--overlay", tmp_path / "o.mp4", *["--opentrack=127.0.0.1"] * networked
    service = serve(*flags, wrapper=strace(trace := tmp_path / "trace", "--trace=%network,execve"))
    service.reaches("tracking")
    service.process.send_signal(signal.SIGHUP)
    until(lambda: "reloaded" in service.log)
    assert service.stop() == 0
    until(lambda: [str(service.process.pid), "+++", "exited"] in (row.split()[:3] for row in trace.open()))
    assert "execve(" in trace.read_text()
    assert ("socket(" in trace.read_text()) == networked


def test_a_hung_frame_loop_stops_feeding_the_watchdog(keep, bundle_file, turned_file, broker, tmp_path):
    listener = keep(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    listener.bind(str(tmp_path / "n"))
    listener.settimeout(20)
    # With a file source the loop waits for its reader, while the MQTT thread lives on.
    flags = "--source", turned_file, "--loop", "--jsonl", "-", "--mqtt", broker.url
    environment = {**os.environ, "NOTIFY_SOCKET": str(tmp_path / "n"), "WATCHDOG_USEC": "4000"}
    process = subprocess.Popen(
        [program("edgepose"), "run", bundle_file, *flags], stdout=subprocess.PIPE, env=environment
    )
    with process:
        until(lambda: listener.recv(99).startswith(b"WATCHDOG=1"))
        listener.settimeout(1)
        with suppress(TimeoutError):
            until(lambda: not listener.recv(99))
        with pytest.raises(TimeoutError):
            listener.recv(99)
        process.stdout.read(1 << 17)
        assert listener.recv(99).startswith(b"WATCHDOG=1")
        process.kill()
