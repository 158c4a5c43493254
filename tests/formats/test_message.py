import json

import pytest

from edgepose import Expression, Pose
from edgepose.formats.message import Message

EXPRESSION = Expression(*[index / 8 for index in range(len(Expression._fields))])
FACE = Pose(7, 1.5, "tracking", 2, 0.75, (0, 0.6, 0, 0.8), (0.1, 0.2, 0.7), -73.5, 0, 0.25, EXPRESSION, 'Zoë "%s"', 9.5)


@pytest.mark.parametrize("pose", [FACE, FACE._replace(screen_xy=(0.5, -1.25)), Pose(0, 0.0, "dark", 0, 0.0)])
def test_the_json_holds_every_field_of_the_pose(pose):
    record = json.loads(Message(pose._replace(others=(FACE,)), "camera", "run").json)
    expected = json.loads(json.dumps(pose._asdict() | {"expression": pose.expression and pose.expression._asdict()}))
    assert {name: record[name] for name in Pose._fields} == expected | {"others": record["others"]}
    assert [(face["track"], face["name"]) for face in record["others"]] == [(2, FACE.name)]
