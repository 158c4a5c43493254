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


# Of a usual face, in the head frame: the top of the forehead, the chin, the ears and the nose.
OUTLINE_MM = (0, -80, -72), (0, 88, -76), (-72, 0, -10), (72, 0, -10), (0, 8, -105.0)


def unit(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis; zeros stay zeros."""
    if vectors.ndim == 1:
        return vectors / max(math.sqrt(vectors @ vectors), 1e-12)
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-12)


def product_on_this_thread(a: Floats, b: Floats) -> Floats:
    """a @ b.T, a few rows at a time. A larger product wakes BLAS's threads, which spin for longer than it took."""
    blocks = a.reshape(-1, math.gcd(len(a), 48), a.shape[1])
    return (blocks @ np.ascontiguousarray(b.T)).reshape(len(a), len(b))


def cross(a: Floats, b: Floats) -> Floats:
    """Of two single vectors, twenty times quicker than numpy's."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def quaternion_about(rotvec_rad: Floats) -> Quaternion:
    x, y, z = rotvec_rad.tolist()
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if angle else 0.5
    return scale * x, scale * y, scale * z, math.cos(angle / 2)


def quaternion_of(rotation: Floats) -> Floats:
    return np.array(quaternion_about(rotvec_of(rotation)))


def rotation_about(rotvec_rad: Floats) -> Floats:
    return rotation_of(quaternion_about(np.asarray(rotvec_rad)))


def rotation_of(quaternion: Quaternion | Floats) -> Floats:
    x, y, z, w = quaternion
    s = 2 / (x * x + y * y + z * z + w * w)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
        ]
    )


def compose(a: Quaternion, b: Quaternion) -> Quaternion:
    (ax, ay, az, aw), (bx, by, bz, bw) = a, b
    return (
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    )


def inverse(q: Quaternion) -> Quaternion:
    return -q[0], -q[1], -q[2], q[3]


def rotate(q: Quaternion, vector: Vector) -> Vector:
    (qx, qy, qz, w), (x, y, z) = q, vector
    a, b, c = 2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)
    return x + w * a + qy * c - qz * b, y + w * b + qz * a - qx * c, z + w * c + qx * b - qy * a


def rotvec_of(rotation: Floats) -> Floats:
    return np.asarray(cv2.Rodrigues(np.asarray(rotation, float))[0], float).ravel()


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
    x = unit(cross(down, z))
    return np.array([x, cross(z, x), z]).T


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
        return cls(rotation_of(head.quaternion), np.array(head.position_mm))

    def apply(self, points_mm: Floats) -> Floats:
        return points_mm @ self.rotation.T + self.position_mm

    @property
    def camera_mm(self) -> Floats:
        """The camera's centre in the head frame."""
        return -self.position_mm @ self.rotation

    @property
    def view_deg(self) -> tuple[float, float]:
        """Yaw and pitch relative to the line of sight: the inverse of `view_rotation`."""
        x, y, z = (self.position_mm @ self.rotation).tolist()
        return math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
