"""The networks that label a face's parts, and how often they may be asked."""

import math

from ...core.tuning import Tuning
from ...face.eye_marker import EyeMarker
from .scout import Scout


class Allowance:
    """Lessons that all faces share. The fewer are left, the more novel a look must be to get one."""

    def __init__(self, a_second: float, saved: float, novelty: float) -> None:
        self._a_second, self._saved, self._novelty = a_second, saved, novelty
        self._full_t = -math.inf

    def grants(self, t: float, novelty: float) -> bool:
        if novelty < self._novelty:
            return False
        left = self._saved - max(self._full_t - t, 0) * self._a_second
        if left < 1 or novelty * (left / self._saved) ** 0.7 < self._novelty:
            return False
        self._full_t = max(self._full_t, t) + 1 / self._a_second
        return True


class Teacher:
    """Without an eye network, the landmark network labels the eyes too."""

    def __init__(self, scout: Scout, eye_network: bytes | None, tuning: Tuning) -> None:
        self.scout, self.eye_marker = scout, EyeMarker(eye_network) if eye_network else None
        self.faces = Allowance(tuning.face_lessons_a_second, tuning.saved_lessons, tuning.novel_mouth)
        self.eyes = Allowance(tuning.eye_lessons_a_second, tuning.saved_lessons, tuning.novel_eyes)
