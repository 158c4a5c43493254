"""Ease from one enrolment's idea of a pose to another's: each has its own zero and its own scale."""

import math

import numpy as np

from ..core.geometry import Placement, quaternion_of, rotation_about
from ..kernels.head import Head

EASE_S = 2.0


class Handover:
    def __init__(self, old: Head, new: Head, t: float) -> None:
        before, after = Placement.of(old), Placement.of(new)
        turn = quaternion_of(after.rotation.T @ before.rotation)
        self._turn_rad = 2 * turn[:3] / np.sinc(np.arccos(min(turn[3], 1)) / np.pi)
        self._shift_mm, self._t = before.position_mm - after.position_mm, t

    def over(self, t: float) -> bool:
        return not 0 <= t - self._t < EASE_S

    def apply(self, head: Head, t: float) -> Head:
        share = 0 if self.over(t) else 0.5 + 0.5 * math.cos(math.pi * (t - self._t) / EASE_S)
        rotation, position_mm = Placement.of(head)
        quaternion = quaternion_of(rotation @ rotation_about(share * self._turn_rad))
        eased = Head(quaternion, position_mm + share * self._shift_mm, head.expression)
        eased.match_sign(head)
        return eased
