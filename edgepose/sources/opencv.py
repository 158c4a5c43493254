"""USB and other V4L2 cameras, and network streams, through OpenCV."""

import math
import os
import time
from pathlib import Path

import cv2

from ..core.arrays import Image
from ..system.files import opencv_name
from .frame import REPEAT_LIMIT_S, CameraSettings, Frame
from .pixels import next_picture

KEY_FRAME_GAP_S = 20.0  # the most that is waited for; cameras that save bandwidth leave 10 or 12
_CONNECTING_S = 5
_V4L2_MANUAL_EXPOSURE = 1
_FLAGS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_STREAM_FLAGS = (
    "rtsp_transport;tcp",  # a lost UDP packet smears the picture
    "fflags;nobuffer",  # only the newest frame matters
    # Some streams tell their size only in a key frame. Wait for that, and for nothing else.
    f"analyzeduration;{KEY_FRAME_GAP_S * 1e6:.0f}",
    "probesize;50000000",
    "fpsprobesize;0",
    "allowed_media_types;video",
)


def _picture(capture: cv2.VideoCapture) -> Image:
    try:
        image = next_picture(capture)
    except cv2.error:  # as from an empty MJPEG frame
        raise OSError("gave a frame that cannot be decoded: check its cable or connection") from None
    if image is None:
        raise OSError("gives no frames: check its cable or connection")
    return image


class V4l2Capture:
    repeat_limit_s = REPEAT_LIMIT_S

    def __init__(self, device: Path, settings: CameraSettings) -> None:
        if not device.exists():
            raise OSError("not plugged in: `ls /dev/v4l/by-id` lists the cameras")
        if not os.access(device, os.R_OK | os.W_OK):
            raise OSError("no permission: add this user to the video group")
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(math.ceil(settings.timeout_s)))
        self._capture = capture = cv2.VideoCapture(opencv_name(device), cv2.CAP_V4L2)
        if not capture.isOpened():
            raise OSError("cannot be opened: it is not a camera, or another program is using it")
        if settings.width * settings.height * settings.fps > 640 * 480 * 30:  # more than USB 2 carries uncompressed
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        controls: dict[int, float] = {}
        if settings.exposure_ms is not None:
            controls[cv2.CAP_PROP_AUTO_EXPOSURE] = _V4L2_MANUAL_EXPOSURE
            controls[cv2.CAP_PROP_EXPOSURE] = round(10 * settings.exposure_ms)  # V4L2 counts in 100 microseconds
        if settings.gain is not None:
            controls[cv2.CAP_PROP_GAIN] = settings.gain
        self._as_found = [(control, capture.get(control)) for control in controls]
        for control, value in controls.items():
            capture.set(control, value)

    def read(self) -> Frame:
        image, t = _picture(self._capture), time.monotonic()
        # Most drivers stamp a buffer on the monotonic clock; believe one that looks so.
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return Frame(image, stamp if 0 <= t - stamp < 1 else t)

    def close(self) -> None:
        # The camera keeps its controls for the next program. It takes an exposure only while that is manual.
        for control, value in reversed(self._as_found):
            self._capture.set(control, value)
        self._capture.release()


class WebcamCapture:
    """For the builder on Windows and macOS, which have no V4L2."""

    repeat_limit_s = REPEAT_LIMIT_S

    def __init__(self, number: int, settings: CameraSettings) -> None:
        self._capture = cv2.VideoCapture(number)
        if not self._capture.isOpened():
            raise OSError("cannot be opened: check its number, and that the privacy settings allow it")
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)

    def read(self) -> Frame:
        return Frame(_picture(self._capture), time.monotonic())

    def close(self) -> None:
        self._capture.release()


class StreamCapture:
    def __init__(self, address: str) -> None:
        flags = os.environ.get(_FLAGS, "|".join(_STREAM_FLAGS))
        options = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: round(1000 * (_CONNECTING_S + KEY_FRAME_GAP_S)),
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1000 * KEY_FRAME_GAP_S),  # nothing decodes before a key frame
            cv2.CAP_PROP_N_THREADS: 1,  # each further decoder thread holds back a frame
        }
        users_own, os.environ[_FLAGS] = _FLAGS in os.environ, flags
        try:
            self._capture = cv2.VideoCapture(address, cv2.CAP_FFMPEG, [n for option in options.items() for n in option])
        finally:
            if not users_own:
                del os.environ[_FLAGS]  # a file opened with them loses its first frames
        if not self._capture.isOpened():
            raise OSError("cannot be opened: check the address, the password and the network")
        # Other codecs drop the noise of a still scene, and repeat its picture until the next key frame.
        jpeg = self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG")
        self.repeat_limit_s = REPEAT_LIMIT_S if jpeg else KEY_FRAME_GAP_S

    def read(self) -> Frame:
        return Frame(_picture(self._capture), time.monotonic())

    def close(self) -> None:
        self._capture.release()
