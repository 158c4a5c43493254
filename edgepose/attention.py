"""What people are doing, from their poses: where they look, and debounced events. No input or output here."""

import math
from dataclasses import dataclass, field

from .pose import Event, Pose
from .reference import Reference, rotate
from .tracking.standing import SAME_TRACK_S

ARRIVED_S = 0.3
LEFT_S = SAME_TRACK_S  # by then their number cannot come back
LOOKING_S, LOOKED_AWAY_S = 0.3, 0.5
LOOKING_DEG, LOOKED_AWAY_DEG = 20.0, 26.0  # off the camera, when there is no screen
SCREEN_MARGIN, AWAY_MARGIN = 0.1, 0.2  # shares of the screen
NOD_DEG, SHAKE_DEG = 7.0, 10.0  # the least swing
SWING_S = 0.6  # the slowest
GESTURE_GAP_S = 1.0


@dataclass(frozen=True)
class Screen:
    """An upright screen in the plane z = 0 of `mount`'s frame.

    `camera_at_m` is where that frame's origin lies: right of and below the top left corner, as a viewer sees it.
    """

    width_m: float
    height_m: float
    camera_at_m: tuple[float, float] | None = None  # the middle of the top edge
    mount: Reference = field(default_factory=Reference)

    def pointed_at(self, pose: Pose) -> tuple[float, float] | None:
        """Where the nose points, from (0, 0) at the top left to (1, 1). `pose` is in the camera's frame."""
        pose = self.mount.apply(pose)
        if pose.quaternion is None or pose.position_m is None:
            return None
        (x, y, z), (dx, dy, dz) = pose.position_m, rotate(pose.quaternion, (0, 0, -1))
        if dz > -0.05 or z <= 0:
            return None
        right_m, down_m = self.camera_at_m or (self.width_m / 2, 0)
        # The camera's right is the viewer's left.
        return (right_m - (x - dx * z / dz)) / self.width_m, (down_m + y - dy * z / dz) / self.height_m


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


class _Visit:
    def __init__(self, pose: Pose) -> None:
        self.track = pose.track
        self.first_t = self.last_t = self._look_t = self._agreed_t = pose.t
        self.arrived = self._looking = False
        self._gesture_t = -math.inf
        self._restart_swings(pose)

    def _restart_swings(self, pose: Pose) -> None:
        self._nods, self._shakes = (
            _Swings(NOD_DEG, pose.pitch_deg or 0, pose.t),
            _Swings(SHAKE_DEG, pose.yaw_deg or 0, pose.t),
        )

    def _looks(self, pose: Pose, screen: Screen | None) -> bool:
        if screen is None:
            return (pose.off_camera_deg or 0) < (LOOKED_AWAY_DEG if self._looking else LOOKING_DEG)
        reach = 0.5 + (AWAY_MARGIN if self._looking else SCREEN_MARGIN)
        return pose.screen_xy is not None and all(abs(share - 0.5) < reach for share in pose.screen_xy)

    def observe(self, pose: Pose, screen: Screen | None, events: list[Event]) -> None:
        t = self.last_t = pose.t
        if not self.arrived and t - self.first_t >= ARRIVED_S:
            self.arrived = True
            events.append(Event("arrived", self.track))
        if self._looks(pose, screen) == self._looking:
            self._agreed_t = t
        elif self.arrived and t - self._agreed_t >= (LOOKED_AWAY_S if self._looking else LOOKING_S):
            events.append(self._turn_over(self._agreed_t))
            self._agreed_t = t
        self._nods.add(pose.pitch_deg or 0, t)
        self._shakes.add(pose.yaw_deg or 0, t)
        # A glance to the side and back is two swings, so a shake needs three.
        for name, swings, least, other in ("nod", self._nods, 2, self._shakes), ("shake", self._shakes, 3, self._nods):
            if swings.count >= least and swings.travel_deg > 1.5 * other.travel_deg:
                if self.arrived and t - self._gesture_t > GESTURE_GAP_S:
                    events.append(Event(name, self.track))
                self._gesture_t = t  # a long bout is one gesture
                swings.count -= 1

    def _turn_over(self, t: float) -> Event:
        self._looking, began_t, self._look_t = not self._looking, self._look_t, t
        return Event("looking", self.track) if self._looking else Event("looked_away", self.track, t - began_t)

    def end(self, events: list[Event]) -> None:
        if self._looking:
            events.append(self._turn_over(self.last_t))
        if self.arrived:
            events.append(Event("left", self.track, self.last_t - self.first_t))


class Attention:
    """Give it each pose, in the camera's frame. Without a screen, "looking" means at the camera."""

    def __init__(self, screen: Screen | None = None) -> None:
        self._screen = screen
        self._visits: dict[int, _Visit] = {}

    def update(self, pose: Pose) -> tuple[Pose, tuple[Event, ...]]:
        """The pose with `screen_xy` filled in, and what has just happened."""
        if self._screen is not None:
            others = tuple(other._replace(screen_xy=self._screen.pointed_at(other)) for other in pose.others)
            pose = pose._replace(screen_xy=self._screen.pointed_at(pose), others=others)
        events: list[Event] = []
        for visit in [visit for visit in self._visits.values() if not 0 <= pose.t - visit.last_t <= LEFT_S]:
            self._visits.pop(visit.track).end(events)
        for face in pose.faces:
            if face.track not in self._visits:
                self._visits[face.track] = _Visit(face)
            self._visits[face.track].observe(face, self._screen, events)
        return pose, tuple(events)
