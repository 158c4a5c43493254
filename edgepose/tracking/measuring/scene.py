"""What has changed in the picture, apart from the camera's own turning."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...core.arrays import Image

DARK_LUMA = 20  # video-range black is 16
_CHANGE = 12  # of a cell's luma: well above sensor noise, once averaged
_TURNING_SHARE = 0.04  # of the cells: with fewer changed, the camera is still
_AROUND = np.ones((3, 3), np.uint8)


def is_dark(frame: Image) -> bool:
    sample = frame[::32, ::32]
    return bool(np.count_nonzero(sample > DARK_LUMA) < 0.01 * sample.size)


def shifted(cells: Image, shift: Sequence[float], border: float | None = None) -> Image:
    mode = cv2.BORDER_REPLICATE if border is None else cv2.BORDER_CONSTANT
    move = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], float)
    return cv2.warpAffine(cells, move, cells.shape[::-1], None, cv2.INTER_LINEAR, mode, (border or 0,))


def _differing(a: Image, b: Image) -> Image:
    return cv2.threshold(cv2.absdiff(a, b), _CHANGE, 1, cv2.THRESH_BINARY)[1]


def _count_differing(a: Image, b: Image, hidden: Image) -> int:
    return int(np.count_nonzero(_differing(a, b) > hidden))


class Change(NamedTuple):
    cells: Image  # 1 where the scene differs
    shift: tuple[float, float] | None  # of the whole picture, in cells, if the camera has turned


class Scene:
    def __init__(self, width: int, height: int) -> None:
        self.cell_px = 2 * max(round((width * height) ** 0.5 / 100), 2)
        self.shape = max(height // self.cell_px, 2), max(width // self.cell_px, 2)
        self._window = cv2.createHanningWindow(self.shape[::-1], cv2.CV_32F) ** 0.25
        self._last: Image | None = None
        self._known = np.zeros(self.shape, np.uint8)

    def _thumbnail(self, frame: Image) -> Image:
        """Mean luma of the cells, from four pixels of each."""
        step = self.cell_px // 2
        sample = (frame[..., 1] if frame.ndim == 3 else frame)[::step, ::step][: 2 * self.shape[0], : 2 * self.shape[1]]
        return cv2.resize(np.ascontiguousarray(sample), self.shape[::-1], interpolation=cv2.INTER_AREA)

    def glance(self, frame: Image, hidden: Image) -> Change:
        """What lies behind the `hidden` cells is remembered, so that a wall does not change by being passed."""
        last, now = self._last, self._thumbnail(frame)
        self._last = now
        if last is None:
            self._known = now.copy()
        elif (moved := _count_differing(now, last, hidden)) > _TURNING_SHARE * now.size:
            x, y = cv2.phaseCorrelate(last.astype(np.float32), now.astype(np.float32), self._window)[0]
            expected = shifted(last, (x, y))
            if math.hypot(x, y) > 0.15 and _count_differing(now, expected, hidden) < 0.8 * moved:
                self._known = now.copy()
                # A turn is not quite a shift, so a cell may match any of its neighbours.
                nearest = np.minimum(np.maximum(now, cv2.erode(expected, _AROUND)), cv2.dilate(expected, _AROUND))
                return Change(_differing(now, nearest), (x, y))
        changed = _differing(now, self._known)
        # Only changed cells are brought up to date, so that slow movement adds up.
        np.copyto(self._known, now, where=changed > hidden)
        return Change(changed, None)
