"""Our poses as REP-155's faces: its ids, origin and axes."""

import hashlib
import re
from typing import NamedTuple

import numpy as np

from ..attention.rays import BETWEEN_EYES_M
from ..core.arrays import Image
from ..core.geometry import Quaternion, Vector, compose, inverse, look_along, quaternion_of, rotate
from ..core.pose import Pose

Box = tuple[float, float, float, float]
_HEAD_FROM_FACE = 0.5, 0.5, -0.5, 0.5  # x out of the face, y to its left, z to the scalp
_FACE_DOWN = np.array([0, 0, -1.0])
OUR_FRAME = re.compile(r"(face|gaze)_f[0-9a-f]{6}_\d+")
BODY_FROM_OPTICAL = -0.5, 0.5, -0.5, 0.5  # REP-103's two sets of axes


class Face(NamedTuple):
    id: str
    confidence: float
    position_m: Vector  # of the point between the eyes, which the REP accepts for the sellion
    parent_from_face: Quaternion
    face_from_gaze: Quaternion
    box_px: Box | None


class View(NamedTuple):
    """What one picture showed."""

    stamp_ns: int
    parent: str  # a TF frame with optical axes
    faces: list[Face]
    has_primary: bool = False  # then it is the first
    picture_px: tuple[float, float] | None = None
    picture: Image | None = None


def face_id(run: str, track: int) -> str:
    """Each run counts its tracks from 1. A part of a topic's name may not begin with a digit."""
    return f"f{hashlib.sha256(run.encode()).hexdigest()[:6]}_{track}"


def faces_of(pose: Pose, run: str) -> list[Face]:
    faces = []
    for head in pose.faces:
        assert head.quaternion is not None and head.position_m is not None
        (x, y, z), (dx, dy, dz) = head.position_m, rotate(head.quaternion, BETWEEN_EYES_M)
        parent_from_face = compose(head.quaternion, _HEAD_FROM_FACE)
        face_from_gaze = BODY_FROM_OPTICAL  # along the nose, as the REP asks when the eyes are not read
        if head.gaze is not None:
            gaze = np.array(rotate(inverse(parent_from_face), head.gaze))
            face_from_gaze = tuple(quaternion_of(look_along(gaze, _FACE_DOWN)).tolist())
        name, eyes_m = face_id(run, head.track), (x + dx, y + dy, z + dz)
        faces.append(Face(name, head.confidence, eyes_m, parent_from_face, face_from_gaze, head.box_px))
    return faces


def region(box_px: Box, picture_px: tuple[float, float]) -> Box:
    """Left, top, right and bottom as shares of the picture, cut off at its edges."""
    (left, top, width, height), (across, down) = box_px, picture_px
    edges = left / across, top / down, (left + width) / across, (top + height) / down
    x0, y0, x1, y1 = (min(max(edge, 0.0), 1.0) for edge in edges)
    return x0, y0, x1, y1
