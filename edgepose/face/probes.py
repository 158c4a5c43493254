"""The grid of points on the lips and chin that tells how far the jaw is open."""

import cv2
import numpy as np

from ..core.arrays import Floats
from ..core.geometry import unit
from ..core.sizes import JAW, PROBE_COLUMNS, PROBE_ROWS
from .model import FaceModel
from .synthesis import MM_PER_PX, View, draw, project_view

_ROWS_ABOVE = 5
_COLUMN_MM, _ROW_MM = 4.5, 3.0
_CLEAR_MM = 2.0


def jaw_probes(model: FaceModel, frontal: View) -> Floats:
    """For each point: its place, its motion as the jaw opens, and its luma, which has zero mean in each column."""
    rows, columns = PROBE_ROWS, PROBE_COLUMNS
    upper, lower = (project_view(lip_mm, np.eye(3)) for lip_mm in model.inner_lips_mm)
    us = upper[:, 0].mean() + (np.arange(columns) - (columns - 1) / 2) * _COLUMN_MM / MM_PER_PX
    above_px = (_CLEAR_MM + _ROW_MM * np.arange(_ROWS_ABOVE)[::-1, None]) / MM_PER_PX
    below_px = (_CLEAR_MM + _ROW_MM * np.arange(rows - _ROWS_ABOVE)[:, None]) / MM_PER_PX
    vs = np.vstack([np.interp(us, *upper.T[:2]) - above_px, np.interp(us, *lower.T[:2]) + below_px])
    grid = np.broadcast_to(us, vs.shape).astype(np.float32), vs.astype(np.float32)
    planes = draw(model, np.hstack([model.vertices_mm, model.units_mm[JAW]]), np.eye(3))[0]
    *geometry, luma = (cv2.remap(plane, *grid, cv2.INTER_LINEAR) for plane in (*planes, frontal.luma))
    probes = np.reshape([*geometry, unit((luma - luma.mean(axis=0)).ravel()).reshape(rows, columns)], (7, -1))
    probes[3:6, : _ROWS_ABOVE * columns] = 0
    return probes
