"""A pose as the JSON that is published. docs/messages.md describes it."""

import json
from typing import Any

from ..pose import Expression, Pose

SCHEMA = 1


def _rounded(values: tuple[float, ...], digits: int) -> list[float]:
    return [round(value, digits) for value in values]


def encode_record(pose: Pose, **envelope: Any) -> str:
    record = {"schema": SCHEMA, **pose._asdict(), **envelope}
    record.update(t=round(pose.t, 6), confidence=round(pose.confidence, 3), compute_ms=round(pose.compute_ms, 4))
    if pose.quaternion and pose.position_m and pose.expression:
        record.update(
            {name: round(record[name], 3) for name in ("yaw_deg", "pitch_deg", "roll_deg")},
            quaternion=_rounded(pose.quaternion, 6),
            position_m=_rounded(pose.position_m, 5),
            expression=dict(zip(Expression._fields, _rounded(pose.expression, 3), strict=True)),
        )
    return json.dumps(record, separators=(",", ":"))
