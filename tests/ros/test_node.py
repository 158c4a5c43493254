"""The node as a process of its own, heard by a real rclpy subscriber."""

import json
import os
import subprocess
import sys
import time
from array import array
from collections import defaultdict
from importlib.metadata import distributions
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose.face.points import EYE_OUTLINES, OUTLINE
from tests.support import ROOT, require
from tools.rig import synthetic
from tools.rig.parts import Subscriber, until

TRACKED, POSE = "/humans/faces/tracked", "/edgepose/face_pose"
ROBOT_FROM_OPTICAL = Rotation.from_euler("ZYX", (-90, 0, -90), degrees=True)


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    require(any(distributions(name="ros-rclpy")), "the ROS wheels, which the dev extra has on Linux")
    folder = tmp_path_factory.mktemp("ros")
    subprocess.run([sys.executable, "-m", "tools.rig.ros_messages", folder], cwd=ROOT, check=True, timeout=300)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("ROS_", "RMW_", "FASTDDS_", "FASTRTPS_"))]:
            patch.delenv(name)
        patch.setenv("FASTDDS_DEFAULT_PROFILES_FILE", str(Path(__file__).with_name("loopback.xml")))
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SYSTEM_DEFAULT")  # which leaves it to that file
        patch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
        patch.setenv("ROS_HOME", str(folder))
        patch.syspath_prepend(folder / "tf2_msgs")
        patch.syspath_prepend(folder / "hri_msgs")
        yield folder


class Robot:
    """The rest of a robot: it starts our node, talks to it, and keeps what it hears."""

    def __init__(self, messages):
        import rclpy
        from geometry_msgs.msg import PoseStamped
        from hri_msgs.msg import IdsList
        from rclpy.signals import SignalHandlerOptions
        from tf2_msgs.msg import TFMessage

        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._rclpy, self._messages, self._publishers = rclpy, messages, {}
        self.node, self.heard, self.process = rclpy.create_node("robot"), defaultdict(list), None
        self.skipped_s = 0
        for kind, topic in (TFMessage, "/tf"), (IdsList, TRACKED), (PoseStamped, POSE):
            self.listen(kind, topic)

    def start(self, packages=("tf2_msgs", "hri_msgs"), **parameters):
        flags = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
        path = os.pathsep.join(map(str, [ROOT, *(self._messages / name for name in packages)]))
        command = [sys.executable, "-m", "edgepose.ros", "--ros-args", *flags]
        self.process = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path})

    def listen(self, kind, topic):
        self.node.create_subscription(kind, topic, lambda message: self.heard[topic].append(message), 100)

    def say(self, topic, message, qos=1):
        if topic not in self._publishers:
            self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
        self._publishers[topic].publish(message)

    def until(self, condition, meanwhile=lambda: None):
        def step():
            assert self.process.poll() is None
            meanwhile()
            for _ in range(10):
                self._rclpy.spin_once(self.node, timeout_sec=0.001)
            return condition()

        return until(step)

    def links(self, prefix):
        return [
            link for each in self.heard["/tf"] for link in each.transforms if link.child_frame_id.startswith(prefix)
        ]

    def point_camera(self, yaw_deg, pitch_deg=0, roll_deg=0, stamp=None):
        from geometry_msgs.msg import TransformStamped
        from rclpy.qos import DurabilityPolicy, QoSProfile
        from tf2_msgs.msg import TFMessage

        def message(parent, child, turn):
            link = TransformStamped(child_frame_id=child)
            link.header.frame_id, link.header.stamp = parent, stamp or self.node.get_clock().now().to_msg()
            q = link.transform.rotation
            q.x, q.y, q.z, q.w = turn.as_quat().tolist()
            return TFMessage(transforms=[link])

        if "/tf_static" not in self._publishers:
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self.say("/tf_static", message("head", "eye", ROBOT_FROM_OPTICAL), latched)
        neck = Rotation.from_euler("ZYX", (yaw_deg, pitch_deg, roll_deg), degrees=True)
        self.say("/tf", message("base_link", "head", neck))

    def show(self, picture, pointing_deg=None):
        from sensor_msgs.msg import CameraInfo, Image

        image = Image(width=640, height=480, step=1920, encoding="rgb8", data=array("B", picture[..., ::-1].tobytes()))
        image.header.frame_id, image.header.stamp = "eye", self.node.get_clock().now().to_msg()
        image.header.stamp.sec += self.skipped_s
        if pointing_deg:
            self.point_camera(*pointing_deg, stamp=image.header.stamp)
        self.say("/eye/camera_info", CameraInfo(width=640, height=480, k=synthetic.CAMERA.matrix.ravel()))
        self.say("/eye/image_raw", image)
        return image.header.stamp

    def sees(self, picture, pointing_deg=None):
        """The face and gaze frames for that picture, which is shown until there are some."""
        stamps = []

        def answer():
            links = [link for link in self.links(("face_", "gaze_")) if link.header.stamp in stamps]
            return links[-2:]

        return self.until(answer, lambda: stamps.append(self.show(picture, pointing_deg)))

    def close(self):
        try:
            self.process.terminate()
            assert self.process.wait(10) == 0
        finally:
            self.process.kill()
            self.node.destroy_node()
            self._rclpy.shutdown()


