"""How well a face must fit to be taken for the enrolled person.

Fit tells a face from no face, but one threshold cannot tell people apart: the enrolled person on another day can
fit as badly as a stranger. So the bar depends on how well they fitted just before, and on continuity.
"""

import math
from collections import deque

from ..core.tuning import SAME_TRACK_S, Tuning

Position = tuple[float, float, float]
View = tuple[float, float]
CONTINUOUS_S = 0.7  # a face found again this soon and this near is the same one
CONTINUOUS_MM = 120
_WALK_MM_S = 1000
_RISE_S, _FALL_S = 0.5, 4.0  # a hand, or a moment of bad light, must not lower what is expected
_LATELY_S = 0.3
_RELAX_S = 60.0  # the light may change while someone is away
CLEARLY_BETTER = 0.1
_VISITOR_S = 1.0
_VISITOR_LOOKS = 4


def merit_of(fit: float, view_deg: View) -> float:
    """The fit, allowing for how it falls with the view for everyone."""
    return fit / (1 - 0.005 * min(math.hypot(*view_deg), 55))


def _apart_mm(a_mm: Position, b_mm: Position) -> float:
    """Distance, leaving out as much difference in depth as a far face's noise can make."""
    scale = b_mm[2] / a_mm[2]
    depth_mm = max(abs(a_mm[2] - b_mm[2]) - 0.08 * b_mm[2], 0)
    return math.hypot(a_mm[0] * scale - b_mm[0], a_mm[1] * scale - b_mm[1], depth_mm)


class Standing:
    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.usual = 0.0  # merit of the face being tracked
        self._lately, self._view_deg = 0.0, (0.0, 0.0)
        self.sure = False  # whether that face has ever fitted as no stranger does
        self._last: tuple[float, Position] | None = None
        self._refused: deque[tuple[float, Position, float]] = deque(maxlen=64)

    def observe(self, t: float, position_mm: Position, merit: float, view_deg: View) -> None:
        step_s = 1e9 if self._last is None else min(abs(t - self._last[0]), 0.2)
        self.usual += (merit - self.usual) * min(step_s / (_RISE_S if merit > self.usual else _FALL_S), 1)
        share, (yaw_deg, pitch_deg) = min(step_s / _LATELY_S, 1), self._view_deg
        self._lately += (merit - self._lately) * share
        self._view_deg = yaw_deg + (view_deg[0] - yaw_deg) * share, pitch_deg + (view_deg[1] - pitch_deg) * share
        self.sure = self.sure or self.usual >= self._tuning.sure_merit
        self._last = t, position_mm

    def continues(self, t: float, position_mm: Position) -> bool:
        if self._last is None:
            return False
        return 0 <= t - self._last[0] < CONTINUOUS_S and _apart_mm(position_mm, self._last[1]) < CONTINUOUS_MM

    def keeps_track(self, t: float, position_mm: Position) -> bool:
        if self._last is None or not 0 <= (away_s := t - self._last[0]) < SAME_TRACK_S:
            return False
        return _apart_mm(position_mm, self._last[1]) < CONTINUOUS_MM + _WALK_MM_S * away_s

    def slumped(self, merit: float) -> bool:
        return merit < 0.65 * self.usual

    def plunged(self, merit: float, view_deg: View) -> bool:
        """A sudden fall that no quick turn explains."""
        return merit < 0.7 * self._lately and math.dist(view_deg, self._view_deg) < 22

    def recovered(self, merit: float) -> bool:
        return merit >= 0.88 * self.usual

    def foreign(self, merit: float, best_landmarks_fit: float, view_deg: View) -> bool:
        """A hand spoils some landmarks and leaves the others perfect. Another face spoils them all, and at once."""
        return best_landmarks_fit < (0.93 if self.plunged(merit, view_deg) else 0.62) * self.usual

    def outdone_by(self, merit: float) -> bool:
        return merit > self.usual + CLEARLY_BETTER

    def admits(self, t: float, position_mm: Position, merit: float) -> bool:
        """Whether a face that does not continue the last one may be the person."""
        tuning = self._tuning
        if self._last is None or merit < tuning.acquire_merit:
            return merit >= tuning.acquire_merit
        relaxed = min(abs(t - self._last[0]) / _RELAX_S, 1)
        bar = min(
            tuning.return_share * self.usual,
            tuning.strict_merit + relaxed * (tuning.stranger_merit - tuning.strict_merit),
        )
        # A visitor who stays gets many tries, and must not get in on a lucky one.
        before = [
            earlier
            for then, place_mm, earlier in self._refused
            if abs(t - then) < _VISITOR_S and _apart_mm(place_mm, position_mm) < CONTINUOUS_MM
        ]
        if len(before) >= _VISITOR_LOOKS:
            bar = max(bar, min(sum(before) / len(before) + CLEARLY_BETTER, 0.95 * self.usual))
        if merit < bar:
            self._refused.append((t, position_mm, merit))
        return merit >= bar
