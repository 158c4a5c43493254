"""Recover a face's 468 points in 3D with MediaPipe's landmark network."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Floats, Image
from ..camera import Camera
from ..geometry import look_along, unit
from . import points
from .detector import Detection
from .network import Network

SIDE_PX = 192
_CROP_PER_FACE = 1.5
_MIDDLE_PX = (SIDE_PX - 1) / 2


class FacePoints(NamedTuple):
    presence: float  # 0 to 1: whether this is a face at all
    points: Floats  # (468, 3) in the camera's frame, at unit distance: one picture cannot tell size


def _crop(picture: Image, camera: Camera, camera_from_crop: Floats, focal_px: float) -> Image:
    """What a camera turned to the face would see: off to the side of a wide lens, a plain crop is stretched."""
    shrink = camera.focal_px / focal_px
    oversample = min(max(round(shrink), 1), 4)
    side = SIDE_PX * oversample
    middle = (side - 1) / 2
    crop_matrix = np.array([[focal_px * oversample, 0, middle], [0, focal_px * oversample, middle], [0, 0, 1]])
    xs, ys = cv2.initUndistortRectifyMap(
        camera.matrix, np.array(camera.distortion), camera_from_crop.T, crop_matrix, (side, side), cv2.CV_32FC1
    )
    crop = cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    crop = cv2.resize(crop, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
    face_luma = float(crop[SIDE_PX // 3 : -SIDE_PX // 3, SIDE_PX // 3 : -SIDE_PX // 3].mean())
    return cv2.convertScaleAbs(crop, alpha=min(max(70 / (face_luma + 1), 1), 4))


class Landmarker:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model, SIDE_PX, low=0)

    def locate(self, picture: Image, camera: Camera, detection: Detection, recrops: int = 2) -> FacePoints:
        """Run on a crop around the detection, then on `recrops` crops around the last result, and average those."""
        centre, right_eye, left_eye = camera.rays(np.vstack([detection.centre_px, detection.key_points_px[:2]]))
        across, size = left_eye - right_eye, detection.size_px / camera.focal_px / float(np.linalg.norm(centre))
        results = []
        for _ in range(recrops + 1):
            camera_from_crop = look_along(centre, np.cross(centre, across))
            focal_px = SIDE_PX / (_CROP_PER_FACE * size)
            raw, logit = self._network(_crop(picture, camera, camera_from_crop, focal_px))
            # The network puts pixel centres at halves, and gives depth in pixels.
            flat = (raw.reshape(-1, 3) - (_MIDDLE_PX + 0.5, _MIDDLE_PX + 0.5, 0)) / focal_px
            rays = np.column_stack([flat[:, :2], np.ones(len(flat))]) @ camera_from_crop.T
            results.append(FacePoints(0.5 + 0.5 * math.tanh(logit.item() / 2), rays * (1 + flat[:, 2:])))
            if results[-1].presence < 0.1:
                return results[-1]
            low, high = flat[:, :2].min(axis=0), flat[:, :2].max(axis=0)
            centre, size = camera_from_crop @ np.append((low + high) / 2, 1), float((high - low).max())
            across = unit(rays[points.LEFT_EYE_CORNERS[0]] - rays[points.RIGHT_EYE_CORNERS[0]])
        steady = results[1:] or results
        return FacePoints(min(each.presence for each in steady), np.mean([each.points for each in steady], axis=0))
