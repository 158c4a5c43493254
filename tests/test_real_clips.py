"""Both commands, end to end, on camera footage."""

import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import pytest

from edgepose import Camera, Tracker
from edgepose.sources.files import VideoFile
from tests.support import records, shared, succeeds


def test_clips_with_ground_truth(networks, tmp_path):
    def bench(*arguments):
        environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        line = [sys.executable, shared("bench/bench.py"), *arguments, tmp_path, "--only", "real/"]
        return subprocess.run(line, env=environment, check=True, stdout=subprocess.PIPE).stdout

    bench("run")
    figures = json.loads(bench("score", "--json"))["real: all"]
    assert figures["tracked_pct"] >= 98
    assert figures["false_pct"] <= 0.5
    assert figures["mae_deg"] <= 2.1


@pytest.mark.parametrize("name", ["franck.mp4", "default.wmv", "changeLighting.wmv"])
def test_footage_enrolled_from_itself(networks, tmp_path, name):
    video = shared(f"footage/{name}")
    succeeds("edgepose-build", video, "-o", tmp_path / "me.epb")
    lines = records(succeeds("edgepose", "run", tmp_path / "me.epb", "--source", video).stdout)
    assert sum(line["state"] == "tracking" for line in lines) >= 0.98 * len(lines)


def test_no_pose_on_a_room_or_the_back_of_a_head(bundle):
    tracker = Tracker(bundle, Camera.assumed(768, 432))
    frames = islice(VideoFile(shared("footage/one-by-one-person-detection.mp4")), 0, 500, 3)
    assert {tracker.update(frame.image, frame.t).state for frame in frames} == {"searching"}
