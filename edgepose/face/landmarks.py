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
_FELT_PX = round(4.5 * SPACING_MM / MM_PER_PX)  # beyond which that is 1
_WINDOW = cv2.getGaussianKernel(PATCH + 1, 2.0)


class Landmarks(NamedTuple):
    points_mm: Floats
    normals: Floats
    units_mm: Floats  # (units, landmarks, 3)


def _around(picture: Floats, rows: Integers, columns: Integers, reach_px: int) -> Floats:
    """(places, pixels, channels): the square of `picture` around each place."""
    rows, columns = np.clip(np.add.outer([rows, columns], np.arange(-reach_px, reach_px + 1)), 0, VIEW_SIDE - 1)
    pixels = (rows[:, :, None] * VIEW_SIDE + columns[:, None]).reshape(len(rows), -1)
    return picture.reshape(VIEW_SIDE**2, -1).take(pixels, axis=0)


def _corner_strength(across: Floats, down: Floats) -> Floats:
    """From a picture's gradients. An edge counts for a little."""
    xx, xy, yy = (cv2.sepFilter2D(each, -1, _WINDOW, _WINDOW) for each in (across**2, across * down, down**2))
    mean, spread = (xx + yy) / 2, cv2.magnitude((xx - yy) / 2, xy)
    return np.sqrt(np.maximum(mean - spread, 0) + 0.15 * (mean + spread))


def choose_landmarks(model: FaceModel, frontal: View) -> Landmarks:
    """The anchors, then the strongest corners that keep their distance, with fewer where expression moves the skin."""
    units = model.units_mm.transpose(0, 2, 1).reshape(-1, len(model.vertices_mm)).T
    planes, depth_mm = draw(model, np.hstack([model.vertices_mm, model.normals, units]), np.eye(3))
    down, across = np.array(np.gradient(frontal.contrast()))
    score = _corner_strength(across, down) * cv2.blur(frontal.quality, (PATCH - 1,) * 2)
    score *= np.isfinite(depth_mm) / (1 + np.abs(planes[6 + 3 * JAW + 1]) / 20)

    anchors_px = np.clip(np.rint(project_view(model.anchors_mm, np.eye(3))[:, 1::-1]), 0, len(score) - 1).astype(int)
    chosen = anchors_px.tolist()
    for number in range(LANDMARKS):
        if number == len(chosen):
            chosen.append(divmod(int(score.argmax()), VIEW_SIDE))
        row, column = chosen[number]
        top, bottom = max(row - _FELT_PX, 0), min(row + _FELT_PX, VIEW_SIDE)
        score[top:bottom] *= _SPACED[VIEW_SIDE - row :, VIEW_SIDE - column :][top:bottom, :VIEW_SIDE]
    rows, columns = np.transpose(chosen)

    # A patch appears to move as its pixels do, weighted by how much texture each has.
    drawn, weights = planes.transpose(1, 2, 0), _around(across**2 + down**2, rows, columns, PATCH // 2) + 1e-12
    means = (weights.swapaxes(1, 2) @ _around(drawn, rows, columns, PATCH // 2))[:, 0] / weights.sum(axis=1)
    return Landmarks(
        drawn[rows, columns, :3],
        unit(_around(drawn, rows, columns, 2)[..., 3:6].sum(axis=1)),
        means[:, 6:].reshape(LANDMARKS, UNITS, 3).swapaxes(0, 1),
    )
