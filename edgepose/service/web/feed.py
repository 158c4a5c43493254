"""What there is to tell a page: the newest record, who is present, and the events that it has not had."""

import threading
import time
from collections import deque
from itertools import islice
from typing import NamedTuple

from ...formats.message import Message, to_json
from ...links.outbox import CAPACITY

_SPANS = {
    "near": ("came_near", "went_away"),
    "looking": ("looking", "looked_away"),
    "speaking": ("speaking", "stopped_speaking"),
    "eyes_shut": ("eyes_shut", "eyes_opened"),
}
_CHANGES = {name: {flag: name == names[0]} for flag, names in _SPANS.items() for name in names}


class Update(NamedTuple):
    text: str
    message: Message
    cursor: str  # the id of the run's last event
    lost_events: int


class Feed:
    """One thread adds, and another reads. It keeps nothing for each page: they say how far they have got."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.latest: Message | None = None
        self._events: deque[str] = deque(maxlen=CAPACITY)
        self._visitors: dict[int, dict[str, int]] = {}

    def add(self, message: Message) -> None:
        records = [to_json(record) for record in message.event_records]
        with self._lock:
            self.latest = message
            self._events += records
            for event in message.events:
                if event.name == "arrived":
                    self._visitors[event.track] = {"track": event.track} | dict.fromkeys(_SPANS, False)
                elif event.name == "left":
                    self._visitors.pop(event.track, None)
                elif event.name in _CHANGES and event.track in self._visitors:
                    self._visitors[event.track] |= _CHANGES[event.name]

    def update(self, cursor: str | None) -> Update:
        """A page with no cursor is new, and gets no past. One with that of another run gets all of this run."""
        with self._lock:
            message = self.latest
            assert message is not None
            total = message.earlier_events + len(message.events)
            missed = len(message.events) if cursor is None else max(total - _number(cursor, message.run), 0)
            events = list(islice(reversed(self._events), missed))[::-1]
            visitors = [dict(visitor) for visitor in self._visitors.values()]
        cursor, lost = f"{message.run}-{total}", missed - len(events)
        text = (
            f'{{"record":{message.json.decode()},"visitors":{to_json(visitors)},"events":[{",".join(events)}],'
            f'"lost_events":{lost},"cursor":"{cursor}","unix_time":{time.time():.3f}}}'
        )
        return Update(text, message, cursor, lost)


def _number(cursor: str, run: str) -> int:
    its_run, _, number = cursor.partition("-")
    return int(number) if its_run == run and number.isdecimal() else 0
