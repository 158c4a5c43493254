"""Who arrives, looks and leaves: debounced events from poses."""

from ..core.pose import Event, Pose
from ..core.tuning import REMEMBER_S
from .gestures import Gestures
from .screen import Screen

ARRIVED_S = 0.3
LOOKING_S, LOOKED_AWAY_S = 0.3, 0.5
LOOKING_DEG, LOOKED_AWAY_DEG = 20.0, 26.0  # off the camera, when there is no screen
SCREEN_MARGIN, AWAY_MARGIN = 0.1, 0.2  # shares of the screen


class _Visit:
    def __init__(self, pose: Pose) -> None:
        self.track = pose.track
        self.first_t = self.last_t = self._look_t = self._agreed_t = pose.t
        self.arrived = self._looking = False
        self._gestures = Gestures(pose.yaw_deg or 0, pose.pitch_deg or 0, pose.t)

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
        if (gesture := self._gestures.add(pose.yaw_deg or 0, pose.pitch_deg or 0, t)) and self.arrived:
            events.append(Event(gesture, self.track))

    def _turn_over(self, t: float) -> Event:
        self._looking, began_t, self._look_t = not self._looking, self._look_t, t
        return Event("looking", self.track) if self._looking else Event("looked_away", self.track, t - began_t)

    def end(self, events: list[Event]) -> None:
        if self._looking:
            events.append(self._turn_over(self.last_t))
        if self.arrived:
            events.append(Event("left", self.track, self.last_t - self.first_t))


class Attention:
    """Give it each pose, in the camera's frame. Without a screen, "looking" means at the camera.

    `remember_s` must be the tracker's: only after that long has somebody left for good.
    """

    def __init__(self, screen: Screen | None = None, remember_s: float = REMEMBER_S) -> None:
        self._screen, self._remember_s = screen, remember_s
        self._visits: dict[int, _Visit] = {}

    def update(self, pose: Pose) -> tuple[Pose, tuple[Event, ...]]:
        """The pose with `screen_xy` filled in, and what has just happened."""
        if self._screen is not None:
            others = tuple(other._replace(screen_xy=self._screen.pointed_at(other)) for other in pose.others)
            pose = pose._replace(screen_xy=self._screen.pointed_at(pose), others=others)
        events: list[Event] = []
        for visit in [visit for visit in self._visits.values() if not 0 <= pose.t - visit.last_t <= self._remember_s]:
            self._visits.pop(visit.track).end(events)
        for face in pose.faces:
            if face.living is False:
                continue
            if face.track not in self._visits:
                self._visits[face.track] = _Visit(face)
            self._visits[face.track].observe(face, self._screen, events)
        return pose, tuple(events)
