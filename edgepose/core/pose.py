"""The record that the tracker gives for each frame. docs/messages.md defines the frames and signs."""

from typing import Annotated, Literal, NamedTuple, get_args, get_type_hints

State = Literal["tracking", "searching", "dark", "no_camera"]
STATES: tuple[State, ...] = get_args(State)  # in the order of their serial codes


class OfFace(NamedTuple):
    """Marks a field of `Pose` that each face has. Its JSON follows from its type and these decimals."""

    decimals: int = 0


class Expression(NamedTuple):
    """0 for a relaxed face with open eyes, and for a part that is hidden; about 1 at full."""

    jaw_open: float
    lip_stretch: float
    lip_corner: float
    upper_lip: float
    brow_raise: float
    eyes_closed: float


class Pose(NamedTuple):
    """One frame's result. Unless `state` is "tracking", the fields that may be None are.

    It describes the primary face. `others` has a Pose for each further one.
    """

    frame: int
    t: float
    state: State
    track: Annotated[int, OfFace()]
    confidence: Annotated[float, OfFace(3)]
    quaternion: Annotated[tuple[float, float, float, float] | None, OfFace(6)] = None
    position_m: Annotated[tuple[float, float, float] | None, OfFace(5)] = None
    yaw_deg: Annotated[float | None, OfFace(3)] = None
    pitch_deg: Annotated[float | None, OfFace(3)] = None
    roll_deg: Annotated[float | None, OfFace(3)] = None
    expression: Annotated[Expression | None, OfFace(3)] = None
    name: Annotated[str | None, OfFace()] = None
    off_camera_deg: Annotated[float | None, OfFace(2)] = None
    screen_xy: Annotated[tuple[float, float] | None, OfFace(4)] = None
    others: tuple["Pose", ...] = ()
    compute_ms: float = 0.0
    living: Annotated[bool | None, OfFace()] = None
    gaze: Annotated[tuple[float, float, float] | None, OfFace(4)] = None
    gaze_xy: Annotated[tuple[float, float] | None, OfFace(4)] = None
    eyes: Annotated[tuple[float, float] | None, OfFace(3)] = None  # how far the person's left and right are closed
    looking: Annotated[bool | None, OfFace()] = None
    speaking: Annotated[bool | None, OfFace()] = None
    box_px: Annotated[tuple[float, float, float, float] | None, OfFace(1)] = None  # left, top, width and height
    awaited: tuple[int, ...] = ()  # tracks that are kept because the camera has turned away from them

    @property
    def faces(self) -> tuple["Pose", ...]:
        """Every face that is being tracked, the primary one first."""
        return (self, *self.others) if self.state == "tracking" else self.others


FACE_FIELDS = {
    name: hint for name, hint in get_type_hints(Pose, include_extras=True).items() if hasattr(hint, "__metadata__")
}


class Event(NamedTuple):
    """Something that happened at one frame."""

    name: str
    track: int = 0
    duration_s: float = 0.0
    strength: float | None = None  # of a nod or a shake, up to 1
    reason: str | None = None  # why a command failed
