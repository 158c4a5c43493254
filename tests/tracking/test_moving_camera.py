"""A camera that turns, and says so."""

import os
import time

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose import Attention, Bundle, InputError, Tracker
from edgepose.client import MqttClient
from edgepose.core.reference import Reference
from edgepose.formats import frames
from edgepose.formats.commands import Mount, parse_command
from edgepose.service.steering import Steering
from tools.rig.parts import until
from tools.rig.synthetic import CAMERA, backdrop

PLACE_M = 0.1, -0.05, 0.9


def film(networks, puppet, mounts_deg, present=lambda t: True):
    """Somebody stands and sways at 15 frames a second, facing along the robot's axis."""
    tracker, attention, poses, events = Tracker(Bundle((), networks), CAMERA), Attention(), [], []
    for index, mount_deg in enumerate(mounts_deg):
        back, t = Reference.mounted(mount_deg, (0, 0, 0)).turned_back(), index / 15
        place_m = back.point_m(np.add(PLACE_M, (0.004 * np.sin(3 * t), 0, 0)))
        yaw, pitch, roll = Rotation.from_quat(back.quaternion).as_euler("YXZ", degrees=True)
        seen = present(t) and abs(place_m[0]) < place_m[2]
        frame = puppet.render(-yaw, pitch, -roll, place_m) if seen else backdrop()
        pose, happened = attention.update(tracker.update(frame, t, mount_deg))
        poses.append(pose)
        events += [event.name for event in happened if event.name in ("arrived", "left")]
    return poses, events


def glance(yaw_deg, away_s, back_s=2):
    way = np.linspace(0, yaw_deg, 12)
    return [(yaw, 0, 0) for yaw in (*[0] * 20, *way, *[yaw_deg] * (15 * away_s), *way[::-1], *[0] * (15 * back_s))]


def test_poses_stay_in_the_robots_frame(networks, puppet):
    poses, _ = film(networks, puppet, np.outer(np.sin(np.arange(45) / 7), (15, 9, 6)))
    assert np.ptp([pose.position_m for pose in poses], axis=0).max() < 0.03
    assert poses[-1].position_m == pytest.approx(PLACE_M, abs=0.06)
    assert np.ptp([(pose.yaw_deg, pose.pitch_deg, pose.roll_deg) for pose in poses], axis=0).max() < 4


@pytest.mark.parametrize("yaw_deg", [60, -170])
def test_a_long_glance_away_ends_no_visit(networks, puppet, yaw_deg):
    poses, events = film(networks, puppet, glance(yaw_deg, 6))
    assert (events, poses[80].state, poses[-1].state, poses[-1].track) == (["arrived"], "searching", "tracking", 1)


def test_somebody_who_went_meanwhile_has_left_once_the_camera_is_back(networks, puppet):
    poses, events = film(networks, puppet, glance(60, 4, back_s=4), present=lambda t: t < 4)
    assert (events, poses[90].awaited, poses[-1].awaited) == (["arrived", "left"], (1,), ())


@pytest.mark.parametrize("mount_deg", [(1, 2), (0, 0, float("nan")), "abc", 5])
def test_a_bad_orientation_is_refused(bundle, mount_deg):
    with pytest.raises(InputError, match="yaw, pitch and roll"):
        Tracker(bundle, CAMERA).update(backdrop(), 0, mount_deg)


def test_the_orientation_is_that_of_the_capture(monkeypatch):
    steering = Steering(Reference.mounted((0, 20, 0), (0, 0, 0)))
    assert steering.at(0) is None
    for now, yaw_deg in (10, 170), (10.1, -170), (20, 0):
        monkeypatch.setattr(time, "monotonic", lambda: now)  # noqa: B023
        steering.request(Mount(yaw_deg, 20, 0))
    at_rest = Reference.mounted((0, 20, 0), (0, 0, 0))
    for t, yaw_deg in (9, 170), (10.025, 175), (15, -170), (21, 0):
        ahead = at_rest.direction(steering.at(t).direction((0, 0, 1)))
        assert ahead == pytest.approx(Reference.mounted((yaw_deg, 20, 0), (0, 0, 0)).direction((0, 0, 1)), abs=1e-6)


def test_the_command_survives_the_serial_line():
    command = parse_command("mount 190.5 -10 0")
    (frame,) = frames.Decoder().feed(frames.binary_frame(*frames.command_frame(command)))
    assert frames.command_in(frame) == (-169.5, -10, 0)


def test_over_mqtt_and_serial(serve, broker, line, keep):
    service = serve("--mqtt", broker.url, "--serial", line.path)
    at_rest, client = service.reaches("tracking"), keep(MqttClient(broker.url, "door"))
    turned = until(
        lambda: client.send("mount 30 0 0") and (last := service.records()[-1])["frame_id"] == "mount" and last
    )
    assert turned["yaw_deg"] == pytest.approx(at_rest["yaw_deg"] + 30, abs=2)
    assert turned["position_m"][0] == pytest.approx(0.05 * np.cos(np.pi / 6) - 0.65 / 2, abs=0.03)
    back = pytest.approx(at_rest["yaw_deg"] - 10, abs=2)
    # Again and again, since the last command over MQTT may still be on its way.
    until(lambda: os.write(line.far_end, b"mount -10 0 0\n") and service.records()[-1]["yaw_deg"] == back)
