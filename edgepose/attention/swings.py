"""Cuts the course of one head angle into swings: brisk turns in one direction."""

from typing import NamedTuple

STEP_DEG, STALL_S = 0.7, 0.1  # a swing lasts while it keeps this pace, which sway and jitter do not
LEAST_DEG = 3.0
SIGHT_SHARE = 0.4  # of a face's travel across the picture, which the pose's lag can turn into false rotation


class Sample(NamedTuple):
    t: float
    angle_deg: float
    across_deg: float  # the head's other angle
    bearing_deg: float  # where the face is in the picture, along `angle_deg`


class Swing(NamedTuple):
    t: float  # of its middle, which is sharper than its ends
    direction: int
    size_deg: float
    across_deg: float


class Swings:
    def __init__(self, first: Sample) -> None:
        self._start = self._tip = first
        self._last_t, self._direction, self._moment_deg_s = first.t, 0, 0.0

    def add(self, t: float, angle_deg: float, across_deg: float, bearing_deg: float) -> Swing | None:
        """The swing that this frame shows to be over."""
        moved_deg, last_t, self._last_t = angle_deg - self._tip.angle_deg, self._last_t, t
        direction = (moved_deg >= STEP_DEG) - (moved_deg <= -STEP_DEG)
        if not direction and t - self._tip.t < STALL_S:
            return None
        ended = None
        if direction != self._direction:
            ended = self._swing()
            self._start, self._direction, self._moment_deg_s = self._tip, direction, 0.0
        self._moment_deg_s += abs(moved_deg) * (last_t + t) / 2
        self._tip = Sample(t, angle_deg, across_deg, bearing_deg)
        return ended

    @property
    def resting(self) -> bool:
        return not self._direction or abs(self._tip.angle_deg - self._start.angle_deg) < LEAST_DEG

    def _swing(self) -> Swing | None:
        start, tip = self._start, self._tip
        turn_deg = abs(tip.angle_deg - start.angle_deg)
        size_deg = turn_deg - SIGHT_SHARE * abs(tip.bearing_deg - start.bearing_deg)
        if not self._direction or size_deg < LEAST_DEG:
            return None
        return Swing(self._moment_deg_s / turn_deg, self._direction, size_deg, abs(tip.across_deg - start.across_deg))
