"""A moving camera's orientation, from TF."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from ..core.errors import InputError
from ..core.geometry import Vector
from ..core.pose import Pose
from ..core.reference import Reference
from ..system.workers import Trouble
from .faces import OUR_FRAME
from .stamps import nanoseconds
from .turns import Turns

_QUEUE = 100  # as tf2's listener has


def in_camera_frame(pose: Pose, mount_deg: Vector) -> Pose:
    """REP-155 wants the sensor as a face's parent; TF turns it back for whoever asks."""
    return Reference.mounted(mount_deg, (0, 0, 0)).turned_back().apply(pose)


class Mount:
    """With no `robot_frame` it listens to nothing, and knows no orientation."""

    def __init__(self, node: Node, robot_frame: str) -> None:
        self._robot_frame, self._turns, self._trouble = robot_frame, Turns(), Trouble("the camera's orientation")
        if robot_frame:
            latched = QoSProfile(depth=_QUEUE, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(TFMessage, "/tf", self._received, _QUEUE)
            node.create_subscription(TFMessage, "/tf_static", self._received, latched)

    def _received(self, message: TFMessage) -> None:
        for link in message.transforms:
            if not OUR_FRAME.fullmatch(link.child_frame_id):  # our own would pile up, two a visitor
                q, header = link.transform.rotation, link.header
                self._turns.add(header.frame_id, link.child_frame_id, nanoseconds(header.stamp), (q.x, q.y, q.z, q.w))

    def degrees(self, camera_frame: str, stamp_ns: int) -> Vector | None:
        if not self._robot_frame:
            return None
        try:
            mount_deg = self._turns.mount_deg(self._robot_frame, camera_frame, stamp_ns)
        except InputError as error:
            self._trouble.report(error)
            return None
        self._trouble.clear()
        return mount_deg
