"""Events get through, once each after merging and in order, whatever happens to the connection."""

import json
import os
import random
import time

import pytest

from edgepose import Event, Pose
from edgepose.client import Inbox, MqttClient
from edgepose.formats.message import Message
from edgepose.links import outbox
from edgepose.links.broker import Broker
from edgepose.sinks.lines import json_lines
from edgepose.sinks.mqtt import MqttSink
from edgepose.sinks.serial import SerialSink
from tests.support import command
from tools.rig.parts import Subscriber, until
from tools.rig.relay import Relay


def message(frame, eventful=True):
    pose = Pose(frame, time.monotonic(), "searching", 0, 0)
    return Message(pose, "camera", "run", True, (Event("arrived", frame),) * eventful, frame)


def merged(records):
    return list({record["id"]: record["track"] for record in records}.values())


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(outbox, "RETURN_S", 0.5)


@pytest.fixture
def sink_to(keep):
    def connect(url, commands=None):
        sink = keep(MqttSink(Broker.from_url(url), "door", False, ([] if commands is None else commands).append))
        sink.link.wait_for_first_try()
        return sink

    return connect


@pytest.mark.parametrize("seed", range(30))
def test_the_outbox_loses_nothing_to_any_order_of_breaks(seed, monkeypatch):
    monkeypatch.setattr(outbox, "RETURN_S", 0)
    rng, box, on_the_way, got, count = random.Random(seed), outbox.Outbox("test"), [], [], 0
    for step in [*rng.choices(["put", "send", "answer", "break"], [4, 4, 4, 1], k=300), *["send", "answer"] * 300]:
        if step == "put":
            box.put(count := count + 1)
        elif step == "send":
            on_the_way += box.due(3)
        elif step == "answer" and on_the_way:
            got.append(on_the_way.pop(0))
            box.answered()
        elif step == "break":
            on_the_way.clear()
            box.broke()
            box.connected()
    assert (list(dict.fromkeys(got)), len(box), box.lost) == (list(range(1, count + 1)), 0, 0)


def test_what_overflows_is_counted_and_logged(monkeypatch, caplog):
    monkeypatch.setattr(outbox, "CAPACITY", 5)
    box = outbox.Outbox("test")
    for item in range(8):
        box.put(item)
    assert (box.due(9), box.lost) == ([3, 4, 5, 6, 7], 3)
    assert caplog.text.count("being lost") == 1


def test_a_broker_that_is_restarted(broker, keep, sink_to):
    seen, sink = keep(Subscriber(broker)), sink_to(broker.url)
    broker.stall()
    for frame in range(30):
        if frame == 15:
            broker.close()
        sink.send(message(frame))
    down_until = time.time()
    broker.start()
    until(lambda: merged(seen.records("event")) == list(range(30)))
    first = seen.records("event")[0]
    assert (first["id"], first["schema"], first["event"]) == ("run-1", 1, "arrived")
    assert down_until - 5 < first["unix_time"] < down_until + 0.001


def test_a_slow_route_loses_no_pose_event_or_command(broker, keep, sink_to):
    route, commands = keep(Relay(broker.port)), []
    route.round_trip_s = 1.0
    seen, sink = keep(Subscriber(broker)), sink_to(route.url, commands)
    for frame in range(60):
        sink.send(message(frame, eventful=frame % 10 == 0))
        time.sleep(1 / 30)
    seen.client.publish("edgepose/door/command", "recentre")
    until(lambda: commands and len(seen.records()) == 60)
    assert [record["frame"] for record in seen.records()] == list(range(60))
    assert (merged(seen.records("event")), sink.dropped) == (list(range(0, 60, 10)), 0)


@pytest.mark.parametrize("manner", ["refuse", "hang up"])
def test_a_broker_that_speaks_only_3_1_1(broker, keep, sink_to, manner):
    url, commands = keep(Relay(broker.port, manner)).url, []
    client, sink = keep(MqttClient(url, "door")), sink_to(url, commands)
    until(lambda: client.send("reset") and commands)  # by then both have subscribed
    sink.send(message(0))
    assert (commands[0], {client.get(5)["type"], client.get(5)["type"]}) == ("reset", {"event", "pose"})


