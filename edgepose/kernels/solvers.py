"""The L1 solve and the downhill simplex that the tracker runs, for problems of any size."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.arrays import Floats
from . import _solvers


def factorize(atoms: Floats) -> Floats:
    """The inverse of I + A'A for atoms (..., count, pixels): all that projecting onto [A I] w = y needs."""
    count, pixels = atoms.shape[-2:]
    out = np.empty((*atoms.shape[:-1], count), np.float32)
    _solvers.run_factorize(
        np.ascontiguousarray(atoms, np.float32).reshape(-1, count, pixels), out.reshape(-1, count, count)
    )
    return out


class L1Problems:
    """For each dictionary in `atoms` (problems, count, pixels): minimise |x|1 + |e|1 with x @ atoms + e = target.

    Unless `signed`, x is not negative. Each solve starts where the last ended, until `restart`.
    """

    def __init__(self, atoms: Floats, signed: bool = False) -> None:
        if atoms.ndim != 3 or not atoms.size:
            raise ValueError(f"atoms must be (problems, count, pixels), not {atoms.shape}")
        self._atoms, self._signed = np.ascontiguousarray(atoms, np.float32), signed
        self._factors = factorize(atoms if atoms.shape[1] <= atoms.shape[2] else atoms.swapaxes(1, 2))
        self._scratch = np.empty(2 * sum(atoms.shape[1:]), np.float32)
        self.restart()

    def restart(self) -> None:
        problems, count, pixels = self._atoms.shape
        self._state = np.zeros((2, problems, count), np.float32), np.zeros((2, problems, pixels), np.float32)

    def solve(self, targets: Floats, iterations: int, threshold: float) -> tuple[Floats, Floats]:
        """Returns x and e. `threshold` is ADMM's step: it changes how fast the solution is reached, not where it is."""
        if targets.shape != self._atoms.shape[::2]:
            raise ValueError(f"atoms {self._atoms.shape} and targets {targets.shape} do not fit together")
        targets = np.ascontiguousarray(targets, np.float32)
        _solvers.run_l1(
            self._atoms, self._factors, targets, threshold, self._signed, iterations, *self._state, self._scratch
        )
        return self._state[0][0].copy(), self._state[1][0].copy()


def downhill_simplex(
    energy: Callable[[list[float]], float], start: Sequence[float], step: float, tolerance: float, max_evaluations: int
) -> tuple[Floats, int]:
    """Minimise `energy` from a simplex of size `step`. Returns the best point and the number of evaluations."""
    point = np.array(start, np.float32)
    if point.ndim != 1 or not 1 <= len(point) <= _solvers.SIMPLEX_DIMENSIONS:
        raise ValueError(f"the simplex takes 1 to {_solvers.SIMPLEX_DIMENSIONS} parameters")
    return point, _solvers.run_simplex(energy, point, step, tolerance, max_evaluations)
