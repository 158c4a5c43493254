"""Nods and shakes."""

import math

NOD_DEG, SHAKE_DEG = 7.0, 10.0  # the least swing
SWING_S = 0.6  # the slowest
GESTURE_GAP_S = 1.0


class _Swings:
    """Counts quick swings of one angle in alternating directions."""

    def __init__(self, least_deg: float, angle_deg: float, t: float) -> None:
        self._least_deg, self._direction = least_deg, 0
        self._extreme_deg, self._extreme_t = angle_deg, t
        self.count, self.began_t, self.travel_deg = 0, t, 0.0

    def add(self, angle_deg: float, t: float) -> None:
        moved_deg = angle_deg - self._extreme_deg
        if t - self._extreme_t > SWING_S:
            self._direction, self.count, self.travel_deg, self.began_t = 0, 0, 0.0, t
        elif abs(moved_deg) >= self._least_deg and moved_deg * self._direction <= 0:
            self._direction, self.count = (1 if moved_deg > 0 else -1), self.count + 1
        elif moved_deg * self._direction <= 0.3:  # not going further
            return
        self.travel_deg += abs(moved_deg) if self._direction else 0
        self._extreme_deg, self._extreme_t = angle_deg, t


class Gestures:
    def __init__(self, yaw_deg: float, pitch_deg: float, t: float) -> None:
        self._nods, self._shakes = _Swings(NOD_DEG, pitch_deg, t), _Swings(SHAKE_DEG, yaw_deg, t)
        self._made_t = -math.inf

    def add(self, yaw_deg: float, pitch_deg: float, t: float) -> str | None:
        """The gesture that this frame completes."""
        self._nods.add(pitch_deg, t)
        self._shakes.add(yaw_deg, t)
        made = None
        # A glance to the side and back is two swings, so a shake needs three.
        for name, swings, least, other in ("nod", self._nods, 2, self._shakes), ("shake", self._shakes, 3, self._nods):
            if swings.count >= least and swings.travel_deg > 1.5 * other.travel_deg:
                if t - self._made_t > GESTURE_GAP_S:
                    made = name
                self._made_t = t  # a long bout is one gesture
                swings.count -= 1
        return made
