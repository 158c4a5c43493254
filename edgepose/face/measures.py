"""Distances on a face that its expressions change, and what they are when this face is relaxed."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from . import points
from .animation import BROW_MM, CORNER_MM, STRETCH_MM, UPPER_LIP_MM

_X, _Y = 0, 1
_EYES = [*points.RIGHT_EYE_CORNERS, *points.LEFT_EYE_CORNERS]
_RIGHT_CORNER, _LEFT_CORNER = ([index] for index in points.MOUTH_CORNERS)
# The mouth's are first. Each runs along an axis from some points to others.
# Then, for relaxed adults, its mean and standard deviation.
_MEASURES = {
    "gap": (_Y, points.INNER_LIPS[:1], points.INNER_LIPS[1:], 2.5, 2.0),
    "lower_lip": (_Y, [2, 6], [14, 17], 48.0, 2.8),
    "width": (_X, _RIGHT_CORNER, _LEFT_CORNER, 50.0, 2.2),
    "corners": (_Y, points.MOUTH_CORNERS, _EYES, -67.5, 4.0),
    "upper_lip": (_Y, [0, 13], [2], -16.8, 1.8),
    "brows": (_Y, points.BROWS[:2], _EYES, 22.5, 2.5),
}
MOUTH_MEASURES = len(_MEASURES) - 1
_WEIGHTS = np.zeros((len(_MEASURES), points.COUNT, 3))
for _weights, (_axis, _starts, _ends, _, _) in zip(_WEIGHTS, _MEASURES.values(), strict=True):
    _weights[_starts, _axis], _weights[_ends, _axis] = -1 / len(_starts), 1 / len(_ends)
_USUAL_MM, _SPREAD_MM = np.array([each[3:] for each in _MEASURES.values()]).T
# The jaw has a scan of its own, which a poor fit does not spoil.
TRACKED_FROM_FIT: tuple[float, ...] = 0.55, 0.55, 0.78, 0.78, 0.78, 0.78
_JAW_MM = 18.0  # of the lower lip
_PRIOR_WEIGHT, _SETTLED_WEIGHT = 0.02, 4.0


def measure(face_mm: Floats) -> Floats:
    return _WEIGHTS.reshape(len(_WEIGHTS), -1) @ face_mm.ravel()


def tracked(expression: Sequence[float]) -> tuple[float, ...]:
    """How far the codebook's animation units have moved each measure since the enrolment."""
    jaw, stretch, corner, upper_lip, brows, _ = expression
    upper_lip_mm = UPPER_LIP_MM * upper_lip
    corners_mm = CORNER_MM * corner - _JAW_MM / 2 * jaw
    return (
        _JAW_MM * jaw + upper_lip_mm,
        _JAW_MM * jaw,
        2 * STRETCH_MM * stretch,
        corners_mm,
        upper_lip_mm,
        BROW_MM * brows,
    )


class Relaxed:
    """One part's measures at rest: the mean of its looks, each weighted by how like most people's rest it is.

    A broad expression has no weight however long it is held, and the mean stops moving once it has enough.
    """

    def __init__(self, measures: slice) -> None:
        self._usual_mm, self._spread_mm = _USUAL_MM[measures], _SPREAD_MM[measures]
        self.measures_mm: list[float] = self._usual_mm.tolist()
        self._weight = _PRIOR_WEIGHT

    def observe(self, measures_mm: Floats) -> None:
        if self._weight < _SETTLED_WEIGHT:
            weight = float(np.exp(-0.5 * (((measures_mm - self._usual_mm) / self._spread_mm) ** 2).sum()))
            self._weight += weight
            self.measures_mm = (self.measures_mm + weight / self._weight * (measures_mm - self.measures_mm)).tolist()
