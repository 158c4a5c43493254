"""A row of the ablation means something only if its setting reaches the tracker."""

import cv2
import numpy as np
import pytest

from edgepose import Tracker
from edgepose.core.tuning import Tuning
from tools.bench.ablate import PARTS
from tools.rig.synthetic import CAMERA


@pytest.fixture(scope="module")
def poses_with(bundle, puppet, stranger):
    frames = [puppet.render(35 * np.sin(index**2 / 250), jaw_open=index % 20 / 25) for index in range(50)]
    for frame in frames[30:40]:
        frame[245:] = cv2.blur(frame[245:], (45, 45))
    frames += [stranger.render(position_m=(0.2, 0, 0.7))] * 10

    def run(changes):
        tracker = Tracker(bundle, CAMERA, tuning=Tuning(**changes))
        return [tracker.update(frame, index / 30)._replace(compute_ms=0) for index, frame in enumerate(frames)]

    return run


@pytest.mark.parametrize("part", PARTS)
def test_each_row_changes_the_poses(poses_with, part):
    assert (poses_with(PARTS[part]) == poses_with({})) == (part == "Nothing")
