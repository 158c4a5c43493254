"""How a face looks, with its pose taken out: enough to tell for some seconds whether it is still the same one."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from .crop import mean_luma
from .landmarker import SIDE_PX
from .sighting import Face

# The network's points in the middle of each region: brows, eyes, cheeks, nose, mouth and chin.
_REGIONS = [105, 9, 334, 145, 6, 374, 50, 4, 280, 57, 164, 287, 200, 103, 332]
_STEPS_MM = 4.7 * (np.mgrid[:8, :8].reshape(2, -1).T - 3.5)
_SHRINK = 4
_MEAN, _LESS_MEAN = np.full((1, 3), 1 / 3, np.float32), np.eye(3, dtype=np.float32) - np.float32(1 / 3)
_DIM_LUMA = 45  # under this, colour is mostly the camera's noise
_GREY_CHROMA = 0.02  # under this a picture has no colour to speak of


class Appearance(NamedTuple):
    shading: Floats  # (regions, pixels), each of about unit length
    chroma: Floats | None  # (quarters of regions, 3)
    view_deg: tuple[float, float]

    @classmethod
    def of(cls, face: Face) -> "Appearance":
        marks, placement = face.marks, face.shot.placement
        side = SIDE_PX // _SHRINK
        small = cv2.resize(cv2.resize(marks.crop, (2 * side, 2 * side)), (side, side)).astype(
            np.float32
        )  # means of four
        floor = 1 + 0.1 * mean_luma(small[side // 3 : -side // 3, side // 3 : -side // 3])  # exposure then cancels
        shades = np.log(cv2.GaussianBlur(small, (3, 3), 0.6) + floor)
        axes = marks.camera_from_crop[:, :2].T @ placement.rotation[:, :2] * marks.focal_px / face.distance_mm
        places = (marks.points_px[_REGIONS, None, :2] + _STEPS_MM @ axes.T + SIDE_PX / 2) / _SHRINK - 0.5
        xs, ys = np.ascontiguousarray(places.transpose(2, 0, 1), np.float32)
        luma, chroma = shades, None
        if shades.ndim == 3:
            luma = cv2.transform(shades, _MEAN)
        if shades.ndim == 3 and marks.luma > _DIM_LUMA:
            colours = cv2.remap(shades, xs, ys, cv2.INTER_LINEAR).reshape(-1, 8, 3)
            quarters = cv2.resize(colours, None, fx=1 / 4, fy=1 / 4, interpolation=cv2.INTER_AREA).reshape(-1, 3)
            chroma = quarters @ _LESS_MEAN
        shading: Image = cv2.remap(luma - cv2.GaussianBlur(luma, (7, 7), 1.3), xs, ys, cv2.INTER_LINEAR)
        shading -= shading.sum(axis=1, keepdims=True) / len(_STEPS_MM)
        shading /= np.sqrt((shading**2).sum(axis=1, keepdims=True) + 0.003)
        return cls(shading, chroma if chroma is not None and chroma.max() > _GREY_CHROMA else None, placement.view_deg)

    def compared(self, other: "Appearance") -> tuple[float, float | None]:
        """The correlation of the shading, and the difference in colour.

        Each is of the half of the face that agrees best: a hand or a grin spoils a part, and another person the whole.
        """
        best = sorted(np.einsum("ij,ij->i", self.shading, other.shading).tolist())[len(_REGIONS) // 2 :]
        shading = sum(best) / len(best)
        if self.chroma is None or other.chroma is None:
            return shading, None
        differences = sorted(map(math.hypot, *(self.chroma - other.chroma).T.tolist()))
        return shading, sum(differences[: len(differences) // 2]) / (len(differences) // 2)
