import numpy as np
import pytest
from scipy.optimize import linprog, rosen

from edgepose.core.sizes import ATOMS, PIXELS
from edgepose.core.tuning import DEFAULT_TUNING
from edgepose.kernels.solvers import L1Problems, downhill_simplex


def solve_l1(atoms, target, iterations, threshold, signed=False):
    return [each[0] for each in L1Problems(atoms[None], signed).solve(target[None], iterations, threshold)]


def problem(seed, count, pixels):
    rng = np.random.default_rng(seed)
    atoms = rng.normal(size=(count, pixels))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    target = rng.uniform(0.2, 1, 2) @ atoms[:2] + rng.normal(0, 0.01, pixels)
    target[: pixels // 8] += rng.normal(0, 0.4, pixels // 8)
    return atoms, target


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("count", "pixels"), [(8, 64), (20, 81), (120, 25)])
def test_l1_converges_to_the_linear_programme(seed, count, pixels):
    atoms, target = problem(seed, count, pixels)
    best = linprog(np.ones(count + 2 * pixels), A_eq=np.hstack([atoms.T, np.eye(pixels), -np.eye(pixels)]), b_eq=target)
    coefficients, error = solve_l1(atoms, target, iterations=20000, threshold=0.05)
    assert coefficients.min() >= 0
    assert coefficients @ atoms + error == pytest.approx(target, abs=1e-3)
    assert coefficients.sum() + np.abs(error).sum() == pytest.approx(best.fun, rel=1e-3)
    assert coefficients == pytest.approx(best.x[:count], abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_the_shipped_iterations_put_an_occlusion_in_the_error_term(seed):
    atoms, target = problem(seed, ATOMS, PIXELS)
    coefficients, error = solve_l1(atoms, target, DEFAULT_TUNING.l1_iterations, DEFAULT_TUNING.l1_threshold)
    assert coefficients.argmax() in (0, 1)
    assert np.abs(error[:8]).mean() > 4 * np.abs(error[8:]).mean()


@pytest.mark.parametrize(("count", "pixels"), [(20, 81), (300, 40)])
def test_signed_l1_converges_to_the_linear_programme(count, pixels):
    atoms, target = problem(0, count, pixels)
    both = np.hstack([atoms.T, np.eye(pixels)])
    best = linprog(np.ones(2 * both.shape[1]), A_eq=np.hstack([both, -both]), b_eq=-target)
    assert np.abs(np.concatenate(solve_l1(atoms, -target, 20000, 0.05, signed=True))).sum() == pytest.approx(
        best.fun, rel=2e-3
    )


def test_l1_refuses_shapes_that_do_not_fit():
    atoms, target = problem(0, 8, 64)
    with pytest.raises(ValueError, match="do not fit"):
        solve_l1(atoms, target[:-1], 8, 0.05)


def test_simplex_follows_rosenbrocks_valley():
    point, _ = downhill_simplex(rosen, [-1.2, 1], step=0.5, tolerance=1e-10, max_evaluations=1000)
    assert point == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize("dimensions", [1, 2, 6, 12])
def test_simplex_finds_the_bottom_of_a_skewed_bowl(dimensions):
    rng = np.random.default_rng(dimensions)
    bottom, skew = rng.normal(size=dimensions), np.eye(dimensions) + 0.15 * rng.normal(size=(dimensions,) * 2)
    point, _ = downhill_simplex(lambda x: np.sum((skew @ (x - bottom)) ** 2), [0] * dimensions, 1, 1e-9, 5000)
    assert point == pytest.approx(bottom, abs=5e-3)


def test_simplex_keeps_to_its_cap_and_counts_truly():
    calls = []
    _, evaluations = downhill_simplex(lambda x: calls.append(x) or rosen(x), [-1, 1, 0], 0.5, 0, max_evaluations=50)
    assert 50 <= evaluations == len(calls) <= 54


def test_a_simplex_without_evaluations_stays_put():
    point, evaluations = downhill_simplex(lambda x: -x[0], [0, 0], 1, 0, max_evaluations=0)
    assert (point.tolist(), evaluations) == ([0, 0], 0)


def test_simplex_passes_on_the_energys_error():
    with pytest.raises(ZeroDivisionError):
        downhill_simplex(lambda x: 1 / 0, [0, 0], 1, 0, 100)
