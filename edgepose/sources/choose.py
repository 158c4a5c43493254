"""Tell from its name what kind of source is meant."""

import re
from collections.abc import Callable
from pathlib import Path

from ..core.errors import InputError
from ..system.files import opencv_name
from .frame import CameraSettings, Capture
from .live import LiveSource
from .opencv import open_stream, open_v4l2
from .picamera import PiCapture

_STREAMS = ("rtsp", "rtsps", "http", "https")


def camera_opener(source: str, settings: CameraSettings) -> Callable[[], Capture] | None:
    """What opens the camera that `source` names; None if it names a file or folder."""
    if match := re.fullmatch(r"picamera2?(?::([0-9]))?", source):
        return lambda: PiCapture(int(match[1] or 0), settings)
    if re.fullmatch(r"[0-9]{1,2}", source):
        return lambda: open_v4l2(Path(f"/dev/video{source}"), settings)
    if source.startswith("/dev/") and not source.startswith("/dev/shm/"):
        return lambda: open_v4l2(Path(source), settings)
    scheme, is_url, _ = source.partition("://")
    if is_url and scheme not in _STREAMS:
        raise InputError(f"a stream's address must begin with {', '.join(f'{each}://' for each in _STREAMS)}")
    return (lambda: open_stream(opencv_name(source))) if is_url else None


def open_camera(source: str, settings: CameraSettings) -> LiveSource:
    opener = camera_opener(source, settings)
    if opener is None:
        raise InputError(f"{source} is not a camera: give its number, its /dev path, its URL, or picamera")
    return LiveSource(f"camera {public_name(source)}", opener, settings.fps)


def public_name(source: str) -> str:
    """The source as it may be logged: cameras take passwords before the host, in the path and in the query."""
    scheme, is_url, rest = source.partition("://")
    return f"{scheme}://{re.split('[/?#]', rest.rpartition('@')[2])[0]}" if is_url else source
