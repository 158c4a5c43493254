"""Slow work beside the frame loop, which must never wait for it."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
CLOSING_S = 1.0  # how long a stuck worker may delay the exit
_log = logging.getLogger(__name__)


class Trouble:
    """Logs a fault when it begins, changes or ends, and not at every retry."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self.fault: str | None = None

    def report(self, fault: object) -> None:
        text = fault.strerror if isinstance(fault, OSError) and fault.strerror else str(fault)
        if text != self.fault:
            self.fault = text
            _log.warning("%s: %s", self._subject, text)

    def clear(self) -> None:
        if self.fault is not None:
            self.fault = None
            _log.info("%s: working", self._subject)


class Mailbox(Generic[Item]):
    """Hands items to `handle` on a thread of its own. When it is full, the oldest item goes."""

    def __init__(self, subject: str, handle: Callable[[Item], object], capacity: int = 1) -> None:
        self._handle, self._trouble = handle, Trouble(subject)
        self._items: deque[Item] = deque(maxlen=capacity)
        self._changed, self._closing = threading.Condition(), False
        self._thread = threading.Thread(target=self._work, name=subject, daemon=True)
        self.dropped = 0
        self.error: Exception | None = None  # of the last item
        self._thread.start()

    def put(self, item: Item) -> None:
        with self._changed:
            self.dropped += len(self._items) == self._items.maxlen
            self._items.append(item)
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSING_S)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or self._closing)
                if not self._items:
                    return
                item = self._items.popleft()
            try:
                self._handle(item)
            except (OSError, ValueError) as error:
                self.error = error
                self._trouble.report(error)
            else:
                self.error = None
                self._trouble.clear()


class Reconnecting:
    """Runs `session` on a thread of its own, and again after it ends or fails, until closed."""

    def __init__(self, subject: str, session: Callable[[], None], pause_s: Callable[[], float] = lambda: 0.5) -> None:
        self.trouble, self.closing = Trouble(subject), threading.Event()
        self._session, self._pause_s = session, pause_s
        self._thread = threading.Thread(target=self._work, name=subject, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self.closing.set()
        self._thread.join(CLOSING_S)

    def _work(self) -> None:
        while not self.closing.is_set():
            try:
                self._session()
            except Exception as error:  # device libraries raise all sorts, and the remedy is the same
                self.trouble.report(error)
            self.closing.wait(self._pause_s())
