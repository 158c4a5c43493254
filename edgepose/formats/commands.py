"""The commands that a device takes, and their text."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from ..core.errors import InputError

Recentre = Literal["recentre", "reset"]
Target = Literal["camera", "screen", "reset"]
RECENTRES: tuple[Recentre, ...] = get_args(Recentre)  # both in the order of their serial codes
TARGETS: tuple[Target, ...] = get_args(Target)


class Calibrate(NamedTuple):
    """The primary face looks into the camera or at (x, y) on the screen; or its calibration is to be forgotten."""

    target: Target
    x: float = 0.0
    y: float = 0.0

    def __str__(self) -> str:
        return {"camera": "calibrate", "screen": f"calibrate {self.x} {self.y}"}.get(self.target, "calibrate reset")


class Mount(NamedTuple):
    """How the camera is turned at present: to its left, down and clockwise."""

    yaw_deg: float
    pitch_deg: float
    roll_deg: float

    def __str__(self) -> str:
        return "mount {:.3f} {:.3f} {:.3f}".format(*self)


Command = Recentre | Calibrate | Mount


class PointError(InputError):
    """A calibration was asked for, on something that is no point."""


Listener = Callable[[Command | PointError], None]  # a sender of a bad point is waiting for an answer too


def checked_point(screen_xy: Sequence[float | str]) -> tuple[float, float]:
    try:
        x, y = map(float, screen_xy)
        if 0 <= x <= 1 and 0 <= y <= 1:
            return x, y
    except (TypeError, ValueError, OverflowError):
        pass
    raise PointError("a point to calibrate on is two numbers, from 0 0 at the screen's top left to 1 1")


def checked_mount(angles_deg: Sequence[float | str]) -> Mount:
    try:
        mount = Mount(*map(float, angles_deg))
        if all(abs(angle_deg) <= 360 for angle_deg in mount):
            return mount
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError("a camera's orientation is its yaw, pitch and roll, each from -360 to 360 degrees")


def parse_command(text: str) -> Command:
    """The error never repeats the text, which anyone may have sent."""
    match text.lower().split(maxsplit=3):
        case ["recentre" | "recenter"]:
            return "recentre"
        case ["reset"]:
            return "reset"
        case ["calibrate"]:
            return Calibrate("camera")
        case ["calibrate", "reset"]:
            return Calibrate("reset")
        case ["calibrate", *point]:
            return Calibrate("screen", *checked_point(point))
        case ["mount", *angles_deg]:
            return checked_mount(angles_deg)
    raise InputError("the commands are: recentre, reset, calibrate [X Y | reset], mount YAW PITCH ROLL")
