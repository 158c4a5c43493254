"""A row of the ablation means something only if its setting reaches the tracker."""

from functools import cache
from operator import ne

import pytest

from edgepose import Bundle, Camera, Tracker
from edgepose.core.tuning import Tuning
from edgepose.sources.files import VideoFile
from tests.support import shared
from tools.bench.ablate import PARTS


@pytest.fixture(scope="module")
def poses_with(networks):
    """A face that turns and grimaces, and is enrolled while half hidden."""
    frames = [frame.image for frame in VideoFile(shared("bench/people/p44.mp4"))]
    for index, frame in enumerate(frames[:12]):
        frame[:, : 230 - 10 * index] = 90

    @cache
    def run(part):
        tracker = Tracker(Bundle((), networks), Camera.assumed(512, 512), tuning=Tuning(**PARTS[part]))
        return [tracker.update(frame, index / 30)._replace(compute_ms=0) for index, frame in enumerate(frames)]

    return run


@pytest.mark.parametrize("part", list(PARTS)[1:])
def test_each_row_changes_the_poses(poses_with, part):
    assert any(map(ne, poses_with(part), poses_with("Nothing")))
