"""Rotations and rigid placements, without scipy: the device does not load it."""

import math
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from .arrays import Floats

Quaternion = tuple[float, float, float, float]  # x, y, z, w
Vector = tuple[float, float, float]


class Placed(Protocol):
    @property
    def quaternion(self) -> Quaternion: ...
    @property
    def position_mm(self) -> Vector: ...


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis; zeros stay zeros."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def rotation_about(rotvec_rad: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(np.asarray(rotvec_rad, float))[0], float)


def quaternion_of(rotation: Floats) -> Floats:
    rotvec = cv2.Rodrigues(np.asarray(rotation, float))[0].ravel()
    angle = np.linalg.norm(rotvec)
    return np.append(0.5 * np.sinc(angle / (2 * np.pi)) * rotvec, np.cos(angle / 2))


def rotation_of(quaternion: Floats) -> Floats:
    vector, w = np.asarray(quaternion[:3], float), quaternion[3]
    return rotation_about(2 * np.arctan2(np.linalg.norm(vector), w) * unit(vector))


def angles_deg(quaternion: Quaternion) -> Vector:
    """Yaw, pitch and roll, as the pose record defines them, of a unit quaternion."""
    x, y, z, w = quaternion
    return (
        -math.degrees(math.atan2(2 * (x * z + y * w), 1 - 2 * (x * x + y * y))),
        -math.degrees(math.asin(min(max(2 * (y * z - x * w), -1.0), 1.0))),
        -math.degrees(math.atan2(2 * (x * y + z * w), 1 - 2 * (x * x + z * z))),
    )


def look_along(forward: Floats, down: Floats) -> Floats:
    """The rotation whose z column points along `forward`, with y as close to `down` as that allows."""
    z = unit(forward)
    x = unit(np.cross(down, z))
    return np.column_stack([x, np.cross(z, x), z])


def view_rotation(yaw_deg: float, pitch_deg: float) -> Floats:
    """View from head, for an upright virtual camera. The angles have the signs of the pose record."""
    pitch, yaw = np.radians([[pitch_deg, 0, 0], [0, -yaw_deg, 0]])
    return rotation_about(pitch) @ rotation_about(yaw)


class Placement(NamedTuple):
    """Where a head is: camera from head."""

    rotation: Floats
    position_mm: Floats

    @classmethod
    def of(cls, head: Placed) -> "Placement":
        return cls(rotation_of(np.array(head.quaternion)), np.array(head.position_mm))

    def apply(self, points_mm: Floats) -> Floats:
        return points_mm @ self.rotation.T + self.position_mm

    @property
    def camera_mm(self) -> Floats:
        """The camera's centre in the head frame."""
        return -self.position_mm @ self.rotation

    @property
    def view_deg(self) -> tuple[float, float]:
        """Yaw and pitch relative to the line of sight: the inverse of `view_rotation`."""
        x, y, z = unit(-self.camera_mm)
        return float(np.degrees(np.arctan2(x, z))), float(np.degrees(np.arcsin(y)))
