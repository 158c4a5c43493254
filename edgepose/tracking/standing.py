"""How well a face must fit to be taken for the enrolled person.

Fit tells a face from no face, but one threshold cannot tell people apart: the enrolled person on another day can
fit as badly as a stranger. So the bar depends on how well they fitted just before, and on continuity.
"""

import math
from collections import deque

from ..tuning import Tuning

Position = tuple[float, float, float]
CONTINUOUS_S = 0.7  # a face found again this soon and this near is the same one
CONTINUOUS_MM = 120
_RISE_S, _FALL_S = 0.5, 10.0  # a hand, or a moment of bad light, must not lower what is expected
_LATELY_S = 0.3
_STRICT_BAR, _RELAX_S = 0.72, 60.0  # the light may change while someone is away
_CLEARLY_BETTER = 0.1
_VISITOR_S = 1.0
_VISITOR_LOOKS = 4


def merit_of(fit: float, view_deg: tuple[float, float]) -> float:
    """The fit, allowing for how it falls with the view for everyone."""
    return fit / (1 - 0.005 * min(math.hypot(*view_deg), 55))


class Standing:
    def __init__(self, tuning: Tuning) -> None:
        self._tuning = tuning
        self.usual = 0.0  # merit of the face being tracked
        self._lately = 0.0
        self.sure = False  # whether that face has ever fitted as no stranger does
        self._last: tuple[float, Position] | None = None
        self._refused: deque[tuple[float, Position, float]] = deque(maxlen=64)

    def observe(self, t: float, position_mm: Position, merit: float) -> None:
        step_s = 1e9 if self._last is None else min(abs(t - self._last[0]), 0.2)
        self.usual += (merit - self.usual) * min(step_s / (_RISE_S if merit > self.usual else _FALL_S), 1)
        self._lately += (merit - self._lately) * min(step_s / _LATELY_S, 1)
        self.sure = self.sure or self.usual >= self._tuning.sure_merit
        self._last = t, position_mm

    def continues(self, t: float, position_mm: Position) -> bool:
        if self._last is None:
            return False
        return 0 <= t - self._last[0] < CONTINUOUS_S and math.dist(position_mm, self._last[1]) < CONTINUOUS_MM

    def slumped(self, merit: float) -> bool:
        return merit < 0.65 * self.usual

    def recovered(self, merit: float) -> bool:
        return merit >= 0.88 * self.usual

    def foreign(self, merit: float, best_landmarks_fit: float) -> bool:
        """A hand spoils some landmarks and leaves the others perfect. Another face spoils them all, and at once."""
        return best_landmarks_fit < (0.93 if merit < 0.7 * self._lately else 0.7) * self.usual

    def outdone_by(self, merit: float) -> bool:
        return merit > self.usual + _CLEARLY_BETTER

    def admits(self, t: float, position_mm: Position, merit: float) -> bool:
        """Whether a face that does not continue the last one may be the person."""
        tuning = self._tuning
        if self._last is None or merit < tuning.acquire_merit:
            return merit >= tuning.acquire_merit
        relaxed = min(abs(t - self._last[0]) / _RELAX_S, 1)
        bar = min(tuning.return_share * self.usual, _STRICT_BAR + relaxed * (tuning.stranger_merit - _STRICT_BAR))
        # A visitor who stays gets many tries, and must not get in on a lucky one.
        before = [
            earlier
            for then, place_mm, earlier in self._refused
            if abs(t - then) < _VISITOR_S and math.dist(place_mm, position_mm) < CONTINUOUS_MM
        ]
        if len(before) >= _VISITOR_LOOKS:
            bar = max(bar, min(sum(before) / len(before) + _CLEARLY_BETTER, 0.95 * self.usual))
        if merit < bar:
            self._refused.append((t, position_mm, merit))
        return merit >= bar
