"""What the node publishes."""

import logging
import time
from array import array
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, TransformStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ..core.geometry import Quaternion, Vector
from .faces import Face, View, region
from .pictures import CROP_PX, cropped

try:
    from hri_msgs import msg as hri
except ImportError:
    hri = None

_FACES = "/humans/faces"
_SILENCE_S = 1.0  # after it, nobody is tracked
_KEEP_S = 3.0  # a face's topics outlast a short loss, as subscribers take a while to find new ones
_log = logging.getLogger(__name__)


def _header(stamp_ns: int, frame: str) -> Header:
    header = Header(frame_id=frame)
    header.stamp.sec, header.stamp.nanosec = divmod(stamp_ns, 10**9)
    return header


def _place(point: Any, turn: Any, position_m: Vector, quaternion: Quaternion) -> None:
    point.x, point.y, point.z = position_m
    turn.x, turn.y, turn.z, turn.w = quaternion


def _link(header: Header, child: str, position_m: Vector, quaternion: Quaternion) -> TransformStamped:
    link = TransformStamped(header=header, child_frame_id=child)
    _place(link.transform.translation, link.transform.rotation, position_m, quaternion)
    return link


class _Outlet(NamedTuple):
    publisher: Any
    used_at: float


class Topics:
    def __init__(self, node: Node) -> None:
        self._node, self._heard_at, self._silent = node, time.monotonic(), False
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        self._pose = node.create_publisher(PoseStamped, "~/face_pose", 1)
        self._tracked = node.create_publisher(hri.IdsList, f"{_FACES}/tracked", 1) if hri else None
        self._outlets: dict[str, _Outlet] = {}
        if not hri:
            _log.info("hri_msgs is not installed, so there is nothing under %s", _FACES)
        # Simulated time may stand still.
        node.create_timer(_SILENCE_S / 4, self._tidy, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def publish(self, view: View) -> None:
        if self._silent:
            _log.info("the source is sending")
        self._heard_at, self._silent = time.monotonic(), False
        header, links = _header(view.stamp_ns, view.parent), []
        for face in view.faces:
            frame = f"face_{face.id}"
            links.append(_link(header, frame, face.position_m, face.parent_from_face))
            links.append(_link(_header(view.stamp_ns, frame), f"gaze_{face.id}", (0.0, 0.0, 0.0), face.face_from_gaze))
        if links:
            self._tf.publish(TFMessage(transforms=links))
        if view.has_primary:
            message, face = PoseStamped(header=header), view.faces[0]
            _place(message.pose.position, message.pose.orientation, face.position_m, face.parent_from_face)
            self._pose.publish(message)
        if self._tracked:
            for face in view.faces:
                self._publish_region(header, face, view)
            self._tracked.publish(hri.IdsList(header=header, ids=[face.id for face in view.faces]))

    def _publish_region(self, header: Header, face: Face, view: View) -> None:
        if face.box_px is None or view.picture_px is None:
            return
        kind, (xmin, ymin, xmax, ymax) = hri.NormalizedRegionOfInterest2D, region(face.box_px, view.picture_px)
        roi = kind(header=header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=float(face.confidence))
        self._outlet(kind, f"{_FACES}/{face.id}/roi").publish(roi)
        if view.picture is None:
            return
        if (publisher := self._outlet(Image, f"{_FACES}/{face.id}/cropped")).get_subscription_count():
            data = array("B", cropped(view.picture, face.box_px).tobytes())  # rclpy checks any other type bytewise
            publisher.publish(
                Image(header=header, height=CROP_PX, width=CROP_PX, encoding="bgr8", step=3 * CROP_PX, data=data)
            )

    def _outlet(self, kind: type, topic: str) -> Any:
        known = self._outlets.get(topic)
        publisher = known.publisher if known else self._node.create_publisher(kind, topic, 1)
        self._outlets[topic] = _Outlet(publisher, self._heard_at)
        return publisher

    def _tidy(self) -> None:
        now = time.monotonic()
        for topic in [topic for topic, outlet in self._outlets.items() if now - outlet.used_at > _KEEP_S]:
            self._node.destroy_publisher(self._outlets.pop(topic).publisher)
        if now - self._heard_at > _SILENCE_S:
            if not self._silent:
                _log.warning("nothing is coming from the source, so no face is tracked")
            self._silent = True
            self.publish_nobody()

    def publish_nobody(self) -> None:
        if self._tracked:
            self._tracked.publish(hri.IdsList(header=_header(self._node.get_clock().now().nanoseconds, "")))
