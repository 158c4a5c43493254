"""Blinks, and eyes that are kept shut."""

from ..core.pose import Event, Pose

SHUT = 0.5  # both eyes: a wink is neither
BLINK_S = 0.5  # the longest
OPEN_S = 0.08  # lids that flicker about the threshold have not opened
UNSEEN_S = 0.5  # eyes that are hidden for this long are no longer known to be shut


class Lids:
    def __init__(self, track: int) -> None:
        self._track = track
        self.kept_shut = False
        self._closed_t: float | None = None  # the first frame of the present closure
        self._opened_t: float | None = None  # the first open frame after it
        self._shut_t = 0.0  # its last frame

    def observe(self, face: Pose) -> Event | None:
        t = face.t
        if face.eyes is not None and min(face.eyes) > SHUT:
            self._closed_t = t if self._closed_t is None else self._closed_t
            self._shut_t, self._opened_t = t, None
            if self.kept_shut or t - self._closed_t < BLINK_S:
                return None
            self.kept_shut = True
            return Event("eyes_shut", self._track, t - self._closed_t)
        if self._closed_t is None:
            return None
        if self._opened_t is None and face.eyes is None:
            return self.end() if t - self._shut_t > UNSEEN_S else None
        self._opened_t = t if self._opened_t is None else self._opened_t
        if t - self._opened_t < OPEN_S:
            return None
        event = Event("eyes_opened" if self.kept_shut else "blink", self._track, self._opened_t - self._closed_t)
        self.kept_shut, self._closed_t = False, None
        return event

    def end(self) -> Event | None:
        """The eyes are out of sight. A closure whose end was not seen is no blink."""
        closed_t, kept_shut, self._closed_t, self.kept_shut = self._closed_t, self.kept_shut, None, False
        if closed_t is None or not kept_shut:
            return None
        return Event("eyes_opened", self._track, self._shut_t - closed_t, reason="the eyes are out of sight")
