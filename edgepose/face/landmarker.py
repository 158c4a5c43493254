"""Recover a face's 468 points in 3D with MediaPipe's landmark network."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.geometry import OUTLINE_MM, Placement, cross, look_along, product_on_this_thread
from . import points
from .crop import aimed_crop, mean_luma
from .detector import Detection
from .network import Network

SIDE_PX = 192
_CROP_PER_FACE = 1.5
_OUTLINE_MM = np.array(OUTLINE_MM)


class Aim(NamedTuple):
    """How to frame a face. Directions are in the camera's frame."""

    centre: Floats
    across: Floats  # from the person's right eye to their left
    size_rad: float

    @classmethod
    def at_detection(cls, camera: Camera, detection: Detection) -> "Aim":
        centre, right_eye, left_eye = camera.rays(np.vstack([detection.centre_px, detection.key_points_px[:2]]))
        return cls(centre, left_eye - right_eye, detection.size_px / camera.focal_px / float(np.linalg.norm(centre)))

    @classmethod
    def at_head(cls, placement: Placement) -> "Aim":
        outline_mm = placement.apply(_OUTLINE_MM)
        return cls.around(outline_mm, look_along(outline_mm.sum(axis=0), placement.rotation[:, 1]))

    @classmethod
    def around(cls, face: Floats, camera_from_view: Floats) -> "Aim":
        seen = (face @ camera_from_view).T
        flat = seen[:2] / seen[2]
        low, high = flat.min(axis=1), flat.max(axis=1)
        return cls(camera_from_view @ (*(low + high) / 2, 1), camera_from_view[:, 0], float((high - low).max()))

    @property
    def possible(self) -> bool:
        """Far outside its picture, a lens's distortion gives any direction at all."""
        centre, across = self.centre.tolist(), self.across.tolist()
        return (
            0.2 * math.hypot(*centre) < centre[2] and 1e-9 < math.hypot(*across[:2]) < 1e6 and 1e-4 < self.size_rad < 3
        )

    def turned(self, quarters: int) -> "Aim":
        across = cross(self.centre, self.across) if quarters % 2 else self.across
        return self._replace(across=-across if quarters > 1 else across)


class Marks(NamedTuple):
    """What the network makes of one crop."""

    score: float  # its log-odds of a face: about 25 for a clear one, 10 if half hidden, and 2 if upside down
    crop: Image
    points_px: Floats  # (468, 3) from the crop's middle, with depth in the same unit
    camera_from_crop: Floats
    focal_px: float
    luma: float  # of the face, before the crop was brightened

    @property
    def points(self) -> Floats:
        """In the camera's frame, at unit distance: one picture cannot tell size."""
        rays = self.points_px / self.focal_px
        depths = 1 + rays[:, 2:]
        rays[:, 2] = 1
        return rays @ self.camera_from_crop.T * depths

    @property
    def aim(self) -> Aim:
        """The framing that these points call for."""
        face = self.points
        across = face[points.LEFT_EYE_CORNERS[0]] - face[points.RIGHT_EYE_CORNERS[0]]
        return Aim.around(face, self.camera_from_crop)._replace(across=across)


_NO_FACE = Marks(-math.inf, np.zeros((SIDE_PX, SIDE_PX), np.uint8), np.zeros((points.COUNT, 3)), np.eye(3), 1, 0)


class Landmarker:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model, low=0)

    def _run(self, crop: Image) -> tuple[float, Floats]:
        raw, score = self._network(crop)
        return score.item(), raw.reshape(-1, 3) - (SIDE_PX / 2, SIDE_PX / 2, 0)

    def mark(self, picture: Image, camera: Camera, aim: Aim) -> Marks:
        if not aim.possible:
            return _NO_FACE
        camera_from_crop = look_along(aim.centre, cross(aim.centre, aim.across))
        focal_px = SIDE_PX / (_CROP_PER_FACE * aim.size_rad)
        crop = aimed_crop(picture, camera, camera_from_crop, focal_px, SIDE_PX)
        face_luma = mean_luma(crop[SIDE_PX // 3 : -SIDE_PX // 3, SIDE_PX // 3 : -SIDE_PX // 3])
        if face_luma < 70:
            crop = cv2.convertScaleAbs(crop, alpha=min(70 / (face_luma + 1), 4))
        score, points_px = self._run(crop)
        return Marks(score, crop, points_px, camera_from_crop, focal_px, face_luma)

    def balanced(self, marks: Marks) -> Marks:
        """Average the depths with those found in the mirror image, which cancels the network's lean to one side."""
        own, mirrored = marks.points_px, self._run(cv2.flip(marks.crop, 1))[1] * (-1, 1, 1)
        ours, theirs = own * (1, 1, 0.1**0.5), mirrored * (1, 1, 0.1**0.5)
        # The nearest point has the largest a·b - |b|²/2, which is one product with a fourth column.
        ours, theirs = np.c_[ours, np.ones(len(own))], np.c_[theirs, (theirs**2).sum(axis=1) / -2]
        nearest = product_on_this_thread(ours.astype(np.float32), theirs.astype(np.float32)).argmax(axis=1)
        return marks._replace(points_px=np.column_stack([own[:, :2], (own[:, 2] + mirrored[nearest, 2]) / 2]))
