"""Recover a face's 468 points in 3D with MediaPipe's landmark network."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.geometry import look_along, unit
from . import points
from .crop import aimed_crop
from .detector import Detection
from .network import Network

SIDE_PX = 192
_CROP_PER_FACE = 1.5


class FacePoints(NamedTuple):
    presence: float  # 0 to 1: whether this is a face at all
    points: Floats  # (468, 3) in the camera's frame, at unit distance: one picture cannot tell size


def _crop(picture: Image, camera: Camera, camera_from_crop: Floats, focal_px: float) -> Image:
    crop = aimed_crop(picture, camera, camera_from_crop, focal_px, SIDE_PX)
    face_luma = float(crop[SIDE_PX // 3 : -SIDE_PX // 3, SIDE_PX // 3 : -SIDE_PX // 3].mean())
    return cv2.convertScaleAbs(crop, alpha=min(max(70 / (face_luma + 1), 1), 4))


def _with_mirrored(flat: Floats, mirrored: Floats) -> Floats:
    """Average the depths with those found in the mirror image, which cancels the network's lean to one side."""
    mirrored = mirrored * (-1, 1, 1)
    nearest = np.argmin(
        (mirrored[:, :2] ** 2).sum(axis=1)
        - 2 * flat[:, :2] @ mirrored[:, :2].T
        + 0.1 * (mirrored[:, 2] - flat[:, 2:]) ** 2,
        axis=1,
    )
    return np.column_stack([flat[:, :2], (flat[:, 2] + mirrored[nearest, 2]) / 2])


class Landmarker:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model, SIDE_PX, low=0)

    def _points(self, crop: Image) -> tuple[Floats, float]:
        """Pixels from the crop's middle, with depth in the same unit, and the presence."""
        raw, logit = self._network(crop)
        return raw.reshape(-1, 3) - (SIDE_PX / 2, SIDE_PX / 2, 0), 0.5 + 0.5 * math.tanh(logit.item() / 2)

    def locate(self, picture: Image, camera: Camera, detection: Detection, recrops: int) -> FacePoints:
        """Run on a crop around the detection, then on `recrops` crops around the last result, and average those."""
        centre, right_eye, left_eye = camera.rays(np.vstack([detection.centre_px, detection.key_points_px[:2]]))
        across, size = left_eye - right_eye, detection.size_px / camera.focal_px / float(np.linalg.norm(centre))
        return self.refine(picture, camera, centre, across, size, recrops)

    def refine(
        self, picture: Image, camera: Camera, centre: Floats, across: Floats, size: float, recrops: int
    ) -> FacePoints:
        """From the direction of the face's `centre`, the direction `across` its eyes, and its angular `size`."""
        results: list[FacePoints] = []
        for _ in range(recrops + 1):
            camera_from_crop = look_along(centre, np.cross(centre, across))
            focal_px = SIDE_PX / (_CROP_PER_FACE * size)
            crop = _crop(picture, camera, camera_from_crop, focal_px)
            flat, presence = self._points(crop)
            if results:
                flat = _with_mirrored(flat, self._points(crop[:, ::-1])[0])
            flat /= focal_px
            rays = np.column_stack([flat[:, :2], np.ones(len(flat))]) @ camera_from_crop.T
            results.append(FacePoints(presence, rays * (1 + flat[:, 2:])))
            if results[-1].presence < 0.1:
                return results[-1]
            low, high = flat[:, :2].min(axis=0), flat[:, :2].max(axis=0)
            centre, size = camera_from_crop @ np.append((low + high) / 2, 1), float((high - low).max())
            across = unit(rays[points.LEFT_EYE_CORNERS[0]] - rays[points.RIGHT_EYE_CORNERS[0]])
        steady = results[1:] or results
        return FacePoints(min(each.presence for each in steady), np.mean([each.points for each in steady], axis=0))
