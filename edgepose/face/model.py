"""The parametric face: a person's own mesh in the head frame, with its animation units (Tran et al., equation 1)."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..core.arrays import Floats, Integers
from ..core.geometry import Placement, cross, unit, view_rotation
from . import points
from .animation import animation_units

DEFAULT_PUPIL_DISTANCE_MM = 63.0
_EAR_SETBACK_MM = 10.0  # from the face's outline to the ear canals
_LEAN = view_rotation(0, -2.5)  # on a level head, the network's forehead is about this far in front of its chin
_SKULL_RINGS_RAD = (0.15, 0.35, 0.6)
# Weights of the network's points that give the lines between the pupils, across and down, and the ears' middle.
_MEASURES = np.zeros((4, points.COUNT))
_MEASURES[0, points.LEFT_EYE_CORNERS], _MEASURES[0, points.RIGHT_EYE_CORNERS] = 0.5, -0.5
_MEASURES[1, points.LEFT_SIDE], _MEASURES[1, points.RIGHT_SIDE] = 1, -1
_MEASURES[2, [points.CHIN, points.FOREHEAD]], _MEASURES[3, points.EARS] = (1, -1), 0.5


@dataclass(frozen=True, eq=False)
class FaceModel:
    """The head frame has its origin between the ears, x to the person's left, y down, and the nose along -z."""

    vertices_mm: Floats
    triangles: Integers
    units_mm: Floats  # (units, vertices, 3)
    trust: Floats  # 1 where a vertex was measured, less where the surface is a guess
    key_points_mm: Floats  # what the detector's six points mark
    anchors_mm: Floats  # places that need a landmark for the animation units to be seen
    inner_lips_mm: Floats  # (upper and lower, points from right to left, 3)

    @cached_property
    def normals(self) -> Floats:
        """Outward, at each vertex."""
        a, b, c = self.vertices_mm[self.triangles.T]
        areas = np.cross(b - a, c - a)
        sums = [np.bincount(self.triangles.ravel(), axis.repeat(3), len(self.vertices_mm)) for axis in areas.T]
        return unit(np.transpose(sums))


def _pupils(face: Floats) -> Floats:
    return np.stack([face[points.RIGHT_EYE_CORNERS].mean(axis=0), face[points.LEFT_EYE_CORNERS].mean(axis=0)])


def in_head_frame(face: Floats, pupil_distance_mm: float = DEFAULT_PUPIL_DISTANCE_MM) -> tuple[Floats, Placement]:
    """The network's points in millimetres in the head frame, and where that frame is in the camera's."""
    pupils, across, down, ears = _MEASURES @ face
    scale, x = pupil_distance_mm / math.hypot(*pupils), unit(across)
    z = unit(cross(x, down))
    rotation = np.array([x, cross(z, x), z]).T @ _LEAN
    origin_mm = scale * ears + _EAR_SETBACK_MM * rotation[:, 2]
    return (scale * face - origin_mm) @ rotation, Placement(rotation, origin_mm)


def _skull(outline_mm: Floats) -> Floats:
    """A plain continuation behind the outline, so that patches near it, and side views, have a surface to lie on."""
    radii_mm = np.linalg.norm(outline_mm, axis=1, keepdims=True)
    outward = unit(outline_mm[:, :2])
    from_nose_rad = np.arccos(-outline_mm[:, 2:] / radii_mm)
    # The crown rises above the forehead; under the chin the surface draws in.
    growth = np.where(outward[:, 1:] < 0, -0.3, -0.4) * outward[:, 1:]
    return np.vstack(
        [
            radii_mm * (1 + growth * ring) * np.hstack([outward * np.sin(angle), -np.cos(angle)])
            for ring in _SKULL_RINGS_RAD
            for angle in [from_nose_rad + ring]
        ]
    )


def triangulate(vertices_mm: Floats) -> Integers:
    """Delaunay triangles of the head unrolled around the nose, wound to face outward."""
    flat = unit(vertices_mm[:, :2]) * np.arccos(-unit(vertices_mm)[:, 2:])
    flat = (1000 * flat + 4000).astype(np.float32, order="C")
    subdivision = cv2.Subdiv2D((0, 0, 8000, 8000))
    subdivision.insert(flat.tolist())
    places, corners = flat.view(np.complex64).ravel(), np.reshape(subdivision.getTriangleList(), (-1, 3, 2))
    (ax, ay), (bx, by) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    order = np.argsort(places)
    triangles = order[np.searchsorted(places[order], corners.view(np.complex64)[..., 0])]
    return np.where((ax * by > ay * bx)[:, None], triangles[:, ::-1], triangles)


def face_model(face_mm: Floats) -> FaceModel:
    """The model of a person, from the network's points in the head frame."""
    vertices_mm = np.vstack([face_mm, _skull(face_mm[points.OUTLINE])])
    eyes_mm = (face_mm[points.UPPER_LIDS] + face_mm[points.LOWER_LIDS]) / 2
    lips_and_brows = [*points.MOUTH_CORNERS, *points.OVER_UPPER_LIP, *points.LOWER_JAW, *points.BROWS]
    return FaceModel(
        vertices_mm,
        triangulate(vertices_mm),
        animation_units(vertices_mm),
        trust=np.concatenate([np.ones(len(face_mm)), np.repeat([0.7, 0.4, 0.0], len(points.OUTLINE))]),
        key_points_mm=np.vstack(
            [_pupils(face_mm), face_mm[points.NOSE_TIP], face_mm[points.INNER_LIPS].mean(axis=0), face_mm[points.EARS]]
        ),
        anchors_mm=np.vstack([eyes_mm, face_mm[lips_and_brows]]),
        inner_lips_mm=face_mm[np.array([points.INNER_UPPER_LIP, points.INNER_LOWER_LIP])],
    )
