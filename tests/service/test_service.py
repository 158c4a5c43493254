import json
import re
import shutil
import signal
import socket
import subprocess

import pytest

from tests.support import ROOT, command, installed, records, succeeds
from tools.rig.parts import program, until

UNIT = ROOT / "systemd/edgepose.service"


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_ready_and_the_watchdog_even_without_a_camera(serve, keep, tmp_path, abstract):
    listener = keep(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    listener.bind("\0" * abstract + str(tmp_path / "n"))
    listener.settimeout(20)
    service = serve(
        source="/dev/video-absent", NOTIFY_SOCKET="@" * abstract + str(tmp_path / "n"), WATCHDOG_USEC="400000"
    )
    assert [listener.recv(99) for _ in range(4)] == [b"READY=1", *[b"WATCHDOG=1\nSTATUS=no_camera"] * 3]
    assert service.stop() == 0
    until(lambda: listener.recv(99) == b"STOPPING=1")
    assert service.log.count("not plugged in") == 1


def test_a_reload_takes_a_good_bundle_and_keeps_the_old_after_a_bad_one(serve, bundle_file, tmp_path):
    service = serve(bundle=shutil.copy(bundle_file, tmp_path / "me.epb"))
    track = service.reaches("tracking")["track"]
    (tmp_path / "me.epb").write_bytes(bundle_file.read_bytes()[:100_000])
    service.process.send_signal(signal.SIGHUP)
    until(lambda: "keeping the old bundle" in service.log)
    assert service.reaches("tracking")["track"] == track
    shutil.copy(bundle_file, tmp_path / "me.epb")
    service.process.send_signal(signal.SIGHUP)
    until(lambda: "reloaded" in service.log)
    assert [service.reaches("tracking")["track"] for _ in range(10)] == [track] * 10
    lines = service.records()
    assert [line["frame"] for line in lines] == list(range(len(lines)))


def recentred(service):
    service.reaches("tracking")
    service.process.send_signal(signal.SIGUSR1)
    return until(lambda: [line for line in service.records() if "events" in line])[0]


def test_a_recentre_survives_a_restart_but_not_a_remounting(serve, bundle_file, turned_file, tmp_path):
    service = serve()
    before = recentred(service)
    assert [before["yaw_deg"], before["pitch_deg"], *before["position_m"]] == pytest.approx([0] * 5, abs=1e-3)
    service.stop()
    service = serve()
    after = service.reaches("tracking")
    assert (after["frame_id"], after["yaw_deg"]) == (before["frame_id"], pytest.approx(0, abs=1))
    assert after["run"] != before["run"]
    service.stop()
    as_file = succeeds("edgepose", "run", bundle_file, "--source", turned_file, "--state-dir", tmp_path / "state")
    assert records(as_file.stdout)[0]["frame_id"] == "camera"
    assert serve("--mount-deg", 0, 25, 0).reaches("tracking")["frame_id"] == "mount"


def test_damaged_state_is_reported_and_passed_over(serve, tmp_path):
    service = serve()
    recentred(service)
    service.stop()
    (path,) = (tmp_path / "state").iterdir()
    path.write_text(json.dumps({**json.loads(path.read_text()), "quaternion": [0, 0, 0, 0]}))
    service = serve()
    assert service.reaches("tracking")["frame_id"] == "camera"
    assert "recentre again" in service.log


def test_a_recentre_works_where_nothing_can_be_written(serve):
    service = serve("--state-dir", "/proc/edgepose")
    assert recentred(service)["frame_id"].startswith("recentred")
    until(lambda: "keeping the recentre" in service.log)
    assert service.reaches("tracking")["yaw_deg"] == pytest.approx(0, abs=1)


def test_the_doctor(bundle_file, clip_file, line, broker):
    good = succeeds(
        "edgepose", "doctor", bundle_file, "--source", clip_file, "--serial", line.path, "--mqtt", broker.url
    )
    assert [row.split()[0] for row in good.stdout.splitlines()] == ["ok"] * 6
    broker.close()
    bad = command(
        "edgepose", "doctor", clip_file, "--source", "/dev/video-absent", "--serial", "/dev/null", "--mqtt", broker.url
    )
    assert bad.returncode == 1
    for remedy in ("edgepose-build", "/dev/v4l/by-id", "not a serial port", "broker is running"):
        assert remedy in bad.stdout


def test_the_doctor_knows_the_numpy_trap(tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "needs the system's numpy" in command("edgepose", "doctor", "--source", "picamera").stdout


def test_the_unit_is_valid_and_hardened(tmp_path):
    installed("systemd-analyze")
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/edgepose/current/bin/edgepose", program("edgepose")))
    shutil.copytree(UNIT.parent, f"{unit}.d")
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    report = subprocess.run(["systemd-analyze", "security", "--offline=true", UNIT], capture_output=True, text=True)
    assert float(re.search(r"exposure level .*: ([\d.]+)", report.stdout)[1]) <= 3


def test_the_scripts_pass_shellcheck():
    subprocess.run([installed("shellcheck"), ROOT / ".ci/run", *ROOT.glob("tools/**/*.sh")], check=True)
