"""How near, and for how long, somebody must be to count."""

import math
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.pose import Event, Pose

DISTANCE_LIMITS_M, TIME_LIMITS_S = (0.1, 100), (0.05, 600)
MARGIN = 1.15  # who is inside a zone leaves it this much further out: a distance wavers, and so do people
CROSSING_S = 0.3


@dataclass(frozen=True)
class Zones:
    """Distances are from the camera to the head."""

    visitor_m: float | None = None  # anybody further off gives no events
    near_m: float | None = None  # for `came_near` and `went_away`; `visitor_m` unless it is given
    dwell_s: float = 0.3  # before `arrived`
    look_s: float = 0.3  # before `looking`
    look_away_s: float = 0.5  # before `looked_away`

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least, most = DISTANCE_LIMITS_M if name.endswith("_m") else TIME_LIMITS_S
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least:g} to {most:g}")
        if self.near_m and self.visitor_m and self.near_m > self.visitor_m:
            raise InputError("only a visitor can come near, so near_m must not be over visitor_m")


def within(face: Pose, limit_m: float | None, was_within: bool) -> bool:
    if limit_m is None:
        return True
    return face.position_m is not None and math.hypot(*face.position_m) <= limit_m * (MARGIN if was_within else 1)


class Nearness:
    """Whether a visitor is near. It lasts while they are hidden: who turns to a friend has not gone away."""

    def __init__(self, face: Pose, zones: Zones) -> None:
        self._track, self._near_m = face.track, zones.near_m or zones.visitor_m
        self._near = False
        self._began_t = self._last_t = face.t
        self._crossed_t: float | None = None  # since when it has been seen on the other side

    def observe(self, face: Pose, arrived: bool) -> Event | None:
        if self._near_m is None:
            return None
        self._last_t = face.t
        if within(face, self._near_m, self._near) == self._near:
            self._crossed_t = None
        elif self._crossed_t is None:
            self._crossed_t = face.t
        elif arrived and face.t - self._crossed_t >= CROSSING_S:
            return self._turn_over(self._crossed_t)
        return None

    def end(self) -> Event | None:
        return self._turn_over(self._last_t) if self._near else None

    def _turn_over(self, t: float) -> Event:
        began_t, self._began_t = self._began_t, t
        self._near, self._crossed_t = not self._near, None
        return Event("came_near", self._track) if self._near else Event("went_away", self._track, t - began_t)
