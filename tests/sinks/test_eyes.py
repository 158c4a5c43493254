"""Gaze, blinks and speech on their way out, from scripted poses; and calibration commands on their way in."""

import json
import threading

import numpy as np
import pytest

from edgepose import Attention, Camera, Event, Expression, InputError, Screen
from edgepose.client import MqttClient, SerialClient
from edgepose.formats import frames
from edgepose.formats.commands import Calibrate
from edgepose.formats.message import Message
from edgepose.service.config import Config
from edgepose.service.run import serve as serve_frames
from edgepose.service.session import Session
from edgepose.sinks import drawing, home_assistant
from edgepose.sinks.serial import SerialSink
from tests.attention.timelines import SHUT, face
from tests.support import refusal, succeeds
from tools.rig.parts import Subscriber, until

SEEN = face(at_m=(0.15, 0.1, 0), expression=Expression(*[0] * 6), speaking=True)


@pytest.fixture
def device(bundle_file, broker, keep, monkeypatch):
    """The service on a broker. Its one face looks at (0.25, 0.25), and is read 6 degrees off."""
    seen, stop, clock = keep(Subscriber(broker)), threading.Event(), iter(np.arange(0, 999, 0.05).tolist())
    off = face(at_m=(0.15, 0.1, 0), error_deg=(6, 0))
    monkeypatch.setattr(Session, "pose", lambda *_: off._replace(t=next(clock)))
    config = Config.load(bundle=bundle_file, mqtt=broker.url, device="door", screen_m=[0.6, 0.4])
    no_pictures = (None for _ in iter(lambda: stop.wait(0.01), True))
    thread = threading.Thread(target=serve_frames, args=(config, no_pictures, 20, False))
    thread.start()
    until(seen.records)
    yield seen
    stop.set()
    thread.join()


def test_calibrating_from_the_command_line(device, broker):
    def gaze_xy():
        count = len(device.records())
        return until(lambda: device.records()[count:])[-1]["gaze_xy"]

    command, before = ("edgepose", "calibrate", "--mqtt", broker.url, "--device", "door"), gaze_xy()
    assert before[0] < 0.1
    succeeds(*command, 0.25, 0.25)
    assert gaze_xy() == pytest.approx([0.25, 0.25], abs=0.002)
    assert "20 degrees" in refusal(*command, 1, 1)
    succeeds(*command, "--reset")
    assert gaze_xy() == before


@pytest.mark.parametrize(
    ("words", "error"), [((2, 0), "two numbers"), ((1,), "two numbers"), ((0, 0, "--reset"), "not both")]
)
def test_bad_points_on_the_command_line(words, error):
    assert error in refusal("edgepose", "calibrate", *words)


def test_a_bad_point_over_mqtt_is_answered(device, broker, keep):
    client = keep(MqttClient(broker.url, "door"))
    with pytest.raises(InputError, match="two numbers"):
        client.send("calibrate left")
    device.client.publish("edgepose/door/command", "calibrate 640 480")
    (event,) = until(lambda: [each for each in device.records("event") if each["event"] == "calibration_failed"])
    assert "two numbers" in event["reason"]


def test_a_point_without_a_screen_is_answered(serve, broker):
    serve("--mqtt", broker.url).reaches("tracking")
    assert "screen_m" in refusal("edgepose", "calibrate", 0, 0, "--mqtt", broker.url, "--device", "door")


@pytest.mark.parametrize("text", [False, True])
def test_over_serial(line, keep, text):
    commands = []
    sink = keep(SerialSink(str(line.path), 115200, text, 30, commands.append))
    sink.link.wait_for_first_try()
    pose, _ = Attention(Screen(0.6, 0.4)).update(SEEN._replace(eyes=None))
    sink.send(Message(pose, "camera", "run", events=(Event("blink", 1, 0.133), Event("nod", 1, strength=0.6))))
    (event,), (cue,), (gaze,) = until(lambda: line.read("event")), line.read("cue"), line.read("gaze")
    assert (event["event"], event["strength"], cue["event"], cue["duration_s"]) == ("nod", 0.6, "blink", 0.133)
    assert [gaze[f"gaze_{axis}"] for axis in "xyz"] == pytest.approx(pose.gaze, abs=1e-4)
    assert (gaze["gaze_screen_x"], gaze["left_eye"], gaze["looking"], gaze["speaking"]) == (0.25, None, 0, 1)
    with open(line.far_end, "wb", buffering=0, closefd=False) as far_end:
        far_end.write(b"calibrate 0.25 1\n" + frames.binary_frame(*frames.command_frame(Calibrate("reset"))))
    assert set(until(lambda: len(commands) == 2 and commands)) == {Calibrate("screen", 0.25, 1), Calibrate("reset")}


def test_the_serial_client_gives_cues_as_events(line, keep):
    client = keep(SerialClient(str(line.path)))
    with open(line.far_end, "wb", buffering=0, closefd=False) as far_end:
        far_end.write(frames.binary_frame(*frames.event_frame(0, 1, Event("eyes_opened", 3, 7200.5), 1, 1.8e9)))
    record = client.get(5)
    assert (record["type"], record["event"], record["duration_s"]) == ("event", "eyes_opened", 7200.5)
    assert client.send("calibrate")
    assert frames.command_in(until(lambda: line.read("calibrate"))[0]) == Calibrate("camera")


def test_home_assistant_hears_of_sleep_and_gestures_but_not_of_blinks(monkeypatch):
    monkeypatch.setattr(home_assistant, "SUMMARY_EVERY_S", 0)
    readings = home_assistant.Readings()

    def told(*events):
        message = Message(SEEN._replace(eyes=SHUT), "camera", "run", events=events)
        return {leaf: json.loads(payload) for leaf, payload in readings.due(message)}

    plain = told()
    assert (plain["summary"]["speaking"], plain["summary"]["eyes_shut"]) == (True, False)
    assert told(Event("blink", 1), Event("eyes_shut", 2)) == plain
    assert told(Event("eyes_shut", 1))["summary"]["eyes_shut"]
    assert told(Event("eyes_opened", 1)) == plain
    assert told(Event("shake", 1, strength=0.5))["gesture"]["event_type"] == "shake"


def test_the_overlay_draws_the_gaze_from_the_eyes_towards_its_point():
    def marked(pose):
        scene = drawing.Scene(np.zeros((480, 640), np.uint8), Camera(640, 480, 600), pose, np.empty((0, 3)))
        return np.argwhere((drawing.annotate(scene) == drawing.MAGENTA).all(axis=2))

    ray = marked(SEEN)
    assert ray.min(axis=0) == pytest.approx((226, 320), abs=3)
    assert ray[:, 1].max() > 340
    assert not len(marked(SEEN._replace(gaze=None)))