@pytest.fixture
def robot(messages, keep):
    return keep(Robot(messages))


def turn(q):
    return Rotation.from_quat([q.x, q.y, q.z, q.w])


def point(p):
    return np.array([p.x, p.y, p.z])


def assert_posed(link, puppet, angles_deg, position_m):
    """By REP-103 alone: a body that faces the camera's is turned by 180 degrees, and then by its own angles."""
    yaw_deg, pitch_deg, roll_deg = angles_deg
    expected = Rotation.from_euler("ZYX", (180 + yaw_deg, pitch_deg, roll_deg), degrees=True)
    assert np.degrees((expected.inv() * ROBOT_FROM_OPTICAL * turn(link.transform.rotation)).magnitude()) < 4
    eyes_mm = puppet.model.vertices_mm[np.ravel(EYE_OUTLINES)].mean(axis=0)
    eyes_m = synthetic.rotation(*angles_deg).apply(eyes_mm) / 1000 + position_m
    assert point(link.transform.translation) == pytest.approx(eyes_m, abs=0.015)


def test_a_clip_with_known_motion_pins_the_frames(robot, puppet, bundle_file):
    from hri_msgs.msg import NormalizedRegionOfInterest2D
    from sensor_msgs.msg import Image

    robot.start(bundle=bundle_file, image="/eye/image_raw")
    place_m, ids = (0.08, -0.03, 0.65), set()
    stops_deg = np.array([(0, 0, 0), (24, 0, 0), (0, 15, 0), (0, 0, 15)])
    for before, stop in zip([stops_deg[0], *stops_deg], stops_deg, strict=False):
        for angles_deg in np.linspace(before, stop, 5):
            robot.sees(picture := puppet.render(*angles_deg, place_m))
        for _ in range(3):
            face, gaze = robot.sees(picture)
        assert_posed(face, puppet, stop, place_m)
        ids.add(name := face.child_frame_id.removeprefix("face_"))
        assert (face.header.frame_id, gaze.header.frame_id) == ("eye", face.child_frame_id)
        assert gaze.child_frame_id == f"gaze_{name}"
        assert not point(gaze.transform.translation).any()
        assert turn(gaze.transform.rotation).apply(np.eye(3)) == pytest.approx(
            np.array([(0, -1, 0), (0, 0, -1), (1, 0, 0)]), abs=0.35
        )
    assert len(ids) == 1

    robot.listen(NormalizedRegionOfInterest2D, roi := f"/humans/faces/{name}/roi")
    robot.listen(Image, crop := f"/humans/faces/{name}/cropped")
    robot.until(lambda: robot.heard[roi] and robot.heard[crop], lambda: robot.show(picture))
    outline_m = synthetic.rotation(*stop).apply(puppet.model.vertices_mm[OUTLINE]) / 1000 + place_m
    outline = synthetic.CAMERA.project(outline_m) / (640, 480)
    drawn = *outline.min(axis=0), *outline.max(axis=0)
    box, square = robot.heard[roi][-1], robot.heard[crop][-1]
    assert (box.xmin, box.ymin, box.xmax, box.ymax) == pytest.approx(drawn, abs=0.03)
    blue, _, red = np.reshape(square.data, (128, 128, 3))[40:88, 40:88].mean(axis=(0, 1))
    assert red > blue + 20
    assert robot.heard[TRACKED][-1].ids == [name]
    assert point(robot.heard[POSE][-1].pose.position) == pytest.approx(point(face.transform.translation), abs=0.01)


