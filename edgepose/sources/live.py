"""A live camera: the newest frame only, and the camera reopened whenever it fails."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from ..system.workers import Reconnecting
from .frame import Capture, Frame

STALL_S = 0.5  # without a frame for this long, or for three frame times if that is longer, there is no camera
IDLE_TICK_S = 0.1
HUNG_S = 30.0  # every capture has a timeout, so only a stuck driver takes this long


class LiveSource:
    """Iterating gives frames, and None ten times a second while there is no camera."""

    def __init__(self, name: str, open_capture: Callable[[], Capture], fps: float) -> None:
        self.fps, self.dropped = fps, 0
        self._name, self._open_capture = name, open_capture
        self._newest: Frame | None = None
        self._arrived, self._ended = threading.Condition(), False
        self._alive_at = time.monotonic()
        self._worker = Reconnecting(name, self._capture)
        self._worker.start()

    def __iter__(self) -> Iterator[Frame | None]:
        stall_s = patience_s = max(STALL_S, 3 / self.fps)
        while True:
            with self._arrived:
                self._arrived.wait_for(lambda: self._newest is not None or self._ended, patience_s)
                frame, self._newest = self._newest, None
            if frame is None and self._ended:
                return
            if frame is None and time.monotonic() - self._alive_at > HUNG_S:
                raise TimeoutError(f"{self._name} has hung in its driver; only a restart can free it")
            patience_s = IDLE_TICK_S if frame is None else stall_s
            yield frame

    def close(self) -> None:
        self._worker.close()

    def _capture(self) -> None:
        self._alive_at = time.monotonic()
        with closing(self._open_capture()) as capture:
            while not self._worker.closing.is_set():
                try:
                    frame = capture.read()
                except EOFError:  # a file played in real time is over
                    self._worker.closing.set()
                    frame = None
                with self._arrived:
                    if frame is None:
                        self._ended = True
                    else:
                        self.dropped += self._newest is not None
                        self._newest = frame
                    self._arrived.notify()
                self._alive_at = time.monotonic()
                self._worker.trouble.clear()
