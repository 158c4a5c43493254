"""Keep an eye on a face that may be a lost person's, but is too blurred to tell."""

import math

from ..core.arrays import Floats
from ..face.detector import Detection

_MIN_SCORE = 0.6  # furniture seldom reaches it
_FRESH_S = 0.2
_BLURRING_SIZES_S = 1.0  # a speed, in widths of the face


class Lead:
    def __init__(self) -> None:
        self._last: tuple[float, Detection, Floats] | None = None
        self._moved_t = -math.inf

    def note(self, t: float, found: Detection, face_mm: Floats) -> None:
        """A face that was refused. While one is in sight, others are passed over."""
        if found.score < _MIN_SCORE:
            return
        at_rest = False
        if fresh := self._fresh(t):
            then, last, _ = fresh
            if t == then or not found.overlaps(last):
                return
            at_rest = math.dist(found.centre_px, last.centre_px) <= _BLURRING_SIZES_S * (t - then) * last.size_px
        self._last, self._moved_t = (t, found, face_mm), self._moved_t if at_rest else t

    def face_mm(self, t: float) -> Floats | None:
        """Where to look next, in the camera's frame."""
        return fresh[2] if (fresh := self._fresh(t)) else None

    def blurs(self, t: float, found: Detection) -> bool:
        """Whether this is the face, and it has not yet come to rest."""
        return self._last is not None and 0 <= t - self._moved_t < _FRESH_S and found.overlaps(self._last[1])

    def _fresh(self, t: float) -> tuple[float, Detection, Floats] | None:
        return self._last if self._last and 0 <= t - self._last[0] < _FRESH_S else None
