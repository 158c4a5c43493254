"""The L1 solve and the downhill simplex that the tracker runs, for problems of any size."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Floats
from . import _solvers


def factorize(atoms: Floats) -> Floats:
    """The inverse of I + A'A for atoms (..., count, pixels): all that projecting onto [A I] w = y needs."""
    count, pixels = atoms.shape[-2:]
    out = np.empty((*atoms.shape[:-1], count), np.float32)
    _solvers.run_factorize(
        np.ascontiguousarray(atoms, np.float32).reshape(-1, count, pixels), out.reshape(-1, count, count)
    )
    return out


def solve_l1(atoms: Floats, factor: Floats, target: Floats, iterations: int, threshold: float) -> tuple[Floats, Floats]:
    """Minimise |x|1 + |e|1 subject to x @ atoms + e = target and x >= 0. Returns x and e.

    `threshold` is ADMM's step: it changes how fast the solution is reached, not where it is.
    """
    atoms, factor, target = (np.ascontiguousarray(array, np.float32) for array in (atoms, factor, target))
    if atoms.ndim != 2 or not atoms.size or factor.shape != (len(atoms),) * 2 or target.shape != atoms.shape[1:]:
        raise ValueError(f"atoms {atoms.shape}, factor {factor.shape} and target {target.shape} do not fit together")
    count, pixels = atoms.shape
    coefficients, error = np.zeros((2, count), np.float32), np.zeros((2, pixels), np.float32)
    scratch = np.empty(pixels + 2 * count, np.float32)
    _solvers.run_l1(atoms, factor, target, threshold, iterations, coefficients, error, scratch)
    return coefficients[0], error[0]


def downhill_simplex(
    energy: Callable[[list[float]], float], start: Sequence[float], step: float, tolerance: float, max_evaluations: int
) -> tuple[Floats, int]:
    """Minimise `energy` from a simplex of size `step`. Returns the best point and the number of evaluations."""
    point = np.array(start, np.float32)
    if point.ndim != 1 or not 1 <= len(point) <= _solvers.SIMPLEX_DIMENSIONS:
        raise ValueError(f"the simplex takes 1 to {_solvers.SIMPLEX_DIMENSIONS} parameters")
    return point, _solvers.run_simplex(energy, point, step, tolerance, max_evaluations)
