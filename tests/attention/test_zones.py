import numpy as np
import pytest

from edgepose import InputError
from edgepose.service.config import Config
from tests.attention.timelines import events, face, names, play


def attention(**settings):
    return Config.load(**settings).attention()


def at(distance_m, yaw_deg=50, **more):
    return face(yaw_deg, position_m=(0, 0, float(distance_m)), **more)


def test_by_default_everybody_in_sight_is_a_visitor():
    assert names(lambda t: at(6, 0), 1, attention()) == ["arrived", "looking"]


def test_people_in_the_corridor_are_no_visitors():
    behind = at(3.2, 0, speaking=True, others=(at(1, 0, track=2),))
    poses, found = play(lambda t: behind if t < 5 else None, 9, attention(visitor_m=3))
    assert {event.track for _, event in found} == {2}
    assert [event.name for _, event in found] == ["arrived", "came_near", "looking", "looked_away", "went_away", "left"]
    assert [each.looking for each in poses[60].faces] == [False, True]


@pytest.mark.parametrize("fps", [10, 30])
def test_walking_up_and_backing_away(fps):
    zones = attention(visitor_m=3, near_m=1)
    _, found = play(lambda t: at(np.interp(t, (0, 3.5, 6, 9.5), (4, 0.5, 0.5, 4)), 0), 14, zones, fps)
    assert [event.name for _, event in found] == ["arrived", "looking", "came_near", "went_away", "looked_away", "left"]
    assert [t for t, _ in found] == pytest.approx([1.3, 1.3, 3.3, 6.95, 9.4, 11.95], abs=0.2)
    assert [event.duration_s for _, event in found[3:]] == pytest.approx([3.65, 7.95, 7.95], abs=0.15)


def test_standing_on_the_line_is_one_visit():
    assert names(lambda t: at(2 + 0.2 * np.sin(3 * t)), 20, attention(visitor_m=2)) == ["arrived", "came_near"]


def test_a_wrong_distance_or_a_hidden_face_is_no_going_away():
    found = names(lambda t: None if 2 < t < 4 else at(5 if 3 < t < 4.1 else 1), 5, attention(visitor_m=2))
    assert found == ["arrived", "came_near"]


def test_who_comes_back_after_leaving_visits_again_and_the_end_closes_it():
    zones = attention(visitor_m=2)
    found = events(lambda t: at(4 if 1 < t < 6 else 1), 7, zones) + list(zones.close())
    assert [event.name for event in found] == ["arrived", "came_near", "went_away", "left"] * 2


def test_the_dwell_is_spent_inside_the_zone_in_one_go():
    assert names(lambda t: at(1 if t % 2 < 1.5 else 3, 0), 10, attention(visitor_m=2, dwell_s=2)) == []


def test_the_times():
    _, found = play(lambda t: at(1, 0 if 3 < t < 6 else 50), 9, attention(dwell_s=2, look_s=1, look_away_s=1.5))
    assert {event.name: t for t, event in found} == pytest.approx(
        {"arrived": 2, "looking": 4, "looked_away": 7.5}, abs=0.1
    )


def test_the_near_zone_lies_inside_the_visitors():
    with pytest.raises(InputError, match="near_m must not be over visitor_m"):
        Config.load(visitor_m=1, near_m=2)
