import cv2
import numpy as np
import pytest

from edgepose import Camera
from edgepose.core.sizes import EYE_COLUMNS, LESSONS
from edgepose.kernels.builds import Eye, Part
from edgepose.kernels.head import Head

CAMERA, HEAD = Camera(101, 101, focal_px=600), Head()  # a pixel is a millimetre


def blotches(seed):
    return cv2.resize(np.random.default_rng(seed).integers(0, 256, (12, 12), np.uint8), (101, 101))


def test_a_part_recalls_what_it_was_taught_and_knows_what_it_was_not():
    part = Part(CAMERA, 20, 20, (4, 4), 1)
    for seed in range(3 * LESSONS):
        assert part.look(blotches(seed), HEAD)
        assert part.novelty > 0.3
        part.learn(np.float32([seed % 5]))
        part.look(blotches(seed) // 2, HEAD)
        assert part.novelty < 0.03
        assert part.labels == pytest.approx([seed % 5], abs=0.15)


def test_a_full_part_forgets_its_repeats_first():
    part = Part(CAMERA, 20, 20, (4, 4), 1)
    for seed in [1] + [2] * 3 * LESSONS:
        part.look(blotches(seed), HEAD)
        part.learn(np.float32([seed]))
    part.look(blotches(1), HEAD)
    assert part.labels == pytest.approx([1], abs=0.05)


@pytest.mark.parametrize("seed", range(20))
def test_an_iris_is_found_to_a_part_of_a_pixel(seed):
    random = np.random.default_rng(seed)
    left, (x_mm, y_mm) = seed % 2, random.uniform((-4, -1), (4, 1))
    rows, columns = np.mgrid[-50:51, -50:51]
    frame = (40 + 170 * np.clip(np.hypot(columns - x_mm, rows - y_mm) - 5.6, 0, 1)).astype(np.uint8)
    eye = Eye(CAMERA, left)
    eye.look(frame, HEAD)
    eye.learn(np.float32([10, 0, 0, *[-5] * EYE_COLUMNS, *[5] * EYE_COLUMNS]))
    _, found_mm, contrast, _, way = eye.read(0.002, 100)
    assert found_mm == pytest.approx((-x_mm if left else x_mm, y_mm), abs=0.35)
    assert contrast > 0.3
    assert way[0] == pytest.approx(x_mm / 10, abs=0.15)


def test_bad_shapes_and_values_are_refused_or_harmless():
    with pytest.raises(ValueError, match="too large"):
        Part(CAMERA, 100, 100, (1, 1), 1)
    eye = Eye(CAMERA, False)
    with pytest.raises(ValueError, match="labels"):
        eye.learn(np.zeros(3, np.float32))
    assert not eye.look(blotches(0), Head(position_mm=(9000, 0, 600)))
    eye.look(blotches(0), HEAD)
    eye.learn(np.full(3 + 2 * EYE_COLUMNS, np.nan, np.float32))
    assert abs(eye.read(0.02, 100)[1][0]) < EYE_COLUMNS / 2