def test_the_client_gets_what_happened_while_it_was_cut_off(broker, keep, sink_to):
    route = keep(Relay(broker.port))
    client, sink = keep(MqttClient(route.url)), sink_to(broker.url)
    sink.send(message(0))
    until(lambda: (record := client.get(1)) and record["type"] == "event")
    route.cut()
    sink.send(message(1))
    assert until(lambda: (record := client.get(1)) and record["type"] == "event" and record)["track"] == 1


def test_the_client_merges_repeats():
    inbox = Inbox()
    for number in 1, 2, 1, 2, 3:
        inbox.put_record({"type": "event", "device": "door", "t": 1.0, "id": f"run-{number}"})
    assert [record["id"] for record in iter(lambda: inbox.get(0), None)] == ["run-1", "run-2", "run-3"]


def test_the_client_gets_used_to_a_route_that_has_become_slow(monkeypatch):
    inbox, read = Inbox(), []
    for frame in range(40):
        monkeypatch.setattr(time, "monotonic", lambda: frame / 10 + 0.8 * (frame >= 10))  # noqa: B023
        inbox.put_record({"type": "pose", "device": "door", "t": frame / 10, "unix_time": 0})
        read.append(inbox.get(0) is not None)
    assert all(read[:10] + read[33:])
    assert not any(read[10:30])


@pytest.mark.parametrize(
    ("rules", "refused"),
    [
        (["readwrite edgepose/door/#"], []),
        (["write edgepose/door/#"], ["read"]),
        (["read edgepose/door/command"], ["write"]),
    ],
)
def test_what_the_acl_refuses_is_said(start_broker, sink_to, tmp_path, caplog, monkeypatch, rules, refused):
    monkeypatch.setattr("edgepose.links.mqtt.CONNECT_S", 1)
    (acl := tmp_path / "acl").write_text("".join(f"topic {rule}\n" for rule in rules))
    broker = start_broker("allow_anonymous true", f"acl_file {acl}")
    sink = sink_to(broker.url)
    sink.send(message(0))
    done = command("edgepose", "doctor", "--only", "broker", "--mqtt", broker.url, "--device", "door")
    until(lambda: all(f"us {action} edgepose/door/" in caplog.text for action in refused))
    for text in caplog.text, done.stdout:
        assert [action for action in ("read", "write") if f"not let us {action}" in text] == refused
    assert done.returncode == len(refused)
    if refused == ["write"]:
        assert all(f"door/{leaf}" in caplog.text for leaf in ("pose", "event", "status"))
        assert sink.lost_events == 1


def test_a_serial_port_that_is_unplugged(line, keep):
    sink = keep(SerialSink(str(line.path), 115200, False, 30, print))
    sink.link.wait_for_first_try()
    for frame in range(20):
        if frame == 3:  # the first three were written, but never read
            line.close()
        sink.send(message(frame))
    line.plug_in()
    until(lambda: sink.send(message(20, eventful=False)) or merged(line.read("event")) == list(range(20)))
    assert line.read("event")[0]["unix_time"] == pytest.approx(time.time(), abs=30)


def test_a_slow_reader_of_json_lines_loses_poses_and_no_events(tmp_path, keep):
    os.mkfifo(path := tmp_path / "pipe")
    sink = keep(json_lines(path, live=True, only_output=True))
    for frame in range(1001):
        sink.send(message(frame, eventful=frame % 10 == 0))
    with path.open() as pipe:
        records = [json.loads(pipe.readline())]
        while records[-1]["frame"] < 1000:
            records.append(json.loads(pipe.readline()))
    assert [record["frame"] for record in records if "events" in record] == list(range(0, 1001, 10))
    assert len(records) < 110
    assert sink.lost_events == 0
