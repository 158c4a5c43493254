"""A face as the landmark network sees it in one picture."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from . import points
from .detector import Detection
from .landmarker import Landmarker
from .model import DEFAULT_PUPIL_DISTANCE_MM, in_head_frame
from .synthesis import Shot


class Face(NamedTuple):
    shot: Shot
    face_mm: Floats  # the network's points, in the head frame
    detection: Detection

    @property
    def width_px(self) -> float:
        """From ear to ear, were it facing the camera."""
        width_mm = math.dist(*self.face_mm[points.EARS])
        return width_mm * self.shot.camera.focal_px / float(self.shot.placement.position_mm[2])

    @property
    def turn_deg(self) -> float:
        return math.hypot(*self.shot.placement.view_deg)

    @property
    def in_picture(self) -> float:
        """The share of its points that the picture holds."""
        camera = self.shot.camera
        pixels = camera.project(self.shot.placement.apply(self.face_mm))
        return float(((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1).mean())


def sight(
    landmarker: Landmarker,
    image: Image,
    camera: Camera,
    detection: Detection,
    min_presence: float,
    pupil_distance_mm: float = DEFAULT_PUPIL_DISTANCE_MM,
    recrops: int = 2,
) -> Face | None:
    """None if it is not a face: the detector also fires on the backs of heads."""
    presence, found = landmarker.locate(image, camera, detection, recrops)
    if presence < min_presence:
        return None
    face_mm, placement = in_head_frame(found, pupil_distance_mm)
    # The detector's box is loose for a face that a tile cuts through; the points are not.
    pixels = camera.project(found)
    centre_px, size_px = (pixels.min(axis=0) + pixels.max(axis=0)) / 2, float(np.ptp(pixels, axis=0).max())
    return Face(Shot(image, camera, placement), face_mm, detection._replace(centre_px=centre_px, size_px=size_px))
