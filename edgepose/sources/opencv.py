"""USB and other V4L2 cameras, and network streams, through OpenCV."""

import os
import time
from pathlib import Path

import cv2

from ..system.files import opencv_name
from .frame import CameraSettings, Frame

TIMEOUT_S = 2
_V4L2_MANUAL_EXPOSURE = 1
_FLAGS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"


class OpenCvCapture:
    def __init__(self, capture: cv2.VideoCapture, stamped: bool) -> None:
        self._capture, self._stamped = capture, stamped

    def read(self) -> Frame:
        image = self._capture.read()[1]
        if image is None:
            raise OSError("gives no frames: check its cable or connection")
        t = time.monotonic()
        # Most V4L2 drivers stamp a buffer on the monotonic clock; believe one that looks so.
        stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if self._stamped else t
        return Frame(image, stamp if 0 <= t - stamp < 1 else t)

    def close(self) -> None:
        self._capture.release()


def open_v4l2(device: Path, settings: CameraSettings) -> OpenCvCapture:
    if not device.exists():
        raise OSError("not plugged in: `ls /dev/v4l/by-id` lists the cameras")
    if not os.access(device, os.R_OK | os.W_OK):
        raise OSError("no permission: add this user to the video group")
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(TIMEOUT_S))
    capture = cv2.VideoCapture(opencv_name(device), cv2.CAP_V4L2)
    if not capture.isOpened():
        raise OSError("cannot be opened: it is not a camera, or another program is using it")
    if settings.width * settings.height * settings.fps > 640 * 480 * 30:  # more than USB 2 carries uncompressed
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
    capture.set(cv2.CAP_PROP_FPS, settings.fps)
    if settings.exposure_ms is not None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _V4L2_MANUAL_EXPOSURE)
        capture.set(cv2.CAP_PROP_EXPOSURE, round(10 * settings.exposure_ms))  # V4L2 counts in 100 microseconds
    if settings.gain is not None:
        capture.set(cv2.CAP_PROP_GAIN, settings.gain)
    return OpenCvCapture(capture, stamped=True)


def open_stream(url: str) -> OpenCvCapture:
    # TCP, because a lost UDP packet smears the picture; no buffering, because only the newest frame matters.
    flags = os.environ.get(_FLAGS, "rtsp_transport;tcp|fflags;nobuffer|analyzeduration;500000")
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 4000 * TIMEOUT_S,  # it may have to wait for a key frame
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: 1000 * TIMEOUT_S,
        cv2.CAP_PROP_N_THREADS: 1,  # each further decoder thread holds back a frame
    }
    users_own, os.environ[_FLAGS] = _FLAGS in os.environ, flags
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [number for option in options.items() for number in option])
    if not users_own:
        del os.environ[_FLAGS]  # a file opened with them loses its first frames
    if not capture.isOpened():
        raise OSError("cannot be opened: check the address, the password and the network")
    return OpenCvCapture(capture, stamped=False)
