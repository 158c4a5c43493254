from collections.abc import Callable

from ..core.arrays import Floats

SIMPLEX_DIMENSIONS: int

def run_factorize(vectors: Floats, out: Floats) -> None: ...
def run_l1(
    atoms: Floats,
    factors: Floats,
    targets: Floats,
    threshold: float,
    signed_: bool,
    iterations: int,
    coefficients: Floats,
    errors: Floats,
    scratch: Floats,
) -> None: ...
def run_simplex(
    function: Callable[[list[float]], float], point: Floats, step: float, tolerance: float, max_evaluations: int
) -> int: ...
