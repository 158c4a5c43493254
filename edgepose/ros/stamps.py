"""Capture times on ROS's clock."""

from collections import deque
from typing import Any

_RECORDS = 60  # enough for one to have come quickly; few enough to follow drift, and a clock that is set


def nanoseconds(stamp: Any) -> int:
    return stamp.sec * 10**9 + stamp.nanosec


class DeviceClock:
    """A Pi has no battery clock, so its wall time is not used. The quickest recent record ties its `t` to ours."""

    def __init__(self) -> None:
        self._run = ""
        self._offsets_ns: deque[int] = deque(maxlen=_RECORDS)

    def stamp_ns(self, run: str, t: float, latency_ms: float | None, now_ns: int) -> int:
        if latency_ms is None:  # a file, whose clock has a pace of its own
            return now_ns
        if run != self._run:
            self._run = run
            self._offsets_ns.clear()
        t_ns = round(t * 1e9)
        self._offsets_ns.append(now_ns - round(latency_ms * 1e6) - t_ns)
        return max(t_ns + min(self._offsets_ns), 0)  # simulated time starts at 0
