"""Refine the landmarks' depths from many views: a bundle adjustment with the poses eliminated.

One picture fixes the ray that each landmark lies on, and leaves only its depth in doubt. Moving along that ray
cannot change how the enrolment picture is explained, so the result stays anchored to it.
"""

import numpy as np

from ..core.arrays import Floats
from ..kernels.builds import DepthEquations

CELL_DEG = 6.0
_SMOOTH_MM, _SMOOTH_OVER_MM, _LOCAL_MM = 4.0, 22.0, 2.0  # the landmark network's errors in depth
_RELIEF = 0.1  # its error in how deep the face is as a whole
_SYMMETRIC = 0.6
_TOLERANCE, _FORGETTING = 0.03, 0.0002  # of fit


def depth_prior(points_mm: Floats, others_mm: Floats) -> Floats:
    """The covariance of the network's depth errors between two sets of points in the head frame."""

    def near(others_mm: Floats, length_mm: float) -> Floats:
        apart_mm2 = (points_mm**2).sum(axis=1)[:, None] + (others_mm**2).sum(axis=1) - 2 * points_mm @ others_mm.T
        return np.exp(-0.5 * np.minimum(apart_mm2 / length_mm**2, 60))  # exp is slow where it underflows

    mirrored = _SYMMETRIC / 2 * near(others_mm * (-1, 1, 1), _SMOOTH_OVER_MM)
    smooth = (1 - _SYMMETRIC / 2) * near(others_mm, _SMOOTH_OVER_MM) + mirrored
    middle_mm = others_mm[:, 2].mean()
    relief = _RELIEF**2 * np.outer(points_mm[:, 2] - middle_mm, others_mm[:, 2] - middle_mm)
    return _SMOOTH_MM**2 * smooth + _LOCAL_MM**2 * near(others_mm, 4.0) + relief


class ShapeLearner:
    """Keeps the latest evidence from each cell of yaw and pitch, so its memory is bounded and mistakes are replaced."""

    def __init__(self, covariance_mm2: Floats) -> None:
        self._equations = DepthEquations(covariance_mm2)
        self._cells: dict[tuple[int, int], tuple[Floats, Floats, float]] = {}
        self._unconfirmed: set[tuple[int, int]] = set()
        self._best_fits: dict[tuple[int, int], float] = {}
        self.depths_mm, self.covariance_mm2 = self._equations.depths_mm, self._equations.covariance_mm2

    @property
    def views(self) -> int:
        return len(self._cells)

    @staticmethod
    def cell(view_deg: tuple[float, float]) -> tuple[int, int]:
        return round(view_deg[0] / CELL_DEG), round(view_deg[1] / CELL_DEG)

    def wants(self, cell: tuple[int, int], fit: float) -> bool:
        """Whether a frame is about as good as this cell's best: one that fits worse holds an expression or a hand.

        Each refusal lowers the bar a little, since the light may have changed for good.
        """
        best = self._best_fits.get(cell, 0.0)
        self._best_fits[cell] = max(fit, best - _FORGETTING)
        return fit >= best - _TOLERANCE

    def observe(self, cell: tuple[int, int], evidence: Floats, weight: float) -> None:
        """Take the aligner's `depth_evidence`, measured at the present depths, and solve for new ones."""
        if cell in self._cells:
            self._equations.add(*self._cells[cell])
        self._cells[cell] = evidence, self.depths_mm.copy(), -weight  # what will take it out again
        self._unconfirmed.add(cell)
        self._equations.add(evidence, self.depths_mm, weight)
        self._equations.solve()

    def confirm(self) -> None:
        self._unconfirmed.clear()

    def undo(self) -> None:
        """Take out all that was observed since the last `confirm`."""
        while self._unconfirmed:
            self._equations.add(*self._cells.pop(self._unconfirmed.pop()))
        self._equations.solve()
