import numpy as np
import pytest

from edgepose import Attention, Screen, Tracker
from edgepose.core.reference import Reference
from tests.attention.timelines import OPEN, SHUT, events, face, names, play
from tools.rig.synthetic import CAMERA, rotation

LENS, SCREEN = (0, 0, 0), Screen(0.6, 0.4)
MIDDLE_M = 0, 0.2, 0  # of that screen


@pytest.mark.parametrize("fps", [10, 30, 90])
def test_a_visit(fps):
    found = events(lambda t: None if not 1 < t < 7 else face() if 2 < t < 5 else face(40), 11, fps=fps)
    assert [event.name for event in found] == ["arrived", "looking", "looked_away", "left"]
    assert [event.duration_s for event in found[2:]] == pytest.approx([3, 6], abs=0.25)


def test_flickers_are_not_events():
    assert names(lambda t: face() if t < 0.2 else None, 4) == []
    assert names(lambda t: None if 1 < t < 1.4 else face(40 * (3 < t < 3.3)), 5) == ["arrived", "looking"]
    assert names(lambda t: face(21 + 3 * np.sin(3 * t)), 10) == ["arrived", "looking"]


def test_where_a_head_points_on_a_screen():
    assert SCREEN.pointed_at(face(position_m=(0, 0.2, 1))) == pytest.approx((0.5, 0.5))
    # Turning to their left and looking down, they point at the screen's lower left as they see it.
    assert SCREEN.pointed_at(face(np.degrees(np.arctan(0.3)))) == pytest.approx((0, 0))
    assert SCREEN.pointed_at(face(0, np.degrees(np.arctan(0.4)))) == pytest.approx((0.5, 1))
    assert SCREEN.pointed_at(face(120)) is None
    tilted = Screen(0.6, 0.4, mount=Reference.mounted((0, 25, 0), (0, 0, 0)))
    seen = face(position_m=(0, 0.2, 1), camera=rotation(0, 25, 0))
    assert tilted.pointed_at(seen) == pytest.approx((0.5, 0.5), abs=1e-4)


@pytest.mark.parametrize("tilt_deg", [0, 25])
def test_where_the_eyes_look_on_a_screen(tilt_deg):
    screen = Screen(0.6, 0.4, (0.1, -0.05), Reference.mounted((0, tilt_deg, 0), (0, 0, 0)))
    seen = face(30, -10, (0.1, 0.1, 0.5), at_m=(-0.35, 0.15, 0), camera=rotation(0, tilt_deg, 0))
    pose, _ = Attention(screen).update(seen._replace(others=(seen._replace(track=2), face(track=3))))
    assert [each.gaze_xy for each in pose.faces] == [pytest.approx((0.75, 0.25), abs=1e-4)] * 2 + [None]
    assert pose.screen_xy == screen.pointed_at(seen)


def test_the_gaze_starts_at_the_eyes():
    assert SCREEN.gazed_at(face(position_m=(0, 0.2, 1))._replace(gaze=(0, 0, -1)))[1] < 0.46


@pytest.mark.parametrize(
    ("screen", "seen", "looking"),
    [
        (None, face(35, at_m=LENS), True),
        (None, face(0, at_m=(0.35, 0, 0)), False),
        (SCREEN, face(45, at_m=MIDDLE_M), True),
        (SCREEN, face(0, 10, at_m=(0.55, 0.2, 0)), False),
        (SCREEN, face(0, at_m=LENS, error_deg=(0, -6)), True),  # the camera is on the screen's very edge
        (SCREEN, face(0, 21), True),
        (SCREEN, face(0, -10), True),
        (SCREEN, face(0, -20), False),
        (SCREEN, face(20, 10), True),
        (SCREEN, face(30, 10), False),  # the nose is near the edge, so the eyes are well past it
        (SCREEN, face(180), False),
        (Screen(0.1, 0.06), face(10, position_m=(0, 0, 3)), True),  # an angle, however small or far the screen
    ],
)
def test_the_eyes_decide_a_look_and_else_the_head(screen, seen, looking):
    poses, found = play(lambda t: seen, 2, Attention(screen))
    assert (poses[-1].looking, [event.name for _, event in found]) == (looking, ["arrived"] + ["looking"] * looking)


def test_noise_in_the_gaze_does_not_break_up_a_look():
    rng = np.random.default_rng(0)
    found = names(lambda t: face(at_m=LENS, error_deg=rng.normal((0, -6), 3)), 20, Attention(SCREEN))
    assert found == ["arrived", "looking"]


