import json

import pytest

from edgepose import Event, Expression, Pose
from edgepose.formats.message import Message

EXPRESSION = Expression(*[index / 8 for index in range(len(Expression._fields))])
FACE = Pose(7, 1.5, "tracking", 2, 0.75, (0, 0.6, 0, 0.8), (0.1, 0.2, 0.7), -73.5, 0, 0.25, EXPRESSION, 'Zoë "%s"', 9.5)


EYES = FACE._replace(gaze=(0.6, 0, -0.8), gaze_xy=(0.25, 2), eyes=(0.5, 1), looking=True, speaking=False)


@pytest.mark.parametrize("pose", [FACE, EYES, FACE._replace(screen_xy=(0.5, -1.25)), Pose(0, 0.0, "dark", 0, 0.0)])
def test_the_json_holds_every_field_of_the_pose(pose):
    record = json.loads(Message(pose._replace(others=(FACE,)), "camera", "run").json)
    expected = json.loads(json.dumps(pose._asdict() | {"expression": pose.expression and pose.expression._asdict()}))
    assert {name: record[name] for name in Pose._fields} == expected | {"others": record["others"]}
    assert [(face["track"], face["name"]) for face in record["others"]] == [(2, FACE.name)]


def test_the_fields_of_release_0_1_keep_their_places():
    events = Event("left", 2, 1.5), Event("nod", 2, strength=0.5)
    record = json.loads(Message(EYES, "camera", "run", live=True, events=events).json)
    released = (
        "schema run frame_id frame t state track confidence quaternion position_m yaw_deg pitch_deg roll_deg "
        "expression name off_camera_deg screen_xy others compute_ms unix_time latency_ms events "
    )
    assert " ".join(record).startswith(released)
    when = pytest.approx(record["unix_time"], abs=0.001)
    assert record["events"] == [
        {"event": "left", "track": 2, "duration_s": 1.5, "id": "run-1", "unix_time": when},
        {"event": "nod", "track": 2, "duration_s": 0, "strength": 0.5, "id": "run-2", "unix_time": when},
    ]
