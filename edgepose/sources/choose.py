"""Tell from its name what kind of source is meant."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from ..core.errors import InputError
from ..system.files import opencv_name
from .address import FORM, is_address, may_hold_password, public_name, with_password
from .frame import CameraSettings, Capture
from .live import LiveSource
from .opencv import StreamCapture, V4l2Capture, WebcamCapture
from .picamera import PiCapture


def _attached_opener(source: str, settings: CameraSettings) -> Callable[[], Capture] | None:
    if match := re.fullmatch(r"picamera2?(?::([0-9]))?", source):
        return lambda: PiCapture(int(match[1] or 0), settings)
    if re.fullmatch(r"[0-9]{1,2}", source):
        if sys.platform != "linux":
            return lambda: WebcamCapture(int(source), settings)
        return lambda: V4l2Capture(Path(f"/dev/video{source}"), settings)
    if source.startswith("/dev/") and not source.startswith("/dev/shm/"):
        return lambda: V4l2Capture(Path(source), settings)
    return None


def names_a_file(source: str) -> bool:
    return not is_address(source) and _attached_opener(source, CameraSettings()) is None


def camera_opener(source: str, settings: CameraSettings) -> Callable[[], Capture] | None:
    """What opens the camera that `source` names; None if it names a file or folder."""
    if is_address(source):
        address = opencv_name(with_password(source, settings.password_file))
        return lambda: StreamCapture(address)
    opener = _attached_opener(source, settings)
    if opener is None and may_hold_password(source) and not Path(source).exists():
        raise InputError(f"the source is neither a file nor a stream's address, which is {FORM}")
    return opener


def open_camera(source: str, settings: CameraSettings) -> LiveSource:
    opener = camera_opener(source, settings)
    if opener is None:
        raise InputError(f"{source} is not a camera: give its number, its /dev path, its URL, or picamera")
    return LiveSource(f"camera {public_name(source)}", opener, settings.fps)
