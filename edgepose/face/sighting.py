"""A face as the landmark network sees it in one picture."""

import math
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from . import points
from .detector import Detection
from .landmarker import Aim, Landmarker, Marks
from .model import in_head_frame
from .synthesis import PIVOT_MM, Shot


class Face(NamedTuple):
    shot: Shot
    face_mm: Floats  # the network's points, in the head frame
    marks: Marks

    @classmethod
    def marked(cls, image: Image, camera: Camera, marks: Marks) -> "Face":
        face_mm, placement = in_head_frame(marks.points)
        return cls(Shot(image, camera, placement), face_mm, marks)

    @property
    def detection(self) -> Detection:
        """The detector's box is loose for a face that a tile cuts through; the points are not."""
        pixels = self.shot.camera.project(self.shot.placement.apply(self.face_mm))
        centre_px, size_px = (pixels.min(axis=0) + pixels.max(axis=0)) / 2, float(np.ptp(pixels, axis=0).max())
        return Detection(1.0, centre_px, size_px, pixels[points.KEY_POINTS])

    @property
    def width_px(self) -> float:
        """From ear to ear, were it facing the camera."""
        width_mm = math.dist(*self.face_mm[points.EARS].tolist())
        return width_mm * self.shot.camera.focal_px / float(self.shot.placement.position_mm[2])

    @property
    def distance_mm(self) -> float:
        return math.hypot(*self.shot.placement.apply(PIVOT_MM))

    @property
    def turn_deg(self) -> float:
        return math.hypot(*self.shot.placement.view_deg)

    @property
    def in_picture(self) -> float:
        """The share of its outline that the picture holds."""
        camera = self.shot.camera
        pixels = camera.project(self.shot.placement.apply(self.face_mm[points.OUTLINE]))
        return sum(0 <= x < camera.width and 0 <= y < camera.height for x, y in pixels.tolist()) / len(pixels)

    def gap_mm(self, upper: list[int], lower: list[int]) -> float:
        return sum(self.face_mm.item(b, 1) - self.face_mm.item(a, 1) for a, b in zip(upper, lower, strict=True)) / len(
            lower
        )


def sight(
    landmarker: Landmarker, image: Image, camera: Camera, detection: Detection, pupil_distance_mm: float
) -> Face | None:
    """With care, for a bundle. None if it is not a face: the detector also fires on the backs of heads."""
    passes = [landmarker.mark(image, camera, Aim.at_detection(camera, detection))]
    while len(passes) < 3 and passes[-1].score > -2:
        passes.append(landmarker.balanced(landmarker.mark(image, camera, passes[-1].aim)))
    if min(marks.score for marks in passes[-2:]) < 0:
        return None
    face_mm, placement = in_head_frame((passes[1].points + passes[2].points) / 2, pupil_distance_mm)
    return Face(Shot(image, camera, placement), face_mm, passes[-1])
