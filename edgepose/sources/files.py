"""Frames from a video file or a folder of pictures: every one, in order, on the file's own clock."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import cv2

from ..core.arrays import Image
from ..core.errors import InputError
from ..system.files import opencv_name
from .frame import Frame
from .pixels import next_picture, squared

PICTURE_SUFFIXES = {".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
DEFAULT_FPS = 30.0
MAX_VIDEO_SIDE_PX = 8192
_PACKETS_TRIED = 100
_log = logging.getLogger(__name__)


class VideoFile:
    def __init__(self, path: Path) -> None:
        path.open("rb").close()  # OpenCV does not say why it cannot open a file
        self._path = path
        self._capture = cv2.VideoCapture(opencv_name(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # off by default in OpenCV 4.11
        if max(map(self._capture.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))) > MAX_VIDEO_SIDE_PX:
            raise InputError(f"{path} is over the limit of {MAX_VIDEO_SIDE_PX} pixels a side: make it smaller")
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 0.1 <= fps < 1000 else DEFAULT_FPS

    def __iter__(self) -> Iterator[Frame]:
        last_t = None
        try:
            while (image := next_picture(self._capture)) is not None:
                t = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if last_t is not None and not t > last_t:  # some containers stamp only some frames
                    t = last_t + 1 / self.fps
                last_t = t
                yield Frame(image, t)
            if last_t is not None:
                self._check_end(last_t)
        finally:
            self._capture.release()
        if last_t is None:
            raise InputError(f"cannot decode {self._path}: it is damaged, or not a picture or video")

    def _check_end(self, last_t: float) -> None:
        """OpenCV reports a frame that it cannot decode as it does the end of the file."""
        if any(self._capture.grab() for _ in range(_PACKETS_TRIED)):
            raise InputError(f"{self._path} is damaged after {last_t:.1f} s: copy it again, or encode it afresh")
        length_s = self._capture.get(cv2.CAP_PROP_FRAME_COUNT) / self.fps
        if last_t + 1 < 0.9 * length_s:  # no error, since a trimmed or loosely indexed file looks the same
            _log.warning("%s may be cut short: it ends after %.1f s of %.1f", self._path, last_t, length_s)


def _natural_order(path: Path) -> list[str | int]:
    """frame2 before frame10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", path.name.casefold()))]


def pictures_in(folder: Path, suffixes: set[str] = PICTURE_SUFFIXES) -> list[Path]:
    # Hidden files include the ._ companions that macOS leaves beside each picture.
    paths = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith(".")]
    if not paths:
        raise InputError(f"{folder} holds no pictures ({', '.join(sorted(suffixes))})")
    return sorted(sorted(paths), key=_natural_order)


def read_picture(path: Path, square_pixels: bool = False) -> Image:
    from .stills import read_still

    if (still := read_still(path)) is None:
        raise InputError(f"cannot decode {path}: it is damaged, or not a picture")
    return squared(still.image, still.pixel_aspect, still.sideways) if square_pixels else still.image


class Pictures:
    def __init__(self, paths: list[Path], fps: float) -> None:
        self.fps, self._paths = fps, paths

    def __iter__(self) -> Iterator[Frame]:
        for index, path in enumerate(self._paths):
            yield Frame(read_picture(path, square_pixels=True), index / self.fps, file=path.name)


def open_file(path: Path, picture_fps: float = DEFAULT_FPS) -> VideoFile | Pictures:
    if path.is_dir():
        return Pictures(pictures_in(path), picture_fps)
    return Pictures([path], picture_fps) if path.suffix.lower() in PICTURE_SUFFIXES else VideoFile(path)
