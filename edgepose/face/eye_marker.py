"""Mark the lids and the irises, as labels for the kernels' `Eye`."""

import numpy as np

from ..core.arrays import Floats, Image
from ..core.sizes import EYE_COLUMNS
from ..kernels.builds import Eye
from . import points
from .network import Network

SIDE_PX = 64
_OFFSET_MM, _STEP_MM = (-3.5, -2.0), (1.2, 0.9)  # the framing that the network expects, with the brow
_COLUMNS_MM = np.arange(EYE_COLUMNS) - (EYE_COLUMNS - 1) / 2
_LOWER, _UPPER = np.arange(9), np.array([0, *range(9, 16), 8])
_MESH_SHUT_MM, _MESH_OPEN_MM = 3.5, 8.0  # the landmark network never quite shuts an eye


def _labels(outline_mm: Floats, iris_mm: Floats, gap_mm: float) -> Floats:
    labels = np.empty(3 + 2 * EYE_COLUMNS, np.float32)
    labels[0], labels[1:3] = gap_mm, iris_mm
    xs, ys = outline_mm.T
    for lid, row in zip((_UPPER, _LOWER), labels[3:].reshape(2, -1), strict=True):
        row[:] = np.interp(_COLUMNS_MM, xs[lid], ys[lid])
    return labels


def labels_from_mesh(face_mm: Floats) -> list[Floats]:
    """The right and the left eye, from the landmark network's points. It knows no iris."""
    labels = []
    for outline, mirror in zip(points.EYE_OUTLINES, (1, -1), strict=True):
        outline_mm = face_mm[outline, :2] * (mirror, 1)
        outline_mm -= (outline_mm[0] + outline_mm[8]) / 2
        gap_mm = np.interp(
            outline_mm[4, 1] - outline_mm[12, 1], (_MESH_SHUT_MM, _MESH_OPEN_MM, 20), (0, _MESH_OPEN_MM, 20)
        )
        labels.append(_labels(outline_mm, (outline_mm[4] + outline_mm[12]) / 2, float(gap_mm)))
    return labels


class EyeMarker:
    def __init__(self, model: bytes) -> None:
        self._network = Network(model, low=0)

    def labels(self, frame: Image, eyes: tuple[Eye, Eye]) -> list[Floats]:
        """For the eyes' last looks."""
        planes = np.zeros((2, 3, SIDE_PX, SIDE_PX), np.float32)
        for eye, channels in zip(eyes, planes, strict=True):
            eye.crop(frame, _OFFSET_MM, _STEP_MM, channels[0])
            channels[1:] = channels[0]
        contours, irises = (each.reshape(2, -1, 2) for each in self._network.run(planes))
        marks_mm = (np.concatenate([contours[:, :16], irises[:, :1]], axis=1) - SIDE_PX / 2) * _STEP_MM + _OFFSET_MM
        return [_labels(each[:16], each[16], each[4, 1] - each[12, 1]) for each in marks_mm]
