"""The lines along which a face points and looks, in the frame of its pose."""

import math
from typing import NamedTuple

from ..core.geometry import Vector, rotate
from ..core.pose import Pose

BETWEEN_EYES_M = 0.0, -0.022, -0.064  # in the head frame; people differ by a few millimetres
FORWARD = 0.0, 0.0, -1.0


class Ray(NamedTuple):
    origin_m: Vector
    direction: Vector

    def angle_to_deg(self, point_m: Vector) -> float:
        (x, y, z), (dx, dy, dz) = self.towards(point_m), self.direction
        return math.degrees(math.acos(min(max(x * dx + y * dy + z * dz, -1.0), 1.0)))

    def towards(self, point_m: Vector) -> Vector:
        """A unit vector from the origin."""
        (x, y, z), (from_x, from_y, from_z) = point_m, self.origin_m
        distance_m = math.dist(point_m, self.origin_m) or 1
        return (x - from_x) / distance_m, (y - from_y) / distance_m, (z - from_z) / distance_m


def nose_ray(face: Pose) -> Ray | None:
    if face.quaternion is None or face.position_m is None:
        return None
    return Ray(face.position_m, rotate(face.quaternion, FORWARD))


def gaze_ray(face: Pose) -> Ray | None:
    if face.quaternion is None or face.position_m is None or face.gaze is None:
        return None
    (x, y, z), (dx, dy, dz) = face.position_m, rotate(face.quaternion, BETWEEN_EYES_M)
    return Ray((x + dx, y + dy, z + dz), face.gaze)
