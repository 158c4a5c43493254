"""Speech, from the lips alone: they open and close again and again, where an expression is made and held."""

import math

STROKE_MM = 1.3  # the least opening or closing
TURN_MM = 0.12  # and more for each degree that the head has just turned
STROKE_S = 0.6  # the lips move at least this often
STROKES = 3  # in a row
PAUSE_S = 1.1  # a longer one ends the speech


class Speech:
    def __init__(self) -> None:
        self._extreme_mm, self._direction = math.nan, 0
        self._slack_mm = 0.0  # what the turning since that extreme could account for
        self._strokes = 0
        self._t = self._stroke_t = self._spoke_t = -math.inf

    def speaking(self, t: float, gap_mm: float | None, turned_deg: float) -> bool:
        """`gap_mm` is between the lips, if they show. The head has `turned_deg` since the last frame."""
        self._slack_mm, self._t = self._slack_mm * math.exp((self._t - t) / STROKE_S) + TURN_MM * turned_deg, t
        if gap_mm is None or math.isnan(self._extreme_mm):
            self._extreme_mm, self._direction, self._slack_mm = math.nan if gap_mm is None else gap_mm, 0, 0.0
        elif (moved_mm := gap_mm - self._extreme_mm) * self._direction > 0:
            self._extreme_mm, self._slack_mm = gap_mm, 0.0
        elif abs(moved_mm) > STROKE_MM + self._slack_mm:
            self._extreme_mm, self._direction, self._slack_mm = gap_mm, 1 if moved_mm > 0 else -1, 0.0
            self._strokes, self._stroke_t = 1 + self._strokes * (t - self._stroke_t < STROKE_S), t
            if self._strokes >= STROKES - (t - self._spoke_t < PAUSE_S):
                self._spoke_t = t
        return t - self._spoke_t < PAUSE_S
