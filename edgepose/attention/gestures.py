"""Nods and shakes. Talk and glances swing the head as far as they do, but not to and fro in a rhythm."""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

from ..core.geometry import inverse, rotate
from ..core.pose import Event, Pose
from .swings import Sample, Swing, Swings

SWINGS, TALKING_SWINGS = 4, 6  # a talker's head keeps time with the words, so it has to go on for longer
BEAT_S = 0.08, 0.5  # from one swing to the next: 1 to 6 Hz
MAX_BEAT_RATIO = 2.0  # between like halves of successive cycles; the two halves of one may differ
MAX_SIZE_RATIO = 4.0  # the swings out of and into rest are short
MAX_ACROSS = 0.5  # travel of the other angle, as a share
REST_S = 0.6  # parts one gesture from the next
TALK_LINGERS_S = 1.0
# One dip is a nod only if it is deep, turns at once as a glance does not, and has rest on both sides.
DIP_DEG, DIP_BEAT_S, DIP_SIZE_RATIO, DIP_REST_S = 9.0, (0.12, 0.36), 1.5, 0.4
DOWN, UP = 1, -1


class _Kind(NamedTuple):
    name: str
    least_deg: float  # the mean swing
    full_deg: float  # the mean swing of strength 1
    last_directions: tuple[int, ...]


_NOD = _Kind("nod", 6.5, 25.0, (UP,))  # the head dips and comes back; talk more often lifts the chin
_SHAKE = _Kind("shake", 10.0, 45.0, (1, -1))


def _mean_deg(swings: list[Swing]) -> float:
    return sum(swing.size_deg for swing in swings) / len(swings)


def _to_and_fro(swings: list[Swing], beat_s: tuple[float, float], size_ratio: float) -> bool:
    sizes_deg, beats_s = [swing.size_deg for swing in swings], [b.t - a.t for a, b in pairwise(swings)]
    return (
        all(a.direction != b.direction for a, b in pairwise(swings))
        and all(beat_s[0] <= each <= beat_s[1] for each in beats_s)
        and all(max(pair) <= MAX_BEAT_RATIO * min(pair) for pair in zip(beats_s, beats_s[2:], strict=False))
        and max(sizes_deg) <= size_ratio * min(sizes_deg)
        and sum(swing.across_deg for swing in swings) <= MAX_ACROSS * sum(sizes_deg)
    )


class _Bout:
    """One angle's swings since it last rested. However long, it is one gesture at most."""

    def __init__(self, kind: _Kind, first: Sample) -> None:
        self._kind, self.swings = kind, Swings(first)
        self._recent: deque[Swing] = deque(maxlen=TALKING_SWINGS)
        self.last_t, self._spent, self._talking = first.t, False, False

    def add(self, swing: Swing, talking: bool) -> list[Swing]:
        """The swings of the gesture that this one completes, if any."""
        if swing.t - self.last_t > REST_S:
            self._recent.clear()
            self._spent = False
        # A spoken "yes" starts with its nod, and must not count against it.
        self._talking = talking and (self._talking or len(self._recent) not in range(1, SWINGS))
        self._recent.append(swing)
        self.last_t = swing.t
        count = TALKING_SWINGS if self._talking else SWINGS
        return self._claim(count, self._kind.least_deg, BEAT_S, MAX_SIZE_RATIO)

    def lone_dip(self, t: float, other: "_Bout") -> list[Swing]:
        if len(self._recent) != 2 or self._talking or not DIP_REST_S < t - self.last_t < 2 * REST_S:
            return []
        if other.last_t > self._recent[0].t - DIP_REST_S or not (self.swings.resting and other.swings.resting):
            return []
        return self._claim(2, DIP_DEG, DIP_BEAT_S, DIP_SIZE_RATIO)

    def _claim(self, count: int, least_deg: float, beat_s: tuple[float, float], size_ratio: float) -> list[Swing]:
        swings = list(self._recent)[-count:]
        if self._spent or len(swings) < count or swings[-1].direction not in self._kind.last_directions:
            return []
        self._spent = _mean_deg(swings) >= least_deg and _to_and_fro(swings, beat_s, size_ratio)
        return swings if self._spent else []


class Gestures:
    """Of one face. The angles are taken from the line of sight, so they do not change when the camera turns."""

    def __init__(self) -> None:
        self._bouts: tuple[_Bout, _Bout] | None = None
        self._spoke_t = -math.inf

    def add(self, face: Pose) -> Event | None:
        """The gesture that this frame completes."""
        if face.quaternion is None or face.position_m is None:
            return None
        t, (right, down, ahead) = face.t, face.position_m
        x, y, z = rotate(inverse(face.quaternion), face.position_m)
        yaw_deg, pitch_deg = math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, z))
        pitch = t, pitch_deg, yaw_deg, math.degrees(math.atan2(down, ahead))
        yaw = t, yaw_deg, pitch_deg, math.degrees(math.atan2(right, ahead))
        if self._bouts is None:
            self._bouts = _Bout(_NOD, Sample(*pitch)), _Bout(_SHAKE, Sample(*yaw))
        if face.speaking:
            self._spoke_t = t
        (nods, shakes), talking = self._bouts, t - self._spoke_t < TALK_LINGERS_S
        pitched, yawed = nods.swings.add(*pitch), shakes.swings.add(*yaw)
        shake = shakes.add(yawed, talking) if yawed else []
        nod = nods.add(pitched, talking) if pitched else nods.lone_dip(t, shakes)
        if not (swings := nod or shake):
            return None
        kind = _NOD if nod else _SHAKE
        return Event(kind.name, face.track, strength=min(_mean_deg(swings) / kind.full_deg, 1.0))
