"""A file played at its own pace, as a stand-in for a camera."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

from .files import open_file
from .frame import Frame

_MAX_LAG_S = 0.1


def looped(path: Path, picture_fps: float, forever: bool) -> Iterator[Frame]:
    """The file's frames, on a clock that runs on across repeats."""
    start_s = 0.0
    while True:
        source = open_file(path, picture_fps)
        for frame in source:
            t = start_s + frame.t
            yield Frame(frame.image, t)
        if not forever:
            return
        start_s = t + 1 / source.fps


class Playback:
    repeat_limit_s = math.inf  # a file has no sensor, and may be a single picture

    def __init__(self, path: Path, picture_fps: float, forever: bool) -> None:
        self._frames = looped(path, picture_fps, forever)
        self._offset_s = -float("inf")

    def read(self) -> Frame:
        frame = next(self._frames, None)
        if frame is None:
            raise EOFError
        late_s = time.monotonic() - (frame.t + self._offset_s)
        if abs(late_s) > 5 or late_s > _MAX_LAG_S:  # the start, a hiccup, or a gap in the file's clock
            self._offset_s, late_s = time.monotonic() - frame.t, 0
        time.sleep(max(-late_s, 0))
        return Frame(frame.image, time.monotonic())

    def close(self) -> None:
        self._frames = iter(())
