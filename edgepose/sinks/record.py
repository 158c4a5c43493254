"""What is published for a frame, and its JSON. docs/messages.md describes it."""

import json
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from ..pose import Event, Expression, Pose

SCHEMA = 1
Command = Literal["recentre", "reset"]
COMMANDS: dict[bytes, Command] = {b"recentre": "recentre", b"recenter": "recentre", b"reset": "reset"}
to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def _rounded(values: tuple[float, ...], digits: int) -> list[float]:
    return [round(value, digits) for value in values]


@dataclass
class Message:
    pose: Pose
    frame_id: str
    run: str
    live: bool = False  # then `pose.t` is on the monotonic clock
    events: tuple[Event, ...] = ()

    @cached_property
    def json(self) -> bytes:
        """Encoded once, however many outputs want it."""
        pose = self.pose
        record: dict[str, Any] = {"schema": SCHEMA, "run": self.run, "frame_id": self.frame_id, **pose._asdict()}
        record.update(t=round(pose.t, 6), confidence=round(pose.confidence, 3), compute_ms=round(pose.compute_ms, 4))
        if pose.quaternion and pose.position_m and pose.expression:
            record.update(
                {name: round(record[name], 3) for name in ("yaw_deg", "pitch_deg", "roll_deg")},
                quaternion=_rounded(pose.quaternion, 6),
                position_m=_rounded(pose.position_m, 5),
                expression=dict(zip(Expression._fields, _rounded(pose.expression, 3), strict=True)),
            )
        if self.live:
            age_s = time.monotonic() - pose.t
            record.update(unix_time=round(time.time() - age_s, 6), latency_ms=round(1000 * age_s, 3))
        if self.events:
            record["events"] = [self.event_record(event) for event in self.events]
        return to_json(record).encode()

    def event_record(self, event: Event) -> dict[str, Any]:
        return {"event": event.name, "track": event.track, "duration_s": round(event.duration_s, 3)}


class Sink(Protocol):
    """An output. With a live source, `send` never waits."""

    @property
    def dropped(self) -> int: ...
    def send(self, message: Message) -> None: ...
    def close(self) -> None: ...
