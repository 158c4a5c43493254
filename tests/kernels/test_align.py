import tracemalloc

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from edgepose.core.geometry import angles_deg
from edgepose.core.tuning import DEFAULT_TUNING
from edgepose.kernels import _align, _depths, builds
from edgepose.kernels.head import Head
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, rotation


@pytest.mark.parametrize("build", [_align, builds], ids=["baseline", "chosen"])
@pytest.mark.parametrize("seed", range(6))
def test_a_head_is_pulled_in_from_nearby(bundle, puppet, build, seed):
    rng = np.random.default_rng(seed)
    angles = rng.uniform(-1, 1, 3) * (40, 25, 30)
    position_mm = rng.uniform(-80, 80, 3) + np.array([0, 0, 700])
    head = Head(rotation(*angles + rng.uniform(-4, 4, 3)).as_quat(), position_mm + rng.uniform(-6, 6, 3))
    aligner = build.Aligner(bundle.people[0].codebook, CAMERA, DEFAULT_TUNING)
    assert aligner.align(puppet.render(*angles, position_mm / 1000), head, 3) > 0.7
    assert degrees_between(head.quaternion, rotation(*angles)) < 1.5
    assert head.position_mm == pytest.approx(position_mm, abs=6)


def test_a_head_anywhere_at_all_gives_a_finite_fit(bundle):
    rng = np.random.default_rng(0)
    aligner = builds.Aligner(bundle.people[0].codebook, CAMERA, DEFAULT_TUNING)
    frame = rng.integers(0, 256, (480, 640, 3), np.uint8)
    for quaternion in Rotation.random(400, random_state=0).as_quat():
        position_mm = (rng.normal(0, 0.4, 3) + np.array([0, 0, 1])) * 10 ** rng.uniform(1, 5)
        assert 0 <= aligner.align(frame, Head(quaternion, position_mm), 3) < 0.4


def test_aligning_allocates_nothing(bundle, puppet):
    aligner, frame, head = builds.Aligner(bundle.people[0].codebook, CAMERA, DEFAULT_TUNING), puppet.render(), Head()
    for cell in np.ndindex(bundle.people[0].codebook.ready.shape):
        bundle.people[0].codebook.supply(*cell)
    aligner.align(frame, head, 3)
    tracemalloc.start()
    aligner.align(frame, head, 3)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 256  # the returned float, and numpy's description of the frame


@pytest.mark.parametrize("build", [_depths, builds], ids=["baseline", "chosen"])
def test_depths_solve_their_normal_equations_however_often_evidence_is_replaced(bundle, build):
    rng, covariance_mm2 = np.random.default_rng(0), bundle.people[0].codebook.depth_covariance_mm2
    equations, last = build.DepthEquations(covariance_mm2), None
    for _ in range(300):
        eliminated = np.linalg.qr(rng.normal(size=(64, 12)))[0].T
        evidence = np.vstack([eliminated, np.ones(64), rng.normal(size=64)]).astype(np.float32, order="C")
        if last:
            equations.add(*last, -0.5)
        last = evidence, equations.depths_mm.copy()
        equations.add(*last, 0.5)
        equations.solve()
    information = 0.5 * (np.eye(64) - eliminated.T @ eliminated)
    expected_mm2 = np.linalg.inv(np.linalg.inv(covariance_mm2.astype(float)) + information)
    assert equations.covariance_mm2 == pytest.approx(expected_mm2, abs=1e-2)
    assert equations.depths_mm == pytest.approx(expected_mm2 @ (information @ last[1] - 0.5 * evidence[-1]), abs=1e-2)


def test_angles_follow_the_documented_formula():
    for turn in Rotation.random(200, random_state=1):
        y, x, z = turn.as_euler("YXZ", degrees=True)
        assert angles_deg(turn.as_quat()) == pytest.approx((-y, x, -z), abs=1e-6)
