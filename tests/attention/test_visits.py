import numpy as np
import pytest

from edgepose import Attention, Pose, Screen, Tracker
from edgepose.core.reference import Reference
from tools.rig.synthetic import CAMERA, rotation


def pose(t, yaw_deg=0, pitch_deg=0, position_m=(0, 0, 1), track=1):
    quaternion = tuple(rotation(yaw_deg, pitch_deg, 0).as_quat())
    return Pose(
        0,
        t,
        "tracking",
        track,
        1,
        quaternion,
        position_m,
        yaw_deg,
        pitch_deg,
        0,
        None,
        None,
        np.hypot(yaw_deg, pitch_deg),
    )


def events(script, seconds, screen=None, fps=30):
    """`script` gives yaw and pitch at a time, or None for nobody."""
    attention, found = Attention(screen), []
    for t in np.arange(0, seconds, 1 / fps):
        angles = script(t)
        found += attention.update(Pose(0, t, "searching", 1, 0) if angles is None else pose(t, *angles))[1]
    return found


def names(*arguments, **options):
    return [event.name for event in events(*arguments, **options)]


@pytest.mark.parametrize("fps", [10, 30, 90])
def test_a_visit(fps):
    found = events(lambda t: None if not 1 < t < 7 else (0, 0) if 2 < t < 5 else (40, 0), 11, fps=fps)
    assert [event.name for event in found] == ["arrived", "looking", "looked_away", "left"]
    assert [event.duration_s for event in found[2:]] == pytest.approx([3, 6], abs=0.25)


def test_flickers_are_not_events():
    assert names(lambda t: (0, 0) if t < 0.2 else None, 4) == []
    assert names(lambda t: None if 1 < t < 1.4 else (40, 0) if 3 < t < 3.3 else (0, 0), 5) == ["arrived", "looking"]
    assert names(lambda t: (21 + 3 * np.sin(3 * t), 0), 10) == ["arrived", "looking"]


@pytest.mark.parametrize(
    ("angles", "gestures"),
    [
        (lambda s: (0, 10 * np.sin(4 * np.pi * s) * (s < 1.5)), ["nod"]),
        (lambda s: (0, 14 * np.sin(2 * np.pi * s) * (s < 0.5)), ["nod"]),
        (lambda s: (15 * np.sin(4 * np.pi * s) * (s < 1.5), 2 * np.sin(9 * s)), ["shake"]),
        (lambda s: (18 * np.sin(2 * np.pi * s) * (s < 0.5), 0), []),  # a glance
        (lambda s: (15 * np.sin(s), 12 * np.sin(0.8 * s)), []),  # looking around
        (lambda s: (0, 15 * min(3 * s, 1)), []),  # looking down
    ],
)
def test_gestures(angles, gestures):
    assert [name for name in names(lambda t: angles(max(t - 1, 0)), 7) if name in ("nod", "shake")] == gestures


def test_where_a_head_points_on_a_screen():
    screen = Screen(0.6, 0.4)
    assert screen.pointed_at(pose(0, position_m=(0, 0.2, 1))) == pytest.approx((0.5, 0.5))
    # Turning to their left and looking down, they point at the screen's lower left as they see it.
    assert screen.pointed_at(pose(0, np.degrees(np.arctan(0.3)))) == pytest.approx((0, 0))
    assert screen.pointed_at(pose(0, 0, np.degrees(np.arctan(0.4)))) == pytest.approx((0.5, 1))
    assert screen.pointed_at(pose(0, 120)) is None
    tilted = Screen(0.6, 0.4, mount=Reference.mounted((0, 25, 0), (0, 0, 0)))
    seen = pose(0, 0, 25, tuple(rotation(0, 25, 0).apply((0, 0.2, 1))))
    assert tilted.pointed_at(seen) == pytest.approx((0.5, 0.5), abs=1e-4)
    assert names(lambda t: (0, 21), 2, screen) == ["arrived", "looking"]
    assert names(lambda t: (0, -10), 2, screen) == ["arrived"]


def test_off_camera_is_measured_from_the_line_of_sight(bundle, puppet):
    aside_m, sight_deg = (0.2, 0, 0.7), np.degrees(np.arctan(0.2 / 0.7))
    found = [
        Tracker(bundle, CAMERA).update(puppet.render(yaw, position_m=aside_m), 0).off_camera_deg
        for yaw in (0, -sight_deg)
    ]
    assert found == pytest.approx([sight_deg, 0], abs=2)
