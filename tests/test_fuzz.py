"""The first seeds of each fuzz target. tools/check/fuzz.py runs many more, under AddressSanitizer."""

import pytest

from tests.support import shared
from tools.check.fuzz_targets import TARGETS, Samples, attempt

SEEDS = {"bundle": 60, "face_model": 20, "serial": 500, "mqtt": 500, "kernels": 150, "tracking": 20}


@pytest.fixture(scope="module")
def samples(networks, tmp_path_factory):
    return Samples(tmp_path_factory.mktemp("fuzz"))


@pytest.mark.parametrize("target", TARGETS)
def test_bad_input_is_refused_or_harmless(samples, target):
    if target == "face_model":
        shared("candide3")
    taken = [attempt(target, seed, samples) for seed in range(SEEDS[target])]
    assert any(taken), "a target that refuses everything tests little"
