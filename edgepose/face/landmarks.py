"""Choose the places on a face that are worth tracking."""

from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.geometry import unit
from ..core.sizes import JAW, LANDMARKS, PATCH, UNITS
from ..kernels.imaging import sample_patches
from .model import FaceModel
from .synthesis import MM_PER_PX, View, draw, project_view

SPACING_MM = 10.0  # patches overlap, but no two should tell the same


class Landmarks(NamedTuple):
    points_mm: Floats
    normals: Floats
    units_mm: Floats  # (units, landmarks, 3)


def _patch_units(units_mm: Floats, gradients: Floats, centres_px: Floats) -> Floats:
    """How far each patch appears to move: its pixels' motions, weighted by how much texture each has."""
    energy = (gradients**2).sum(axis=0)
    weights = sample_patches(energy, centres_px) + 1e-12
    moved = [[(sample_patches(plane, centres_px) * weights).sum(axis=1) for plane in axes] for axes in units_mm]
    return np.transpose(moved, (0, 2, 1)) / weights.sum(axis=1)[:, None]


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
    near = np.exp(-((np.subtract.outer(*[np.arange(len(score))] * 2) * MM_PER_PX / SPACING_MM) ** 2)).astype(np.float32)
    chosen: list[tuple[int, ...]] = []
    for number in range(LANDMARKS):
        row, column = anchors_px[number] if number < len(anchors_px) else np.unravel_index(score.argmax(), score.shape)
        chosen.append((row, column))
        score *= 1 - near[row, :, None] * near[column]
    rows, columns = np.transpose(chosen)
    smooth_normals = np.stack([cv2.blur(plane, (5, 5)) for plane in normals])
    return Landmarks(
        surface_mm[:, rows, columns].T,
        unit(smooth_normals[:, rows, columns].T),
        _patch_units(units_mm, gradients, np.column_stack([columns, rows])),
    )
