"""The run's messages, from the first to the one that ends its visits."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from ..core.pose import Event, Pose
from ..formats.message import Message


class Publishing:
    """A file has one record for each frame, so each waits for the next: the last must take the closing events."""

    def __init__(self, send: Callable[[Message], None], live: bool) -> None:
        self._send, self._live, self._run = send, live, secrets.token_hex(6)
        self._events = 0
        self._last: Message | None = None

    def publish(
        self,
        pose: Pose,
        frame_id: str,
        events: tuple[Event, ...],
        file: str | None = None,
        picture_px: tuple[int, int] | None = None,
    ) -> Message:
        held, self._last = (
            self._last,
            Message(pose, frame_id, self._run, self._live, events, self._events, file, picture_px),
        )
        self._events += len(events)
        if due := self._last if self._live else held:
            self._send(due)
        return self._last

    def close(self, events: tuple[Event, ...]) -> None:
        if (last := self._last) is None:
            return
        if not self._live:
            self._send(replace(last, events=last.events + events))
        elif events:
            self.publish(
                Pose(last.pose.frame + 1, last.pose.t, "no_camera", last.pose.track, 0.0), last.frame_id, events
            )
