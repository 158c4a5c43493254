"""Read a device's poses, and send it commands, over MQTT or a serial port."""

import json
import math
import secrets
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from .core.errors import InputError
from .formats import frames
from .formats.commands import parse_command
from .links.broker import Broker, check_device, topic
from .links.outbox import CAPACITY
from .links.port import DEFAULT_BAUD, SerialLink

Record = dict[str, Any]
MAX_DELAY_S = 0.5
MAX_WAIT_S = 1.0  # for the reader; by then the sender has gone quiet, and its last pose says nothing
_CLOCK_DRIFT = 0.001
_MAX_SENDERS = 10_000
_USUAL_S = 2.0  # a delay that lasts this long is the route's, and no backlog
_SESSION_S = 600  # so long the broker keeps events for a client that is cut off


def mqtt_record(message: Any) -> Record | None:
    """None for what is not one of ours: anyone may publish on a topic."""
    try:
        _, device, kind = message.topic.split("/")
        record = {**json.loads(message.payload), "type": kind, "device": device}
        if not isinstance(record["t"], float):
            return None
        json.dumps(record, allow_nan=False)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return record


class Inbox:
    """Keeps each sender's newest pose, so that a slow reader never falls behind, and each event once."""

    def __init__(self) -> None:
        self._poses: dict[str, tuple[float, Record]] = {}
        self._events: deque[Record] = deque(maxlen=CAPACITY)
        self._known: OrderedDict[str, None] = OrderedDict()
        self.lost_events = 0  # by a reader that left too many unread
        self._quickest: dict[str, tuple[object, float, float, float, float]] = {}
        self._changed = threading.Condition()

    def get(self, timeout_s: float | None = None) -> Record | None:
        """The next record, or None if none comes in time.

        Its `type` is "pose" or "event"; by serial also "expression" or "gaze".
        """
        with self._changed:
            return self._changed.wait_for(self._next, timeout_s)

    def put_record(self, record: Record) -> None:
        device, live = record["device"], record["type"] == "pose" and "unix_time" in record
        if not (live and self._held_up(device, record.get("run"), record["t"])):
            self._deliver(device, record)

    def put_frame(self, frame: Record) -> None:
        kind = frame["type"]
        if "event" in frame:  # a cue is an event in another kind of frame
            self._deliver(kind, frame | {"type": "event"})
        elif "time_ms" in frame and not self._held_up(kind, None, frame["time_ms"] / 1000):
            self._deliver(kind, frame)

    def _next(self) -> Record | None:
        if self._events:
            return self._events.popleft()
        while self._poses:
            came_at, record = self._poses.pop(next(iter(self._poses)))
            if time.monotonic() - came_at < MAX_WAIT_S:
                return record
        return None

    def _held_up(self, sender: str, run: object, t: float) -> bool:
        """Whether a record took much longer to come than the quickest did. The two clocks need not agree."""
        now = time.monotonic()
        last_run, last_t, then, quickest_s, late_since = self._quickest.get(sender, (None, math.inf, now, 0, math.inf))
        if run != last_run or t < last_t or (now - late_since > _USUAL_S and now - then < MAX_DELAY_S):
            quickest_s = math.inf
        quickest_s = min(quickest_s + _CLOCK_DRIFT * (now - then), now - t)
        if len(self._quickest) > _MAX_SENDERS:
            self._quickest.clear()
        late = now - t - quickest_s > MAX_DELAY_S
        late_since = min(late_since, now) if now - then < MAX_DELAY_S else now
        self._quickest[sender] = run, t, now, quickest_s, late_since if late else math.inf
        return late

    def _repeats(self, event: Record) -> bool:
        """A serial id wraps, and starts again with the device, so the time is part of the key."""
        key = repr([event.get(field) for field in ("device", "id", "time_ms")])
        if "id" not in event or key in self._known:
            return "id" in event
        self._known[key] = None
        if len(self._known) > CAPACITY:
            self._known.popitem(last=False)
        return False

    def _deliver(self, sender: str, record: Record) -> None:
        with self._changed:
            if record["type"] == "event":
                if not self._repeats(record):
                    self.lost_events += len(self._events) == CAPACITY
                    self._events.append(record)
            elif len(self._poses) < _MAX_SENDERS:
                self._poses[sender] = time.monotonic(), record
            self._changed.notify()


class _Client(Inbox):
    def __iter__(self) -> Iterator[Record]:
        return iter(self.get, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        raise NotImplementedError


class MqttClient(_Client):
    """The records of one device, or of all if `device` is None, each with its `device`. It reconnects by itself."""

    def __init__(
        self,
        url: str,
        device: str | None = None,
        *,
        password_file: Path | None = None,
        ca: Path | None = None,
        certificate: Path | None = None,
        poses: bool = True,
    ) -> None:
        from .links.mqtt import MqttLink

        super().__init__()
        self._device = device and check_device(device)
        qualities = {"pose": 0, "event": 1} if poses else {"event": 1}
        topics = {topic(self._device or "+", leaf): qos for leaf, qos in qualities.items()}
        broker, name = Broker.from_url(url, password_file, ca, certificate), f"edgepose{secrets.token_hex(7)}"
        self._link = MqttLink(broker, topics, self._received, name, session_s=_SESSION_S)
        self._link.wait_for_first_try()

    def _received(self, message: Any) -> None:
        if record := mqtt_record(message):
            self.put_record(record)

    def send(self, command: str) -> bool:
        """Send a command, such as "recentre" or "calibrate 0.5 0.5". False if there is no connection."""
        if not self._device:
            raise InputError("name the device to send a command to")
        return self._link.publish(topic(self._device, "command"), str(parse_command(command)))

    def close(self) -> None:
        self._link.close()


class SerialClient(_Client):
    """The frames on a serial port, binary or text. It reopens the port by itself."""

    def __init__(self, port: str, baud: int = DEFAULT_BAUD) -> None:
        super().__init__()
        self._link = SerialLink(port, baud, self.put_frame)
        self._link.wait_for_first_try()

    def send(self, command: str) -> bool:
        """Send a command, such as "recentre" or "calibrate 0.5 0.5". False if the port is not open."""
        return self._link.write(frames.binary_frame(*frames.command_frame(parse_command(command))))

    def close(self) -> None:
        self._link.close()
