import json

from edgepose.kernels._align import STAGE_NAMES
from tests.support import refusal, succeeds


def test_it_needs_no_data():
    text = succeeds("edgepose", "bench").stdout
    for heading in ("match and L1", "frames a second", "enrol a face", "peak memory"):
        assert heading in text


def test_a_bundle_adds_its_networks(bundle_file):
    figures = json.loads(succeeds("edgepose", "bench", bundle_file, "--size", 320, 240, "--json").stdout)
    assert set(figures["once_ms"]) == {"enrol a face", "search one tile", "landmark network"}


def test_every_stage_runs_and_fast_motion_needs_the_coarse_pass():
    stages_ms = json.loads(succeeds("edgepose", "bench", "--size", 320, 240, "--json").stdout)["stages_ms"]
    # The last stage but one is what the kernel's own clock leaves of the whole, so a stage counted twice sinks it.
    assert list(stages_ms["fast"]) == [*STAGE_NAMES, "learn and filter", "encode JSON"]
    assert min(stages_ms["fast"].values()) > 0


def test_a_size_that_holds_no_face_is_refused():
    assert "--size" in refusal("edgepose", "bench", "--size", 32, 32)
