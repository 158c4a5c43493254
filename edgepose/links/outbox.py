"""Events on their way over a connection that may break: each gets through at least once, and in order."""

import logging
import time
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
CAPACITY = 10_000  # a busy kiosk's day, blinks included
DOUBT_S = 1.0  # the other end may fail this soon after taking an item, without having passed it on
RETURN_S = 2.0  # after a break, subscribers reconnect and an Arduino starts up in this time
PATIENCE_S = 3.0  # at the end, for each next item
_log = logging.getLogger(__name__)


class Outbox(Generic[Item]):
    """Its owner holds a lock around each call but `drain`."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._waiting: deque[Item] = deque()
        self._sent: deque[Item] = deque()
        self._taken: deque[tuple[float, Item]] = deque()
        self._held_until, self._broken = 0.0, False
        self.lost = 0

    def __len__(self) -> int:
        """How many the other end has yet to take."""
        return len(self._waiting) + len(self._sent)

    def put(self, item: Item) -> None:
        if len(self._waiting) >= CAPACITY:
            if not self.lost:
                _log.warning("%s: %d events are waiting, so the oldest are being lost", self._subject, CAPACITY)
            self._waiting.popleft()
            self.lost += 1
        self._waiting.append(item)

    def due(self, most_unanswered: int) -> list[Item]:
        """The items to send now."""
        if not self._waiting or time.monotonic() < self._held_until:
            return []
        items = [self._waiting.popleft() for _ in range(min(len(self._waiting), most_unanswered - len(self._sent)))]
        self._sent += items
        return items

    def answered(self, taken: bool = True) -> None:
        """The other end has taken the oldest item that was sent, or refused it."""
        item = self._sent.popleft()
        if taken:
            self._taken.append((time.monotonic(), item))
        self.lost += not taken

    def alive(self) -> None:
        """The other end is working at this moment."""
        while self._taken and time.monotonic() - self._taken[0][0] > DOUBT_S:
            self._taken.popleft()

    def broke(self) -> None:
        """All that may not have got through is to be sent again."""
        self._waiting.extendleft(reversed([*(item for _, item in self._taken), *self._sent]))
        self._taken.clear()
        self._sent.clear()
        self._broken = True

    def connected(self) -> None:
        self._held_until, self._broken = time.monotonic() + RETURN_S * self._broken, False

    def drain(self, push: Callable[[], object] = lambda: None) -> None:
        """Wait for as long as items get through. `push` sends some, if nothing else does."""
        left, deadline = len(self), time.monotonic() + PATIENCE_S
        while self and time.monotonic() < max(deadline, self._held_until + DOUBT_S):
            push()
            if len(self) < left:
                left, deadline = len(self), time.monotonic() + PATIENCE_S
            time.sleep(0.005)
        if lost := self.lost + len(self):
            _log.warning("%s: %d events were not delivered", self._subject, lost)
