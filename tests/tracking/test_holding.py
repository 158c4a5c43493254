"""Timelines: who is followed, through what, and what is learned."""

import copy
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edgepose import Tracker
from edgepose.core.tuning import Tuning
from edgepose.face.detector import Detector
from edgepose.face.points import COUNT
from tests.support import degrees_between
from tools.rig.synthetic import CAMERA, backdrop, rotation

LEFT_M, RIGHT_M = (-0.17, 0, 0.7), (0.17, 0, 0.7)


def track(bundle, frames, **options):
    tracker = Tracker(bundle, CAMERA, **options)
    return [tracker.update(frame, index / 30) for index, frame in enumerate(frames)]


def side(pose):
    return pose.position_m and ("left" if pose.position_m[0] < 0 else "right")


def test_a_visitor_is_not_taken_for_someone_who_has_left(bundle, puppet, stranger):
    visitor = stranger.render(position_m=RIGHT_M)
    both = puppet.render(position_m=LEFT_M, onto=visitor)
    sides = [side(pose) for pose in track(bundle, [both] * 20 + [visitor] * 60 + [both] * 3)]
    assert (sides[:80], sides[-1]) == (["left"] * 20 + [None] * 60, "left")


def test_a_visitor_in_the_very_same_place_is_not_followed(bundle, puppet, stranger):
    poses = track(bundle, [puppet.render()] * 20 + [stranger.render()] * 30)
    assert {pose.state for pose in poses[20:]} == {"searching"}


def test_a_cold_start_locks_and_moves_to_a_clearly_better_face(bundle, puppet, stranger):
    visitor = stranger.render(position_m=RIGHT_M)
    poses = track(bundle, [visitor] * 20 + [puppet.render(position_m=LEFT_M, onto=visitor)] * 160)
    assert [side(pose) for pose in (poses[0], poses[19], poses[-1])] == ["right", "right", "left"]
    assert poses[-1].track == poses[0].track + 1


def test_a_twin_does_not_steal_the_track(bundle, puppet):
    alone = puppet.render(position_m=LEFT_M)
    poses = track(bundle, [alone] * 5 + [puppet.render(position_m=(0.1, 0, 0.55), onto=alone)] * 160)
    assert {(side(pose), pose.track) for pose in poses} == {("left", 1)}


@pytest.mark.parametrize(("yaw_deg", "pitch_deg", "distance_m"), [(55, 0, 0.7), (-45, 20, 0.7), (10, -35, 0.7)])
def test_a_cold_start_on_a_turned_face(bundle, puppet, yaw_deg, pitch_deg, distance_m):
    pose = track(bundle, [puppet.render(yaw_deg, pitch_deg, 0, (0, 0, distance_m))])[0]
    assert degrees_between(pose.quaternion, rotation(yaw_deg, pitch_deg, 0)) < 4


def test_a_cold_start_on_a_face_of_forty_pixels(bundle, puppet):
    large = puppet.render(15, position_m=(0.3, 0, 2.15), camera=CAMERA.resized(1920, 1440))
    pose = track(bundle, [cv2.resize(large, (640, 480), interpolation=cv2.INTER_AREA)])[0]
    assert degrees_between(pose.quaternion, rotation(15, 0, 0)) < 5


def test_the_classifier_alone_starts_a_turned_head(bundle, puppet):
    pose = track(bundle, [puppet.render(-45, 10)], tuning=Tuning(key_point_seeds=0, classified_seeds=1))[0]
    assert degrees_between(pose.quaternion, rotation(-45, 10, 0)) < 4


@pytest.mark.parametrize("position_m", [(0.85, 0.6, 2.0), (-0.85, -0.55, 2.0), (-0.2, 0.1, 0.6)])
def test_found_again_anywhere_within_half_a_second(bundle, puppet, position_m):
    poses = track(bundle, [puppet.render()] * 5 + [backdrop()] * 32 + [puppet.render(position_m=position_m)] * 15)
    assert poses[-1].position_m == pytest.approx(position_m, rel=0.05, abs=0.01)


@pytest.mark.parametrize("position_m", [(0.85, 0.6, 2.0), (-0.85, -0.55, 2.0), (0.4, -0.3, 2.0), (-0.2, 0.1, 0.6)])
@pytest.mark.parametrize("fps", [5, 15])
def test_a_scene_that_moves_all_over_is_searched_everywhere_and_within_a_budget(
    bundle, puppet, position_m, fps, monkeypatch
):
    looks, detect = [], Detector.detect
    monkeypatch.setattr(Detector, "detect", lambda *arguments: looks.append(1) or detect(*arguments))
    tracker, room = Tracker(bundle, CAMERA), backdrop()
    for index in range(30 * fps):
        frame = np.roll(room, 45 * index, axis=1)
        if tracker.update(
            puppet.render(position_m=position_m, onto=frame) if index > fps else frame, index / fps
        ).quaternion:
            break
    assert fps < index < 25 * fps
    assert len(looks) < 30 + 4 * index / fps


def test_seventy_degrees_and_fast_shakes(bundle, puppet):
    yaws_deg = 70 * np.sin(np.arange(60) / 7)  # up to 300 degrees a second
    assert [pose.yaw_deg for pose in track(bundle, map(puppet.render, yaws_deg))] == pytest.approx(yaws_deg, abs=3)


def test_a_hand_crossing_is_neither_followed_nor_learned(bundle, puppet):
    face = puppet.render(10)
    hand = cv2.resize(np.random.default_rng(0).integers(60, 220, (30, 6, 3), np.uint8), (55, 300))
    frames = [face.copy() for _ in range(90)]
    for index, frame in enumerate(frames[5:-5]):
        frame[180:, 190 + 3 * index : 245 + 3 * index] = hand
    poses = track(bundle, frames)
    assert max(degrees_between(pose.quaternion, rotation(10, 0, 0)) for pose in poses) < 4
    assert poses[-1].quaternion == pytest.approx(poses[0].quaternion, abs=0.005)


def test_hard_moving_light(bundle, puppet):
    def lit(index):
        shade = np.where(np.arange(640) < 230 + 4 * index, 0.2, 1.1)[:, None]
        return cv2.convertScaleAbs(puppet.render(index / 2) * shade)

    assert [pose.yaw_deg for pose in track(bundle, map(lit, range(50)))] == pytest.approx(np.arange(50) / 2, abs=3)


def test_a_wrong_shape_is_mended_while_tracking(bundle, bundle_file, puppet):
    before, deeper = bundle_file.read_bytes(), copy.copy(puppet)
    vertices_mm = puppet.model.vertices_mm.copy()
    vertices_mm[:, 2] += 0.2 * (vertices_mm[:, 2] - vertices_mm[:COUNT, 2].mean())
    deeper.model = replace(puppet.model, vertices_mm=vertices_mm)
    yaws_deg = 40 * np.sin(np.arange(120) / 8)
    frames = [deeper.render(yaw_deg) for yaw_deg in yaws_deg]

    def late_error_deg(**changes):
        return np.std(([pose.yaw_deg for pose in track(bundle, frames, tuning=Tuning(**changes))] - yaws_deg)[60:])

    assert late_error_deg() < 0.5 * late_error_deg(learn_shape=False)
    assert bundle_file.read_bytes() == before
