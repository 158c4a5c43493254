"""A live camera: the newest frame only, and the camera reopened whenever it fails."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from ..system.workers import Reconnecting
from .frame import Capture, Frame, StuckCameraError
from .repeats import Repeats

STALL_S = 0.5  # without a frame for this long, or for three frame times if that is longer, there is no camera
IDLE_TICK_S = 0.1
HUNG_S = 45.0  # every capture has a timeout, so only a stuck driver takes this long
STUCK_S = 20.0  # not sooner, since a restart also drops the connections of the outputs


class LiveSource:
    """Iterating gives frames, and None ten times a second while there is no camera."""

    def __init__(self, name: str, open_capture: Callable[[], Capture], fps: float) -> None:
        self.fps, self.dropped = fps, 0
        self._name, self._open_capture = name, open_capture
        self._newest: Frame | None = None
        self._arrived, self._ended = threading.Condition(), False
        self._alive_at = time.monotonic()
        self._repeats = Repeats()  # outlasts a reopening, which may bring the same picture
        self._stuck_at: float | None = None
        self._worker = Reconnecting(name, self._session)
        self._worker.start()

    @property
    def fault(self) -> str | None:
        return self._worker.trouble.fault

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
            if (stuck_at := self._stuck_at) is not None and time.monotonic() - stuck_at > STUCK_S:
                raise OSError(f"giving up on {self._name}, which may work after a restart: {self.fault}")
            patience_s = IDLE_TICK_S if frame is None else stall_s
            yield frame

    def close(self) -> None:
        self._worker.close()

    def _session(self) -> None:
        self._alive_at = time.monotonic()
        try:
            with closing(self._open_capture()) as capture:
                self._relay(capture)
        except StuckCameraError:
            self._stuck_at = self._stuck_at or time.monotonic()
            raise
        except EOFError:  # a file played in real time is over
            self._worker.closing.set()
            with self._arrived:
                self._ended = True
                self._arrived.notify()

    def _relay(self, capture: Capture) -> None:
        self._alive_at = opened_at = time.monotonic()
        while not self._worker.closing.is_set():
            frame = capture.read()
            self._alive_at, self._stuck_at = time.monotonic(), None
            if self._repeats.age_s(frame) <= capture.repeat_limit_s:
                with self._arrived:
                    self.dropped += self._newest is not None
                    self._newest = frame
                    self._arrived.notify()
                self._worker.trouble.clear()
            elif self._alive_at - opened_at > capture.repeat_limit_s:
                raise OSError("has frozen, and repeats one picture: restart it")
