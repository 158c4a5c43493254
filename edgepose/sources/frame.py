"""What every source gives."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from ..core.arrays import Image
from ..core.camera import Camera


class Frame(NamedTuple):
    image: Image
    t: float
    camera: Camera | None = None  # if the source knows its lens
    colour: Callable[[], Image] | None = None  # if `image` is only the luma of a colour picture


class Capture(Protocol):
    """An open camera. `read` waits for the next frame, and raises within seconds if none comes."""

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
