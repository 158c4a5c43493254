"""Each enrolment has its own idea of straight ahead, and its own scale. Publish one, without jumps."""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.geometry import Placement, rotvec_of
from ...core.tuning import Tuning
from ...kernels.head import Head
from ..evidence import Look, Reading

_EASE_S, _SHIFT_EASE_S = 0.15, 0.5
NO_TURN: Floats = np.zeros(3)
_MOST_LOOKS = 8.0  # older ones fade
_FRONTAL_DEG = 20.0  # the network understates a turn, so only a frontal face says where zero is


class Zero:
    """The turn from one enrolment's head frame to the landmark network's.

    Its mean is the enrolment's own error, which a `fixed` one keeps: users rely on a bundle's zero from day to day.
    A look that departs from the mean while the fit is poor shows a pose that an expression has pulled away.
    """

    def __init__(
        self, tuning: Tuning, fixed: bool = False, turn_rad: Floats | None = None, weight: float = 0.0
    ) -> None:
        self._tuning, self._fixed, self.weight = tuning, fixed, weight
        self.lasting_rad = self._mean_rad = NO_TURN if turn_rad is None else turn_rad
        self._pull: tuple[Floats, float] | None = None

    def _misfit(self, reading: Reading) -> float:
        """A part that fits perfectly holds the pose, whatever covers the rest."""
        tuning, fit = self._tuning, max(reading.fit, 1 - 3 * (1 - reading.clear_fit))
        return min(max((tuning.exact_fit - fit) / (tuning.exact_fit - tuning.face_fit - 0.1), 0), 1)

    def observe(self, turn_rad: Floats, look: Look, reading: Reading, step_deg: float = 0) -> None:
        """`step_deg` is how far the head has turned since the last frame, which blurs it."""
        tuning, misfit = self._tuning, self._misfit(reading)
        weight = look.clarity**2 * math.exp(-((look.turn_deg / _FRONTAL_DEG) ** 2)) * (1 - 0.8 * misfit)
        self.weight = min(self.weight + weight, _MOST_LOOKS)
        self._mean_rad = self._mean_rad + weight / (self.weight + 1e-3) * (turn_rad - self._mean_rad)
        if not self._fixed and math.degrees(math.dist(self._mean_rad, self.lasting_rad)) > tuning.zero_deg:
            self.lasting_rad = self._mean_rad
        pull_rad = turn_rad - (self._mean_rad if self._fixed else self.lasting_rad)
        noise_deg = (tuning.noise_deg + 0.7 * step_deg + tuning.agree_share * look.turn_deg) / look.clarity**1.5
        share = 1 - noise_deg**2 / (math.degrees(math.hypot(*pull_rad)) ** 2 + 1e-9)
        self._pull = (share * tuning.pull_share * pull_rad, max(misfit, 0.5)) if share > 0 and misfit else None

    def turn_rad(self, reading: Reading) -> Floats:
        """The pull goes as the fit comes back."""
        if self._pull is None:
            return self.lasting_rad
        return self.lasting_rad + self._pull[0] * min(self._misfit(reading) / self._pull[1], 1)


class Easing:
    """The offset that is added to the tracked head. It decays to the zero's turn, and no shift."""

    def __init__(self) -> None:
        self._t = -math.inf
        self.jump(NO_TURN)

    def jump(self, turn_rad: Floats) -> None:
        self._turn_rad: list[float] = turn_rad.tolist()  # not arrays, since they change in every frame
        self._shift_mm = [0.0, 0.0, 0.0]

    def bridge(self, old: Head, new: Head) -> None:
        """Make `new` come out as `old` would have."""
        before, after = Placement.of(old.offset(self._turn_rad, self._shift_mm)), Placement.of(new)
        self._turn_rad = rotvec_of(after.rotation.T @ before.rotation).tolist()
        self._shift_mm = (before.position_mm - after.position_mm).tolist()

    def shown(self, head: Head, turn_rad: Floats, t: float) -> Head:
        self._t, step_s = t, t - self._t
        (x, y, z), (to_x, to_y, to_z), left = self._turn_rad, turn_rad.tolist(), math.exp(-step_s / _EASE_S)
        self._turn_rad = [to_x + left * (x - to_x), to_y + left * (y - to_y), to_z + left * (z - to_z)]
        (x, y, z), left = self._shift_mm, math.exp(-step_s / _SHIFT_EASE_S)
        self._shift_mm = [left * x, left * y, left * z]
        return head.offset(self._turn_rad, self._shift_mm)
