"""A tiny picture of a whole face, to find it by when it has jumped beyond the aligner's reach."""

import math
from functools import cached_property

import cv2

from ...core.arrays import Image
from ...core.geometry import Placement, look_along, rotation_about
from ...face.crop import aimed_crop
from ...face.sighting import Face
from ...face.synthesis import PIVOT_MM

_MM_PER_PX, _SIDE_PX, _REACH_PX = 10.0, 16, 16
_LIKE = 0.55  # a correlation


class Glimpse:
    def __init__(self, face: Face) -> None:
        self._marks, self._camera, self._placement = face.marks, face.shot.camera, face.shot.placement

    @cached_property
    def _face(self) -> Image:
        """Most glimpses are replaced before they are needed."""
        marks, pivot_mm = self._marks, self._placement.apply(PIVOT_MM) @ self._marks.camera_from_crop
        centre_px = pivot_mm[:2] / pivot_mm[2] * marks.focal_px + (len(marks.crop) - 1) / 2
        side_px = max(round(_SIDE_PX * _MM_PER_PX * marks.focal_px / math.hypot(*pivot_mm)), 1)
        cut = cv2.getRectSubPix(_luma(marks.crop), (side_px, side_px), centre_px.tolist())
        return cv2.resize(cv2.resize(cut, (4 * _SIDE_PX,) * 2), (_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA)

    def find(self, frame: Image, near: Placement, reach_px: int = _REACH_PX) -> Placement | None:
        """The head, moved across the line of sight to where the glimpse matches best, if it does."""
        centre_mm = near.apply(PIVOT_MM)
        camera_from_view, focal_px = look_along(centre_mm, near.rotation[:, 1]), math.hypot(*centre_mm) / _MM_PER_PX
        region = aimed_crop(frame, self._camera, camera_from_view, focal_px, _SIDE_PX + 2 * reach_px, most_samples=2)
        _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(_luma(region), self._face, cv2.TM_CCOEFF_NORMED))
        if likeness < _LIKE:
            return None
        turn = rotation_about(camera_from_view @ (reach_px - y, x - reach_px, 0) / focal_px)
        return Placement(turn @ near.rotation, turn @ near.position_mm)


def _luma(picture: Image) -> Image:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
