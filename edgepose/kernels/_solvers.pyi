from collections.abc import Callable

from ..arrays import Floats

SIMPLEX_DIMENSIONS: int

def run_factorize(vectors: Floats, out: Floats) -> None: ...
def run_l1(
    atoms: Floats,
    factor: Floats,
    target: Floats,
    threshold: float,
    iterations: int,
    coefficients: Floats,
    error: Floats,
    scratch: Floats,
) -> None: ...
def run_simplex(
    function: Callable[[list[float]], float], point: Floats, step: float, tolerance: float, max_evaluations: int
) -> int: ...
