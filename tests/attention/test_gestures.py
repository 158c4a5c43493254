import numpy as np
import pytest

from tests.attention.timelines import events, face
from tools.rig.synthetic import rotation


def gestures(script, seconds=7, **options):
    """`script` starts after a second of rest."""
    found = events(lambda t: script(max(t - 1, 0)), seconds, **options)
    return [event for event in found if event.name in ("nod", "shake")]


def names(*arguments, **options):
    return [event.name for event in gestures(*arguments, **options)]


def wave(s, hz, cycles):
    return np.sin(2 * np.pi * hz * s) * (0 < hz * s < cycles)


def dips(s, hz, count):
    return np.sin(np.pi * hz * s) ** 2 * (0 < hz * s < count)


def held(s, seconds):
    return np.interp(s, [0, 0.25, seconds, seconds + 0.25], [0, 1, 1, 0])


@pytest.mark.parametrize("fps", [15, 30, 90])
@pytest.mark.parametrize(
    ("angles", "expected"),
    [
        (lambda s: (0, 10 * wave(s, 2, 3)), ["nod"]),
        (lambda s: (0, -8 * wave(s, 3, 2)), ["nod"]),
        (lambda s: (0, 14 * wave(s, 1, 0.5)), ["nod"]),
        (lambda s: (0, 14 * dips(s, 2.5, 2) * np.exp(-s)), ["nod"]),  # downward only, and dying away
        (lambda s: (0, 12 * dips(s, 1.2, 2)), ["nod"]),
        (lambda s: (35, 15 + 12 * dips(s, 2, 3)), ["nod"]),
        (lambda s: (0, 10 * wave(s, 2, 10)), ["nod"]),
        (lambda s: (0, 10 * wave(s, 2, 2) + 10 * wave(s - 2, 2, 2)), ["nod", "nod"]),
        (lambda s: (15 * wave(s, 2, 3), 2 * np.sin(9 * s)), ["shake"]),
        (lambda s: (-14 * wave(s, 2.5, 1.5) * np.exp(-s), 20), ["shake"]),
        (lambda s: (18 * wave(s, 1, 0.5), 0), []),  # a glance
        (lambda s: (25 * held(s, 0.6) - 25 * held(s - 0.6, 0.6), 0), []),  # before crossing a road
        (lambda s: (15 * np.sin(s), 12 * np.sin(0.8 * s)), []),  # looking around
        (lambda s: (0, 15 * min(3 * s, 1)), []),  # looking down
        (lambda s: (0, 15 * held(s, 0.45)), []),  # a glance down
        (lambda s: (0, 15 * held(s % 1.4, 0.6)), []),  # between a keypad and the screen
        (lambda s: (0, -14 * dips(s, 2, 1)), []),  # a toss of the chin
        (lambda s: (0, 2.5 * wave(s, 2, 8)), []),  # chewing
        (lambda s: (10 * wave(s, 2, 4), 10 * wave(s, 2, 4)), []),  # neither axis leads
        (lambda s: (0, 12 * (1 <= s < 1.06)), []),  # a slip of the tracker
    ],
)
def test_what_is_a_gesture(angles, expected, fps):
    assert names(lambda s: face(*angles(s)), fps=fps) == expected


def test_jitter_neither_makes_nor_hides_one():
    rng = np.random.default_rng(0)
    assert names(lambda s: face(*rng.normal((0, 7 * wave(s - 9, 2, 2)), 0.5)), 20) == ["nod"]


def test_strength_grows_with_the_swing():
    small, large, huge = (gestures(lambda s, deg=deg: face(0, deg * wave(s, 2, 3)))[0].strength for deg in (6, 12, 25))
    assert 0 < small < 0.5 < large < huge == 1


def test_a_talker_has_to_go_on_for_longer():
    assert names(lambda s: face(0, 12 * dips(s, 2, 1), speaking=True)) == []
    assert names(lambda s: face(0, 12 * dips(s, 2, 2), speaking=True)) == []
    assert names(lambda s: face(0, 12 * dips(s, 2, 3), speaking=True)) == ["nod"]
    assert names(lambda s: face(0, 12 * dips(s, 2, 2), speaking=0.4 < s < 1)) == ["nod"]  # with a "yes"


def test_the_cameras_turning_neither_makes_nor_hides_one():
    assert names(lambda s: face(camera=rotation(0, 10 * wave(s, 2, 4), 0))) == []
    assert names(lambda s: face(camera=rotation(15 * wave(s, 2, 4), 0, 0))) == []
    assert names(lambda s: face(0, 8 * wave(s, 2, 3), camera=rotation(8 * wave(s, 1.5, 9), 5 * np.sin(7 * s), 0))) == [
        "nod"
    ]
    assert names(lambda s: face(0, 8 * wave(s, 2, 3), camera=rotation(0, 0, 90))) == ["nod"]


def test_ducking_and_bobbing_are_not_nods():
    assert names(lambda s: face(0, 12 * held(s, 0.4), (0, 0.06 * held(s, 0.4), 0.7))) == []
    assert names(lambda s: face(position_m=(0, 0.05 * wave(s, 2, 8), 0.7))) == []