def test_a_face_keeps_its_id_while_tf_says_that_the_camera_looks_away(robot, puppet, bundle_file):
    robot.start(bundle=bundle_file, image="/eye/image_raw", robot_frame="base_link", remember_s=2)
    robot.until(lambda: robot.node.count_subscribers("/tf_static"), lambda: robot.point_camera(0))
    for sway_m in 0.002 * np.sin(np.arange(15)):
        before, _ = robot.sees(puppet.render(position_m=(sway_m, 0, 0.65)), (0,))
    for _ in range(4):
        robot.skipped_s += 1
        heard = len(robot.heard[TRACKED])
        robot.until(
            lambda heard=heard: [each for each in robot.heard[TRACKED][heard:] if not each.ids],
            lambda: robot.show(synthetic.backdrop(), (80,)),
        )
    place_m = 0.65 * np.sin(np.radians(15)), 0, 0.65 * np.cos(np.radians(15))
    for _ in range(5):
        after, _ = robot.sees(puppet.render(-15, 0, 0, place_m), (15,))
    assert (after.header.frame_id, after.child_frame_id) == ("eye", before.child_frame_id)
    assert_posed(after, puppet, (-15, 0, 0), place_m)


def test_a_device_that_is_told_where_it_points_and_no_hri_msgs(robot, puppet, broker, serve):
    service = serve("--mqtt", broker.url)
    robot.start(["tf2_msgs"], mqtt=broker.url, device="door", camera_frame="eye", robot_frame="base_link")
    robot.until(lambda: robot.heard[POSE])
    assert_posed(robot.links("face_")[-1], puppet, (20, -10, 5), (0.05, 0.02, 0.65))

    neck = Rotation.from_euler("ZYX", (30, 10, -5), degrees=True)
    in_robot_m = (ROBOT_FROM_OPTICAL.inv() * neck * ROBOT_FROM_OPTICAL).apply((0.05, 0.02, 0.65)).tolist()

    def turned():
        record = service.records()[-1]
        return record["frame_id"] == "mount" and record["position_m"] == pytest.approx(in_robot_m, abs=0.02)

    robot.until(turned, lambda: robot.point_camera(30, 10, -5))
    robot.heard.clear()
    robot.until(lambda: len(robot.heard[POSE]) > 10)
    face = robot.links("face_")[-1]
    assert (face.header.frame_id, robot.heard[TRACKED]) == ("eye", [])
    assert_posed(face, puppet, (20, -10, 5), (0.05, 0.02, 0.65))


def test_a_device_with_a_wrong_clock_that_restarts_recentres_and_goes_quiet(robot, broker, keep):
    device = keep(Subscriber(broker)).client
    face = {"track": 1, "confidence": 0.9, "quaternion": [0, 0, 0, 1], "position_m": [0, 0, 1]}

    def send(**fields):
        record = {"t": time.monotonic(), "unix_time": 5.0, "latency_ms": 0, "state": "tracking", "frame_id": "camera"}
        device.publish("edgepose/door/pose", json.dumps(record | face | {"others": [face | {"track": 2}]} | fields))

    def tracked():
        return robot.heard[TRACKED] and robot.heard[TRACKED][-1].ids

    robot.start(mqtt=broker.url, device="door")
    began_s = int(time.time())
    first = robot.until(tracked, lambda: send(run="a"))
    header = robot.heard[TRACKED][-1].header
    assert began_s <= header.stamp.sec <= time.time()
    assert (header.frame_id, len(set(first))) == ("edgepose_camera_optical", 2)
    robot.until(lambda: not tracked(), lambda: send(run="a", quaternion="nonsense"))
    second = robot.until(tracked, lambda: send(run="b", frame_id="recentred_12ab"))
    assert not set(first) & set(second)
    (link, *_) = robot.until(lambda: robot.links(f"face_{second[1]}"), lambda: send(run="b", frame_id="recentred_12ab"))
    assert link.header.frame_id == "edgepose_recentred_12ab_optical"
    robot.until(lambda: not tracked())
