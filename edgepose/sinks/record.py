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


_FACE = (
    '"track":%d,"confidence":%.3f,"quaternion":[%.6f,%.6f,%.6f,%.6f],"position_m":[%.5f,%.5f,%.5f],'
    '"yaw_deg":%.3f,"pitch_deg":%.3f,"roll_deg":%.3f,"expression":{'
    + ",".join(f'"{name}":%.3f' for name in Expression._fields)
    + '},"name":%s,"off_camera_deg":%.2f,"screen_xy":%s'
)
_NO_FACE = '"track":%d,"confidence":0.0,' + ",".join(f'"{name}":null' for name in Pose._fields[5:-2])


def _face(pose: Pose) -> str:
    """By template: the json module takes as long over these floats as tracking does over a fifth of a frame."""
    if pose.quaternion is None or pose.position_m is None or pose.expression is None:
        return _NO_FACE % pose.track
    return _FACE % (
        pose.track,
        pose.confidence,
        *pose.quaternion,
        *pose.position_m,
        pose.yaw_deg,
        pose.pitch_deg,
        pose.roll_deg,
        *pose.expression,
        "null" if pose.name is None else to_json(pose.name),
        pose.off_camera_deg,
        "null" if pose.screen_xy is None else "[{:.4f},{:.4f}]".format(*pose.screen_xy),
    )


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


class Sink(Protocol):
    """An output. With a live source, `send` never waits."""

    @property
    def dropped(self) -> int: ...
    def send(self, message: Message) -> None: ...
    def close(self) -> None: ...
