import json
import subprocess
import time

import numpy as np
import pytest

from edgepose.client import MAX_WAIT_S, Inbox, MqttClient
from edgepose.links.broker import default_device
from edgepose.links.handshake import KEEPALIVE_S
from tests.support import command, records, refusal, succeeds
from tools.rig.parts import Subscriber, until

PASSWORD = "correct horse é"


def test_poses_status_and_health(serve, broker, keep):
    seen = keep(Subscriber(broker))
    service = serve("--mqtt", broker.url)
    health = until(lambda: seen.records("health"))[0]
    pose = seen.records()[-1]
    assert [event["event"] for event in until(lambda: seen.records("event"))] == ["arrived"]
    leaves = "pose", "event", "status", "health", "command"
    assert {each.topic for each in seen.received} == {f"edgepose/door/{leaf}" for leaf in leaves}
    assert (pose["schema"], pose["frame_id"], pose["yaw_deg"]) == (1, "camera", pytest.approx(20, abs=2))
    assert pose["unix_time"] - pose["t"] == pytest.approx(time.time() - time.monotonic(), abs=0.05)
    assert pose["latency_ms"] >= pose["compute_ms"]
    assert {"fps", "latency_ms", "temperature_c"} <= set(health)
    assert set(health["dropped"]) == {"camera", "mqtt", "jsonl"}
    assert health["lost_events"] == {"mqtt": 0, "jsonl": 0}
    assert service.stop() == 0
    until(lambda: seen.payloads("status") == [b"online", b"offline"])


def test_the_will_is_retained_after_a_crash(serve, broker, keep):
    seen = keep(Subscriber(broker))
    service = serve("--mqtt", broker.url)
    until(seen.records)
    service.close()
    until(lambda: b"offline" in seen.payloads("status"))
    late = keep(Subscriber(broker))
    assert [each[:2] for each in until(lambda: late.received)] == [("edgepose/door/status", b"offline")]


def test_a_short_file_is_published(bundle_file, clip_file, broker, keep):
    seen = keep(Subscriber(broker))
    assert not succeeds("edgepose", "run", bundle_file, "--source", clip_file, "--mqtt", broker.url).stdout
    until(lambda: b"offline" in seen.payloads("status"))
    assert [record["frame"] for record in seen.records()] == list(range(30))
    assert seen.received[0].topic == f"edgepose/{default_device()}/status"


def test_recentre_and_reset_but_not_from_a_retained_or_odd_command(serve, broker, keep):
    seen = keep(Subscriber(broker))
    seen.client.publish("edgepose/door/command", "recentre", qos=1, retain=True).wait_for_publish()
    serve("--mqtt", broker.url)
    until(seen.records)
    for payload in (b"", b"\xff\xfe", b"recentre now", b"x" * 100_000):
        seen.client.publish("edgepose/door/command", payload)
    until(lambda: len(seen.records()) > 15)
    assert seen.records()[-1]["frame_id"] == "camera"
    for flags, frame_id, yaw_deg in (((), "recentred", 0), (("--reset",), "camera", 20)):
        succeeds("edgepose", "recentre", "--mqtt", broker.url, "--device", "door", *flags)
        pose = records(succeeds("edgepose", "listen", "--mqtt", broker.url, "--count", 1).stdout)[0]
        assert (pose["device"], pose["frame_id"][:9]) == ("door", frame_id)
        assert pose["yaw_deg"] == pytest.approx(yaw_deg, abs=2)
    assert [event["event"] for event in seen.records("event")] == ["arrived", "recentred", "reset"]


def test_a_giant_command_is_not_held_in_memory(serve, broker, keep):
    seen = keep(Subscriber(broker, "edgepose/+/event"))
    service = serve("--mqtt", broker.url)
    until(lambda: seen.received)
    before_mb = service.memory_mb("VmHWM")
    for payload in bytes(40 << 20), "recentre":
        seen.client.publish("edgepose/door/command", payload)
    until(lambda: seen.records("event")[-1]["event"] == "recentred")
    assert service.memory_mb("VmHWM") < before_mb + 15


def test_an_absent_device_does_not_confirm_a_recentre(broker):
    assert "did not confirm" in refusal("edgepose", "recentre", "--mqtt", broker.url, "--device", "nobody")


def frames_between(service, start, end):
    return sum(start <= record["t"] < end for record in service.records())


def test_a_broker_that_is_late_killed_and_restarted(serve, broker, keep):
    seen = keep(Subscriber(broker))
    broker.close()
    service = serve("--mqtt", broker.url, "--fps", 100)
    for _ in range(2):
        down_at = service.reaches("tracking")["t"]
        until(lambda: frames_between(service, down_at, np.inf) > 100)  # noqa: B023
        seen.received.clear()
        restarted_at = time.monotonic()
        broker.start()
        assert until(seen.records)[0]["t"] > restarted_at
        until(lambda: seen.payloads("status") == [b"online"])
        broker.close()
    assert service.log.count("check the address") <= 2  # once for each outage, not for each try


