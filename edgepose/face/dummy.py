"""A textured head made of nothing but numbers, to time the tracker where there is no picture of anyone."""

import cv2
import numpy as np

from ..core.camera import Camera
from ..core.geometry import Placement
from ..core.sizes import UNITS
from .model import FaceModel, triangulate
from .synthesis import Shot

_RADII_MM = np.array([75, 100, 90])
_RINGS, _SPOKES = 14, 36  # about as many vertices as a person's mesh has


def dummy() -> tuple[FaceModel, Shot]:
    """Half an ellipsoid with a nose, and a frontal picture of its blotches."""
    from_nose_rad = np.linspace(0.1, 1.7, _RINGS)[:, None]
    around_rad = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False) + from_nose_rad
    radii = np.sin(from_nose_rad)
    axes = np.broadcast_arrays(radii * np.cos(around_rad), radii * np.sin(around_rad), -np.cos(from_nose_rad))
    vertices_mm = np.stack(axes, axis=-1).reshape(-1, 3) * _RADII_MM
    vertices_mm[:, 2] -= 20 * np.exp(-(vertices_mm[:, :2] ** 2).sum(axis=1) / 500)
    key_points_mm = np.array([[-32, -27, -78], [32, -27, -78], [0, 0, -110], [0, 43, -82], [-75, 0, 0], [75, 0, 0.0]])
    lip_mm = key_points_mm[3] + np.outer(np.linspace(-20, 20, 5), (1, 0, 0))
    model = FaceModel(
        vertices_mm,
        triangulate(vertices_mm),
        np.zeros((UNITS, *vertices_mm.shape)),
        np.ones(len(vertices_mm)),
        key_points_mm,
        anchors_mm=key_points_mm[:2],
        inner_lips_mm=np.stack([lip_mm, lip_mm]),
    )
    blotches = np.random.default_rng(0).integers(40, 220, (40, 40), np.uint8)
    picture = cv2.resize(blotches, (320, 320), interpolation=cv2.INTER_CUBIC)
    return model, Shot(picture, Camera(320, 320, 600), Placement(np.eye(3), np.array([0, 0, 650.0])))
