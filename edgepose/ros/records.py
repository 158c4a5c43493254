"""What the node needs of a device's record, checked: anyone may publish on its topic."""

import math
import re
from typing import Any, NamedTuple

from ..client import Record
from ..core.errors import InputError
from ..core.pose import Pose

_LIMIT = 1e9  # of any number; a stamp's seconds must fit 32 bits


class Reading(NamedTuple):
    pose: Pose
    run: str
    frame_id: str
    latency_ms: float | None
    picture_px: tuple[float, float] | None


def _numbers(values: Any, count: int) -> Any:
    numbers = tuple(map(float, values))
    if len(numbers) != count or not all(abs(number) < _LIMIT for number in numbers):
        raise ValueError
    return numbers


def _unit(values: Any, count: int) -> Any:
    numbers = _numbers(values, count)
    if abs((length := math.hypot(*numbers)) - 1) > 0.01:
        raise ValueError
    return tuple(number / length for number in numbers)  # JSON has rounded them


def _face(fields: Record, t: float) -> Pose:
    gaze, box_px = fields.get("gaze"), fields.get("box_px")  # older devices send neither
    if not 0 <= fields["track"] < _LIMIT:
        raise ValueError
    return Pose(
        0,
        t,
        "tracking",
        int(fields["track"]),
        _numbers([fields["confidence"]], 1)[0],
        quaternion=_unit(fields["quaternion"], 4),
        position_m=_numbers(fields["position_m"], 3),
        gaze=None if gaze is None else _unit(gaze, 3),
        box_px=None if box_px is None else _numbers(box_px, 4),
    )


def read(record: Record) -> Reading:
    try:
        (t,), latency_ms, picture_px = _numbers([record["t"]], 1), record.get("latency_ms"), record.get("picture_px")
        latency_ms = None if latency_ms is None else abs(_numbers([latency_ms], 1)[0])
        picture_px = None if picture_px is None else _numbers(picture_px, 2)
        if not re.fullmatch(r"\w{1,64}", record["frame_id"], re.ASCII) or (picture_px and min(picture_px) < 1):
            raise ValueError
        pose = _face(record, t) if record["state"] == "tracking" else Pose(0, t, "searching", 0, 0.0)
        pose = pose._replace(others=tuple(_face(other, t) for other in record.get("others", ())))
        return Reading(pose, ascii(record["run"]), record["frame_id"], latency_ms, picture_px)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("ignoring a record that is not a pose") from None
