"""Look for faces a few tiles at a time, so that no frame takes long, and mostly where something has moved."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..face.detector import Detection, Detector, Tile, tiles

MIN_SCORE = 0.4  # generous, because the fit decides
SMALLEST_TILE_PX = 180  # in which a face of 40 pixels is found
_LONGEST_STEP_S = 0.2  # a slow camera is searched as quickly as a fast one, but a pause earns no more than this
IDLE_TILE_S = 1.5  # in a still scene one tile is searched this often
IDLE_GLANCE_S = 0.06  # and it is checked for motion this often
_FIRST_TILES = 70  # every tile at 640x480, and all but the smallest at 1920x1080
_LONGEST_WAIT_S = 60.0
DARK_LUMA = 20  # video-range black is 16
_TILE_MM = 420  # the detector is at its best on a face that fills about a third of its input
_CHANGE = 12  # of a cell's luma: well above sensor noise, once averaged
_LINGER_S = 0.5  # a face that has just come to rest gets a few more tries


def _thumbnail(frame: Image, step: int) -> Image:
    """Mean luma of cells of twice `step`, from four of their pixels."""
    sample = np.ascontiguousarray(frame[::step, ::step, 1] if frame.ndim == 3 else frame[::step, ::step])
    return cv2.resize(
        sample, (max(sample.shape[1] // 2, 1), max(sample.shape[0] // 2, 1)), interpolation=cv2.INTER_AREA
    )


def is_dark(frame: Image) -> bool:
    sample = frame[::32, ::32]
    return bool(np.count_nonzero(sample > DARK_LUMA) < 0.01 * sample.size)


class Search:
    def __init__(self, detector: Detector, camera: Camera) -> None:
        self._detector, self._camera = detector, camera
        self._tiles = tiles(camera.width, camera.height, SMALLEST_TILE_PX)
        self._cell_px = 16 if camera.width * camera.height < 1e6 else 32  # the smallest face still covers one
        self._priorities, self._part_tile = np.sqrt([tile.side for tile in self._tiles]), 0.0
        self._scene: Image | None = None
        self._moved_t = np.full(len(self._tiles), -math.inf)
        self._searched_t = self._moved_t.copy()
        self._swept_t: float | None = None
        self._idle, self._idle_t, self._glanced_t = False, -math.inf, -math.inf

    def near(self, frame: Image, face_mm: Floats) -> list[Detection]:
        """Faces around a point in the camera's frame."""
        side_px = _TILE_MM * self._camera.focal_px / float(np.linalg.norm(face_mm))
        return self._detector.detect(frame, Tile.around(self._camera.project(face_mm[None])[0], side_px), MIN_SCORE)

    def wake(self, t: float) -> None:
        """Search everywhere again, moved or not."""
        self._moved_t[:], self._idle = t, False

    def awake(self, frame: Image, t: float) -> bool:
        """Whether anything has moved lately."""
        if t != self._glanced_t and not (self._idle and 0 <= t - self._glanced_t < IDLE_GLANCE_S):
            self._glanced_t = t
            self._note_motion(frame, t)
            self._idle = not (self._searched_t < self._moved_t + _LINGER_S).any()
        return not self._idle

    def sweep(self, frame: Image, t: float, tiles_a_second: float) -> Iterator[Detection]:
        """Faces in the tiles that are due. The first call sees many, so that a single picture gets a pose."""
        count = _FIRST_TILES
        if self._swept_t is None or t < self._swept_t:  # the start, or a clock that ran back
            self._searched_t[:], self._idle_t = t - _LINGER_S, t
            self.wake(t)
        if self._swept_t is not None:
            earned = tiles_a_second * min(abs(t - self._swept_t) or 1 / 30, _LONGEST_STEP_S)
            self._part_tile, whole = math.modf(self._part_tile + earned)
            count = int(whole)
        self._swept_t = t
        if not count:
            return
        if self.awake(frame, t):
            due = np.flatnonzero(self._searched_t < self._moved_t + _LINGER_S)
        elif t - self._idle_t >= IDLE_TILE_S:
            self._idle_t, due = t, np.array([self._searched_t.argmin()])
        else:
            return
        # Large tiles, where a near face shows, come round more often.
        urgency = np.minimum(t - self._searched_t[due], _LONGEST_WAIT_S) * self._priorities[due]
        for index in due[np.argsort(-urgency, kind="stable")[:count]]:
            self._searched_t[index] = t
            yield from self._detector.detect(frame, self._tiles[index], MIN_SCORE)

    def _note_motion(self, frame: Image, t: float) -> None:
        scene = _thumbnail(frame, self._cell_px // 2)
        if self._scene is None:
            self._scene = scene
            self.wake(t)
        changed = cv2.absdiff(scene, self._scene) > _CHANGE
        if changed.any():
            # Only changed cells are brought up to date, so that slow movement adds up.
            self._scene[changed] = scene[changed]
            for index, (left, top, side) in enumerate(self._tiles):
                rows, columns = (
                    slice(max(start // self._cell_px, 0), (start + side) // self._cell_px + 1) for start in (top, left)
                )
                if changed[rows, columns].any():
                    self._moved_t[index] = t
