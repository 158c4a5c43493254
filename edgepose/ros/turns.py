"""How TF's frames are turned against each other, and so where a camera points."""

import math
from bisect import bisect_left
from collections import deque
from operator import itemgetter

from ..core.errors import InputError
from ..core.geometry import Quaternion, Vector, angles_deg, compose, inverse
from .faces import BODY_FROM_OPTICAL

_HISTORY = 1000  # for each frame: a second of the fastest joint controllers
_NO_TURN = 0.0, 0.0, 0.0, 1.0


def _normalised(quaternion: Quaternion) -> Quaternion:
    (x, y, z, w), length = quaternion, math.hypot(*quaternion)
    return x / length, y / length, z / length, w / length


def _at(history: deque[tuple[int, Quaternion]], stamp_ns: int) -> Quaternion:
    """Beyond either end the nearest one stands in, so that no picture waits for TF."""
    index = bisect_left(history, stamp_ns, key=itemgetter(0))
    if index in (0, len(history)):
        return history[index and -1][1]
    (before_ns, before), (after_ns, after) = history[index - 1], history[index]
    share = (stamp_ns - before_ns) / (after_ns - before_ns)
    weight = math.copysign(share, sum(a * b for a, b in zip(before, after, strict=True)))  # q and -q are one turn
    x, y, z, w = ((1 - share) * a + weight * b for a, b in zip(before, after, strict=True))
    return _normalised((x, y, z, w))


class Turns:
    """The rotations of a TF tree."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, deque[tuple[int, Quaternion]]]] = {}

    def add(self, parent: str, child: str, stamp_ns: int, parent_from_child: Quaternion) -> None:
        if not abs(math.hypot(*parent_from_child) - 1) < 0.01:  # tf2 drops these too
            return
        parent, child = parent.lstrip("/"), child.lstrip("/")
        known_parent, history = self._links.get(child, (None, deque()))
        if known_parent != parent or stamp_ns <= history[-1][0]:  # as when a bag starts again
            history = deque(maxlen=_HISTORY)
            self._links[child] = parent, history
        history.append((stamp_ns, _normalised(parent_from_child)))

    def mount_deg(self, robot_frame: str, camera_frame: str, stamp_ns: int) -> Vector:
        """The camera's yaw, pitch and roll. Its frame has optical axes, and the robot's has x forward and z up."""
        above_robot, above_camera = self._above(robot_frame, stamp_ns), self._above(camera_frame, stamp_ns)
        shared = next((frame for frame in above_camera if frame in above_robot), None)
        if shared is None:
            raise InputError(f"TF has no path from {robot_frame!r} to {camera_frame!r}")
        robot_from_camera = compose(inverse(above_robot[shared]), above_camera[shared])
        yaw, pitch, roll = angles_deg(compose(inverse(BODY_FROM_OPTICAL), robot_from_camera))
        return yaw, -pitch, -roll  # those are a head's, which faces the other way

    def _above(self, frame: str, stamp_ns: int) -> dict[str, Quaternion]:
        """Each ancestor from `frame`, nearest first."""
        frame, turn = frame.lstrip("/"), _NO_TURN
        found = {}
        while frame not in found:
            found[frame] = turn
            if frame in self._links:
                frame, history = self._links[frame]
                turn = compose(_at(history, stamp_ns), turn)
        return found