def test_every_face_has_its_own_state():
    others = face(50, track=2), face(track=3), face(track=4, living=False)
    poses, _ = play(lambda t: face(others=others) if t < 1 else None, 1.1)
    assert [each.looking for each in poses[29].faces] == [True, False, True, False]
    assert (poses[0].looking, poses[-1].looking) == (False, None)


@pytest.mark.parametrize(("yaw_deg", "at_m", "looking"), [(40, LENS, True), (0, (0.5, 0, 0), False)])
def test_blinks_do_not_hand_the_look_to_the_head(yaw_deg, at_m, looking):
    poses, _ = play(lambda t: face(yaw_deg, eyes=SHUT) if t % 1 > 0.55 else face(yaw_deg, at_m=at_m), 5)
    assert {pose.looking for pose in poses[15:]} == {looking}


def test_a_turn_that_hides_the_eyes_ends_a_look_as_soon_as_any():
    _, found = play(lambda t: face(at_m=LENS) if t < 2 else face(60), 4)
    assert (found[-1][0], found[-1][1].name) == (pytest.approx(2.5, abs=0.05), "looked_away")


def test_the_head_takes_over_behind_dark_glasses():
    assert names(lambda t: face(at_m=(0.5, 0, 0)) if t < 1 else face(), 3) == ["arrived", "looking"]


@pytest.mark.parametrize("fps", [15, 30, 90])
def test_a_blink_and_a_sleep(fps):
    found = events(lambda t: face(eyes=SHUT) if 1 <= t < 1.2 or 2 <= t < 12 else face(at_m=LENS), 13, fps=fps)
    assert [(event.name, event.duration_s) for event in found[2:]] == [
        ("blink", pytest.approx(0.2, abs=0.07)),
        ("eyes_shut", pytest.approx(0.5, abs=0.07)),
        ("looked_away", pytest.approx(2, abs=0.1)),
        ("eyes_opened", pytest.approx(10, abs=0.07)),
        ("looking", 0),
    ]


@pytest.mark.parametrize(
    ("eyes", "expected"),
    [
        (lambda t: (0.9, 0.1) if 1 < t < 1.3 else OPEN, []),  # a wink
        (lambda t: OPEN if t < 1 or round(30 * t) % 10 == 0 else SHUT, ["eyes_shut"]),
        (lambda t: OPEN if t < 1 else None if 2 < t < 2.3 else SHUT, ["eyes_shut"]),
        (lambda t: SHUT if t < 2 else None, ["eyes_shut", "eyes_opened"]),
        (lambda t: SHUT if 1 < t < 1.2 else None if 1 < t < 2 else OPEN, []),  # a hand
        (lambda t: SHUT if 1 < t < 1.15 or 1.3 < t < 1.45 else OPEN, ["blink", "blink"]),
    ],
)
def test_closures(eyes, expected):
    assert names(lambda t: face(50, eyes=eyes(t)), 4)[1:] == expected


def test_speech_starts_after_the_arrival_and_ends_with_its_length():
    found = events(lambda t: face(50, speaking=t < 2 or 3 <= t < 4), 5)
    assert [event.name for event in found] == ["arrived", *["speaking", "stopped_speaking"] * 2]
    assert found[-1].duration_s == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize(("eyes", "closing"), [(OPEN, "looked_away"), (SHUT, "eyes_opened")])
def test_all_that_began_ends_within_half_a_second_of_vanishing(fps, eyes, closing):
    _, found = play(lambda t: face(eyes=eyes, speaking=True) if t <= 2 else None, 6, fps=fps)
    assert [event.name for t, event in found if 2 < t <= 2.5] == [closing, "stopped_speaking"]
    assert [event.name for t, event in found if t > 2.5] == ["left"]


def test_somebody_who_is_back_looks_again_in_the_same_visit():
    assert names(lambda t: None if 1 < t < 2 else face(), 3) == ["arrived", "looking", "looked_away", "looking"]


def test_a_clock_that_is_set_back_still_lets_everything_close():
    attention = Attention()
    play(lambda t: face(speaking=True), 1, attention, from_s=50)
    assert names(lambda t: None, 3.2, attention) == ["looked_away", "stopped_speaking", "left"]


def test_off_camera_is_measured_from_the_line_of_sight(bundle, puppet):
    aside_m, sight_deg = (0.2, 0, 0.7), np.degrees(np.arctan(0.2 / 0.7))
    found = [
        Tracker(bundle, CAMERA).update(puppet.render(yaw, position_m=aside_m), 0).off_camera_deg
        for yaw in (0, -sight_deg)
    ]
    assert found == pytest.approx([sight_deg, 0], abs=2)
