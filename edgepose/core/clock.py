"""Time that never runs back."""

import math


class SteadyClock:
    """A caller's clock may be set back. From then on, this one runs ahead of it."""

    def __init__(self) -> None:
        self._steady_t, self.ahead_s = -math.inf, 0.0

    def steady(self, t: float) -> float:
        if t + self.ahead_s < self._steady_t:
            self.ahead_s = self._steady_t - t
        else:
            self._steady_t = t + self.ahead_s
        return self._steady_t
