"""Signs that a face is not a picture: it moves against its surroundings, or it changes."""

import math
from operator import sub
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Floats, Image
from ...core.camera import Camera
from ...core.tuning import Tuning
from ..evidence import FACE_MM, Reading

_FACE_PX, _SIDE_PX = 40, 200  # in a snapshot
_WELL_MATCHED = 8.0  # mean difference in luma; more is an occluder
_LEAST_CORNERS = 4
_CORNER_PX = 4  # how far around a pixel its strength as a corner is judged
_ACROSS, _DOWN = np.meshgrid(*[(np.arange(_SIDE_PX) - _SIDE_PX / 2) / _FACE_PX] * 2, sparse=True)
_ON_FACE = (np.hypot(_ACROSS, _DOWN) < 0.35).astype(np.uint8)
_AROUND = ((np.hypot(_ACROSS, _DOWN) > 1.1) & ((_DOWN < 0.5) | (abs(_ACROSS) > 2))).astype(np.uint8)  # nor the body


def _middle(vectors: Floats) -> Floats:
    """The median of each column. numpy's own loads its masked arrays, which holds up a frame."""
    ordered = np.sort(vectors, axis=0)
    return (ordered[len(vectors) // 2] + ordered[(len(vectors) - 1) // 2]) / 2


class _Snapshot(NamedTuple):
    picture: Image
    centre_px: Floats
    step_px: float  # of the frame, for a pixel of the picture
    reading: Reading
    expression: tuple[float, ...]


class Life:
    def __init__(self, camera: Camera, tuning: Tuning) -> None:
        self._camera, self._tuning = camera, tuning
        self._before: _Snapshot | None = None
        self._probed_t = -math.inf

    def forget(self) -> None:
        self._before = None

    def _snapshot(self, frame: Image, reading: Reading, expression: tuple[float, ...], step_px: float) -> _Snapshot:
        centre_px, half_px = self._camera.project(np.array([reading.place_mm]))[0], step_px * _SIDE_PX / 2
        skip = max(int(step_px / 1.5), 1)
        left, top = np.maximum(centre_px - half_px, 0).astype(int)
        right, bottom = np.maximum(centre_px + half_px, 1).astype(int)
        cut = (frame[..., 1] if frame.ndim == 3 else frame)[top:bottom:skip, left:right:skip]
        cut_from_picture = np.column_stack([step_px * np.eye(2), centre_px - half_px - (left, top)]) / skip
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.blur(cut if cut.size else frame[:1, :1], (3, 3))
        picture = cv2.warpAffine(cut, cut_from_picture, (_SIDE_PX, _SIDE_PX), None, flags, cv2.BORDER_REPLICATE)
        return _Snapshot(picture, centre_px, step_px, reading, expression)

    def shows(self, frame: Image, t: float, reading: Reading, expression: tuple[float, ...], every_s: float) -> bool:
        before, tuning = self._before, self._tuning
        step_px = FACE_MM * self._camera.focal_px / reading.place_mm[2] / _FACE_PX
        if before is None or 0.9 * reading.fit > before.reading.fit:  # it was covered then
            self._before = self._snapshot(frame, reading, expression, step_px)
            return False
        (x, y, z), (then_x, then_y, then_z) = reading.place_mm, before.reading.place_mm
        moved_mm = math.hypot(x - then_x * z / then_z, y - then_y * z / then_z)
        # Blur and occluders pass for expressions, so only a face at rest that still fits can show one.
        steady = moved_mm < 3 * tuning.alive_mm and reading.fit > max(0.9 * before.reading.fit, tuning.good_fit)
        if steady and max(map(abs, map(sub, expression, before.expression))) > tuning.alive_expression:
            return True
        if moved_mm < tuning.alive_mm or t - self._probed_t < every_s:
            return False
        now, self._probed_t = self._snapshot(frame, reading, expression, before.step_px), t
        moved = self._moved(before, now)
        if moved_mm > 3 * tuning.alive_mm:
            self._before = None
        return moved

    def _moved(self, before: _Snapshot, now: _Snapshot) -> bool:
        """Whether corners on the face have moved in the frame, and otherwise than those around it."""

        def matches(where: Image, count: int) -> tuple[Floats, Floats]:
            left, top, width, height = cv2.boundingRect(where)
            left, top = max(left - _CORNER_PX, 0), max(top - _CORNER_PX, 0)
            box = np.s_[top : top + height + 2 * _CORNER_PX, left : left + width + 2 * _CORNER_PX]
            corners = cv2.goodFeaturesToTrack(before.picture[box], count, 0.03, 4 + count // 6, mask=where[box])
            if corners is None:
                return np.empty((0, 2)), np.empty((0, 2))
            corners += (left, top)
            found, tracked, errors = cv2.calcOpticalFlowPyrLK(
                before.picture, now.picture, corners, None, winSize=(11, 11)
            )
            good = (tracked.ravel() == 1) & (errors.ravel() < _WELL_MATCHED)
            return corners[good, 0], found[good, 0]

        least_px = self._tuning.alive_mm * _FACE_PX / FACE_MM
        face_before, face_now = matches(_ON_FACE, 10)
        if len(face_before) < _LEAST_CORNERS:
            return False
        flow_px = _middle(face_now - face_before)
        travel_px = math.hypot(*flow_px + (now.centre_px - before.centre_px) / before.step_px)
        if travel_px < least_px:
            return False
        around_before, around_now = matches(_AROUND, 30)
        if len(around_before) < _LEAST_CORNERS:  # a picture's own edges would have shown
            return True
        surroundings = cv2.estimateAffine2D(around_before, around_now, ransacReprojThreshold=1)[0]
        if surroundings is None:
            return False
        against_px = _middle(face_now - face_before @ surroundings[:, :2].T - surroundings[:, 2])
        return math.hypot(*against_px) > max(least_px, 0.15 * travel_px)  # a turning camera's flow is not quite affine
