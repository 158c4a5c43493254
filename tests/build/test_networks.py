import hashlib
import shutil

import cv2
import numpy as np
import pytest

from edgepose import InputError
from edgepose.build.networks import SHA256, cache_folder, load_networks
from edgepose.face.network import Network
from edgepose.formats.bundle import NETWORK_SHA256


@pytest.mark.parametrize(("index", "side_px"), [(0, 128), (1, 192)])
def test_the_translation_agrees_with_the_original(networks, index, side_px):
    picture = np.random.default_rng(0).integers(0, 256, (side_px, side_px, 3), np.uint8)
    original = cv2.dnn.readNetFromTFLite(str(cache_folder() / list(SHA256)[index]))
    original.setInput(cv2.dnn.blobFromImage(picture, 1 / 255, swapRB=True))
    expected = sorted(original.forward(original.getUnconnectedOutLayersNames()), key=np.size)
    found = Network(networks[index], low=0)(picture)[::-1]
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.ravel() == pytest.approx(theirs.ravel(), rel=1e-3, abs=1e-2)


def test_a_folder_serves_offline_and_is_checked(networks, tmp_path):
    for name in SHA256:
        shutil.copy(cache_folder() / name, tmp_path)
    assert load_networks(tmp_path) == networks
    (tmp_path / "face_landmark.tflite").write_bytes(b"other")
    with pytest.raises(InputError, match="missing or altered"):
        load_networks(tmp_path)


def test_the_translation_has_the_bytes_that_released_bundles_hold(networks):
    assert [hashlib.sha256(model).hexdigest() for model in (*networks[:2], *networks[3:])] == list(
        NETWORK_SHA256.values()
    )


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(InputError, match="--models"):
        load_networks()
