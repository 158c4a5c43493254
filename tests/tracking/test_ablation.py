"""A row of the ablation means something only if its setting reaches the tracker."""

from functools import cache
from operator import ne

import cv2
import numpy as np
import pytest

from edgepose import Bundle, Tracker
from edgepose.core.tuning import Tuning
from tools.bench.ablate import PARTS
from tools.rig.synthetic import CAMERA


@pytest.fixture(scope="module")
def poses_with(networks, puppet):
    """Somebody comes out from behind a board, turns, opens their mouth, and is then blurred and pulled askew."""
    frames = [puppet.render(30 * np.sin(max(index - 40, 0) / 8), jaw_open=index % 20 / 25) for index in range(110)]
    for index, frame in enumerate(frames[:30]):
        frame[:, : 305 - 3 * index] = 90
    for frame in frames[70:]:
        frame[245:] = np.roll(cv2.blur(frame[245:], (15, 15)), 14, axis=1)

    @cache
    def run(part):
        tracker = Tracker(Bundle((), networks), CAMERA, tuning=Tuning(**PARTS[part]))
        return [tracker.update(frame, index / 30)._replace(compute_ms=0) for index, frame in enumerate(frames)]

    return run


@pytest.mark.parametrize("part", list(PARTS)[1:])
def test_each_row_changes_the_poses(poses_with, part):
    assert any(map(ne, poses_with(part), poses_with("Nothing")))
