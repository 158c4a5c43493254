"""What is published for a frame, and its JSON. docs/messages.md describes it."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from ..core.pose import FACE_FIELDS, Event, Pose

SCHEMA = 1
Command = Literal["recentre", "reset"]
COMMANDS: dict[bytes, Command] = {b"recentre": "recentre", b"recenter": "recentre", b"reset": "reset"}
to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def _encoder(hint: Any) -> Callable[[Any], str]:
    """By template: the json module takes as long over these floats as tracking does over a fifth of a frame."""
    kind, of_face = get_args(hint)
    kind = get_args(kind)[0] if NoneType in get_args(kind) else kind
    number = f"%.{of_face.decimals}f"
    if hasattr(kind, "_fields"):
        return ("{" + ",".join(f'"{name}":{number}' for name in kind._fields) + "}").__mod__
    if get_origin(kind) is tuple:
        return ("[" + ",".join([number] * len(get_args(kind))) + "]").__mod__
    return number.__mod__ if kind in (int, float) else to_json


_FACE = ",".join(f'"{name}":%s' for name in FACE_FIELDS)
_ENCODERS = [(Pose._fields.index(name), _encoder(hint)) for name, hint in FACE_FIELDS.items()]


def _face(pose: Pose) -> str:
    return _FACE % tuple(["null" if (value := pose[index]) is None else encode(value) for index, encode in _ENCODERS])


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
        others = ",".join([f"{{{_face(other)}}}" for other in pose.others])
        text = (
            f'{{"schema":{SCHEMA},"run":"{self.run}","frame_id":"{self.frame_id}","frame":{pose.frame},"t":{pose.t:.6f},'
            f'"state":"{pose.state}",{_face(pose)},"others":[{others}],"compute_ms":{pose.compute_ms:.4f}'
        )
        if self.live:
            age_s = time.monotonic() - pose.t
            text += f',"unix_time":{time.time() - age_s:.6f},"latency_ms":{1000 * age_s:.3f}'
        if self.events:
            text += f',"events":{to_json([self.event_record(event) for event in self.events])}'
        return f"{text}}}".encode()

    def event_record(self, event: Event) -> dict[str, Any]:
        return {"event": event.name, "track": event.track, "duration_s": round(event.duration_s, 3)}