def test_a_stalled_broker_stops_no_frames_and_builds_no_backlog(serve, broker, keep):
    stall_s, seen = 2 * KEEPALIVE_S + 1.5, keep(Subscriber(broker))
    service = serve("--mqtt", broker.url, "--fps", 200)
    until(lambda: len(seen.received) > 700)  # the first audit has taken its memory by then
    memory_mb, stalled_at = service.memory_mb(), time.monotonic()
    broker.stall()
    until(lambda: frames_between(service, stalled_at + stall_s, np.inf))
    resumed_at = time.monotonic()
    broker.resume()
    until(lambda: seen.records()[-1]["t"] > resumed_at)
    assert service.memory_mb() < memory_mb + 3
    # Only what was handed to the kernel before the stall could be known comes late.
    assert "stopped answering" in service.log
    noticed_at = stalled_at + 2 * KEEPALIVE_S + 0.3
    assert not [record for record in seen.records() if noticed_at < record["t"] < resumed_at - 0.1]
    until(lambda: seen.payloads("status")[-1] == b"online")


def test_the_client_passes_over_poses_that_were_held_up(serve, broker, keep):
    service = serve("--mqtt", broker.url)
    client = keep(MqttClient(broker.url))
    for _ in range(10):
        assert client.get(20)
    broker.stall()
    stalled_at = time.monotonic()
    until(lambda: frames_between(service, stalled_at + 1.5, np.inf))
    resumed_at = time.monotonic()
    broker.resume()
    pose = until(lambda: (record := client.get(1)) and record["type"] == "pose" and record)  # late events are kept
    assert pose["t"] > resumed_at - 0.1


def test_the_client_does_not_hand_out_the_pose_of_a_device_long_gone(monkeypatch):
    inbox, record = Inbox(), {"type": "pose", "device": "door", "t": 1.0}
    inbox.put_record(record)
    assert inbox.get(0) == record
    inbox.put_record(record)
    later = time.monotonic() + MAX_WAIT_S
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert inbox.get(0) is None


def test_home_assistant_reads_a_slow_topic(serve, broker, keep):
    seen = keep(Subscriber(broker))
    serve("--mqtt", broker.url, "--home-assistant")
    until(lambda: len(seen.records()) > 45)
    late = keep(Subscriber(broker, "homeassistant/#"))
    configs = until(lambda: len(late.received) == 10 and late.records("config"))
    assert len({config["unique_id"] for config in configs}) == 10
    assert {config.get("state_topic") for config in configs} == {"edgepose/door/summary", "edgepose/door/gesture", None}
    assert 1 <= len(seen.records("summary")) < len(seen.records()) / 10
    assert seen.records("summary")[-1]["yaw_deg"] == pytest.approx(20, abs=2)


@pytest.fixture
def secure_broker(start_broker, tmp_path):
    key, certificate, passwords = tmp_path / "key.pem", tmp_path / "ca.pem", tmp_path / "passwords"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test"
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "kiosk", PASSWORD], check=True)
    (tmp_path / "mqtt-password").write_bytes(f"{PASSWORD}\r\n".encode())
    return start_broker(f"certfile {certificate}", f"keyfile {key}", f"password_file {passwords}")


@pytest.mark.parametrize("credential", [False, True])
def test_tls_with_a_password_that_is_never_logged(serve, secure_broker, keep, tmp_path, credential):
    seen = keep(Subscriber(secure_broker))
    flags = "--mqtt", f"mqtts://kiosk@127.0.0.1:{secure_broker.port}", "--mqtt-ca", tmp_path / "ca.pem"
    if credential:
        service = serve(*flags, CREDENTIALS_DIRECTORY=str(tmp_path))
    else:
        service = serve(*flags, "--mqtt-password-file", tmp_path / "mqtt-password")
    until(seen.records)
    seen.client.publish("edgepose/door/command", "recentre")
    until(lambda: seen.records("event"))
    assert "horse" not in service.log + json.dumps(seen.records())


def test_an_untrusted_broker_gets_nothing(serve, secure_broker, keep):
    seen = keep(Subscriber(secure_broker))
    service = serve("--mqtt", f"mqtts://kiosk@127.0.0.1:{secure_broker.port}")
    until(lambda: "not trusted" in service.log)
    service.reaches("tracking")
    assert not seen.received


def test_the_doctor_tells_broker_faults_apart(secure_broker, tmp_path):
    ca, port = ("--mqtt-ca", tmp_path / "ca.pem"), secure_broker.port
    password = "--mqtt-password-file", tmp_path / "mqtt-password"
    for flags, words in [
        ((f"mqtts://kiosk@127.0.0.1:{port}", *ca, *password), "with TLS"),
        ((f"mqtts://kiosk@localhost:{port}", *ca, *password), "not trusted"),
        ((f"mqtts://other@127.0.0.1:{port}", *ca, *password), "check the user and the password"),
        ((f"mqtt://127.0.0.1:{port}",), "mqtts://"),
    ]:
        done = command("edgepose", "doctor", "--only", "broker", "--mqtt", *flags)
        assert words in done.stdout
        assert done.returncode == (words != "with TLS")
