"""What every source gives."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from ..core.arrays import Image
from ..core.camera import Camera

REPEAT_LIMIT_S = 2.0


class Frame(NamedTuple):
    image: Image
    t: float
    camera: Camera | None = None  # if the source knows its lens
    colour: Callable[[], Image] | None = None  # if `image` is only the luma of a colour picture
    file: str | None = None  # its name, if it is a picture of its own


class StuckCameraError(OSError):
    """A failure that may last as long as this process does."""


class Capture(Protocol):
    """An open camera. `read` waits for the next frame, and raises within seconds if none comes."""

    repeat_limit_s: float  # it has frozen if it gives one picture for longer

    def read(self) -> Frame: ...
    def close(self) -> None: ...


class CameraSettings(NamedTuple):
    """None leaves a control to the camera."""

    width: int = 640
    height: int = 480
    fps: float = 30.0
    exposure_ms: float | None = None
    gain: float | None = None
    exposure_stops: float | None = None
    focus_m: float = 0.7
    mains_hz: int | None = None
    password_file: Path | None = None

    @property
    def timeout_s(self) -> float:
        """For a frame. A camera that starts throws away up to eight, while its exposure settles."""
        return 2 + 10 / self.fps
