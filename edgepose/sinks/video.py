"""Write pictures to a video file."""

from pathlib import Path

import cv2

from ..core.arrays import Image
from ..core.errors import InputError
from ..system.files import make_private, opencv_name

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}  # what OpenCV's wheels can encode


def check_video_name(path: Path) -> None:
    opencv_name(path)
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"cannot write a video named {path}: end the name with {', '.join(_CODECS)}")


class VideoOut:
    """The first picture sets the size. Only its owner can read the file, since it shows faces."""

    def __init__(self, path: Path, fps: float) -> None:
        check_video_name(path)
        self._path, self._fps = path, fps
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def write(self, picture: Image) -> None:
        if self._writer is None:
            make_private(self._path)
            self._size = picture.shape[1], picture.shape[0]
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(opencv_name(self._path), cv2.CAP_FFMPEG, codec, self._fps, self._size)
            if not self._writer.isOpened():
                raise InputError(f"cannot write the video {self._path}: check that its folder exists and is writable")
        self._writer.write(picture if picture.shape[1::-1] == self._size else cv2.resize(picture, self._size))

    def close(self) -> None:
        if self._writer is not None:
            self._writer.release()
