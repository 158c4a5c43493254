"""The record that the tracker gives for each frame. docs/messages.md defines the frames and signs."""

from typing import Literal, NamedTuple

State = Literal["tracking", "searching", "dark", "no_camera"]
STATES: tuple[State, ...] = ("tracking", "searching", "dark", "no_camera")  # in the order of their serial codes


class Expression(NamedTuple):
    """0 as enrolled, about 1 at full, negative the other way."""

    jaw_open: float
    lip_stretch: float
    lip_corner: float
    upper_lip: float
    brow_raise: float
    eyes_closed: float


class Pose(NamedTuple):
    """One frame's result. Unless `state` is "tracking", the fields from `quaternion` to `screen_xy` are None.

    It describes the primary face. `others` has a Pose for each further one.
    """

    frame: int
    t: float
    state: State
    track: int
    confidence: float
    quaternion: tuple[float, float, float, float] | None = None
    position_m: tuple[float, float, float] | None = None
    yaw_deg: float | None = None
    pitch_deg: float | None = None
    roll_deg: float | None = None
    expression: Expression | None = None
    name: str | None = None
    off_camera_deg: float | None = None
    screen_xy: tuple[float, float] | None = None
    others: tuple["Pose", ...] = ()
    compute_ms: float = 0.0

    @property
    def faces(self) -> tuple["Pose", ...]:
        """Every face that is being tracked, the primary one first."""
        return (self, *self.others) if self.state == "tracking" else self.others


class Event(NamedTuple):
    """Something that happened at one frame."""

    name: str
    track: int = 0
    duration_s: float = 0.0
