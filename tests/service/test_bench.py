import json

import pytest

from tests.support import refusal, succeeds


def test_it_needs_no_data():
    text = succeeds("edgepose", "bench").stdout
    for heading in ("match and L1", "frames a second", "enrol a face", "peak memory"):
        assert heading in text


def test_the_stages_add_up_and_a_bundle_adds_its_networks(bundle_file):
    figures = json.loads(succeeds("edgepose", "bench", bundle_file, "--size", 320, 240, "--json").stdout)
    assert sum(figures["stages_ms"]["fast"].values()) == pytest.approx(1000 / figures["fps"]["fast"])
    assert min(figures["stages_ms"]["fast"].values()) > 0
    assert set(figures["once_ms"]) == {"enrol a face", "search one tile", "landmark network"}


def test_a_size_that_holds_no_face_is_refused():
    assert "--size" in refusal("edgepose", "bench", "--size", 32, 32)
