"""Slow measurements: within the frames for a file, and beside the frame loop for a camera."""

import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from ...core.arrays import Image

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


def _finish(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


class Sideline:
    """With a `core_share`, jobs run on a thread, and it is `rested` only while they have used no more than that."""

    def __init__(self, core_share: float | None) -> None:
        self._share, self._rested_at = core_share, 0.0
        self._thread = ThreadPoolExecutor(1, "sideline") if core_share else None
        self._spread: deque[tuple[Steps[Any], Future[Any]]] = deque()

    @property
    def rested(self) -> bool:
        return self._thread is None or time.monotonic() >= self._rested_at

    def kept(self, frame: Image, awaited: bool) -> Image:
        """The frame as a job may hold it: the caller may reuse its buffer."""
        return frame if awaited and self._thread is None else np.array(frame, order="C")

    def start(self, job: Callable[[], Result]) -> Future[Result]:
        if self._thread is not None:
            return self._thread.submit(self._timed, job)
        done: Future[Result] = Future()
        done.set_result(job())
        return done

    def start_steps(self, steps: Steps[Result], awaited: bool) -> Future[Result]:
        """Without a thread, a job that nobody waits for takes a step in each frame."""
        if awaited or self._thread is not None:
            return self.start(lambda: _finish(steps))
        self._spread.append((steps, Future()))
        return self._spread[-1][1]

    def advance(self) -> bool:
        """Take one such step, if there is any."""
        if not self._spread:
            return False
        try:
            next(self._spread[0][0])
        except StopIteration as end:
            self._spread.popleft()[1].set_result(end.value)
        return True

    def _timed(self, job: Callable[[], Result]) -> Result:
        started_at, cpu_s = time.monotonic(), time.thread_time()
        result = job()
        self._rested_at = max(self._rested_at, started_at) + (time.thread_time() - cpu_s) / (self._share or 1)
        return result
