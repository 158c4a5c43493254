"""Choose the places on a face that are worth tracking."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Integers
from ..core.geometry import unit
from ..core.sizes import JAW, LANDMARKS, PATCH, UNITS, VIEW_SIDE
from .model import FaceModel
from .synthesis import MM_PER_PX, View, draw, project_view

SPACING_MM = 10.0  # patches overlap, but no two should tell the same
_NEAR = np.exp(-((np.arange(-VIEW_SIDE, VIEW_SIDE, dtype=np.float32) * MM_PER_PX / SPACING_MM) ** 2))
_SPACED = 1 - np.outer(_NEAR, _NEAR)


class Landmarks(NamedTuple):
    points_mm: Floats
    normals: Floats
    units_mm: Floats  # (units, landmarks, 3)


def _patch_units(units_mm: Floats, gradients: Floats, centres_px: Integers) -> Floats:
    """How far each patch appears to move: its pixels' motions, weighted by how much texture each has."""
    rows, columns = np.clip(centres_px.T[::-1, :, None] + np.arange(-(PATCH // 2), PATCH // 2 + 1), 0, VIEW_SIDE - 1)
    pixels = (rows[:, :, None] * VIEW_SIDE + columns[:, None]).reshape(len(rows), -1)
    weights = (gradients**2).sum(axis=0).ravel()[pixels] + 1e-12
    moved_mm = np.einsum("ualp,lp->ula", units_mm.reshape(UNITS, 3, -1).take(pixels, axis=2), weights)
    return moved_mm / weights.sum(axis=1)[:, None]


def choose_landmarks(model: FaceModel, frontal: View) -> Landmarks:
    """The anchors, then the strongest corners that keep their distance, with fewer where expression moves the skin."""
    units = model.units_mm.transpose(0, 2, 1).reshape(-1, len(model.vertices_mm)).T
    planes, depth_mm = draw(model, np.hstack([model.vertices_mm, model.normals, units]), np.eye(3))
    surface_mm, normals, units_mm = planes[:3], planes[3:6], planes[6:].reshape(UNITS, 3, *depth_mm.shape)
    gradients = np.array(np.gradient(frontal.contrast()))
    window = cv2.getGaussianKernel(PATCH + 1, 2.0)
    yy, xy, xx = (cv2.sepFilter2D(gradients[i] * gradients[j], -1, window, window) for i, j in ((0, 0), (0, 1), (1, 1)))
    spread = np.hypot((xx - yy) / 2, xy)
    weak, strong = np.maximum((xx + yy) / 2 - spread, 0), (xx + yy) / 2 + spread
    score = np.sqrt(weak + 0.15 * strong) * cv2.blur(frontal.quality, (PATCH - 1,) * 2)
    score *= np.isfinite(depth_mm) / (1 + np.abs(units_mm[JAW, 1]) / 20)

    anchors_px = np.clip(np.rint(project_view(model.anchors_mm, np.eye(3))[:, 1::-1]), 0, len(score) - 1).astype(int)
    chosen: list[tuple[int, ...]] = []
    for number in range(LANDMARKS):
        row, column = anchors_px[number] if number < len(anchors_px) else divmod(score.argmax(), VIEW_SIDE)
        chosen.append((row, column))
        score *= _SPACED[VIEW_SIDE - row : 2 * VIEW_SIDE - row, VIEW_SIDE - column : 2 * VIEW_SIDE - column]
    rows, columns = np.transpose(chosen)
    smooth_normals = np.stack([cv2.blur(plane, (5, 5)) for plane in normals])
    return Landmarks(
        surface_mm[:, rows, columns].T,
        unit(smooth_normals[:, rows, columns].T),
        _patch_units(units_mm, gradients, np.column_stack([columns, rows])),
    )
