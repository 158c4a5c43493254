"""What is published for a frame, and its JSON. docs/messages.md describes it."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import NoneType
from typing import Any, get_args, get_origin

from ..core.pose import FACE_FIELDS, Event, Pose

SCHEMA = 1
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
    if kind is bool:
        return {False: "false", True: "true"}.__getitem__
    return number.__mod__ if kind in (int, float) else to_json


def _writer(names: list[str]) -> Callable[[Pose], str]:
    template = ",".join(f'"{name}":%s' for name in names)
    encoders = [(Pose._fields.index(name), _encoder(FACE_FIELDS[name])) for name in names]
    return lambda pose: (
        template % tuple(["null" if (value := pose[index]) is None else encode(value) for index, encode in encoders])
    )


# Fields that were added after the first release go after all of its own, which so keep their places.
_FIRST = Pose._fields[: Pose._fields.index("compute_ms")]
_first_fields = _writer([name for name in FACE_FIELDS if name in _FIRST])
_later_fields = _writer([name for name in FACE_FIELDS if name not in _FIRST])


def _facts(event: Event) -> dict[str, Any]:
    record = {"event": event.name, "track": event.track, "duration_s": round(event.duration_s, 3)}
    details = {"strength": event.strength and round(event.strength, 2), "reason": event.reason}
    return record | {name: value for name, value in details.items() if value is not None}


@dataclass
class Message:
    pose: Pose
    frame_id: str
    run: str
    live: bool = False  # then `pose.t` is on the monotonic clock
    events: tuple[Event, ...] = ()
    earlier_events: int = 0  # in this run
    file: str | None = None  # of a still
    picture_px: tuple[int, int] | None = None

    @cached_property
    def unix_time(self) -> float:
        """Of the capture. A file's frames count as captured now."""
        return time.time() - (time.monotonic() - self.pose.t if self.live else 0)

    @cached_property
    def json(self) -> bytes:
        """Encoded once, however many outputs want it."""
        pose = self.pose
        others = ",".join([f"{{{_first_fields(other)},{_later_fields(other)}}}" for other in pose.others])
        text = (
            f'{{"schema":{SCHEMA},"run":"{self.run}","frame_id":"{self.frame_id}","frame":{pose.frame},"t":{pose.t:.6f},'
            f'"state":"{pose.state}",{_first_fields(pose)},"others":[{others}],"compute_ms":{pose.compute_ms:.4f}'
        )
        if self.live:
            text += f',"unix_time":{self.unix_time:.6f},"latency_ms":{1000 * (time.monotonic() - pose.t):.3f}'
        if self.events:
            text += f',"events":{to_json(self.event_records if self.live else list(map(_facts, self.events)))}'
        text += f',{_later_fields(pose)},"awaited":[{",".join(map(str, pose.awaited))}]'
        if self.picture_px:
            text += f',"picture_px":[{self.picture_px[0]},{self.picture_px[1]}]'
        if self.file is not None:
            text += f',"file":{to_json(self.file)}'
        return f"{text}}}".encode()

    @property
    def event_records(self) -> list[dict[str, Any]]:
        """With what a reader needs to place a late one, and to merge repeats."""
        return [
            _facts(event) | {"id": f"{self.run}-{number}", "unix_time": round(self.unix_time, 3)}
            for number, event in enumerate(self.events, self.earlier_events + 1)
        ]
