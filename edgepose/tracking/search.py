"""Look for faces a few tiles at a time, so that no frame takes long."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from ..arrays import Floats, Image
from ..camera import Camera
from ..face.detector import Detection, Detector, Tile, tiles

MIN_SCORE = 0.4  # generous, because the fit decides
SMALLEST_TILE_PX = 220  # in which a face of 40 pixels is found
SWEEP_S = 0.35
MAX_TILES_A_FRAME = 12
_TILE_MM = 420  # the detector is at its best on a face that fills about a third of its input


class Search:
    def __init__(self, detector: Detector, camera: Camera) -> None:
        self._detector, self._camera = detector, camera
        self._tiles = tiles(camera.width, camera.height, SMALLEST_TILE_PX)
        self._sweep = cycle(self._tiles)
        self._swept_t: float | None = None

    def near(self, frame: Image, face_mm: Floats) -> list[Detection]:
        """Faces around a point in the camera's frame."""
        side_px = _TILE_MM * self._camera.focal_px / float(np.linalg.norm(face_mm))
        return self._detector.detect(frame, Tile.around(self._camera.project(face_mm[None])[0], side_px), MIN_SCORE)

    def sweep(self, frame: Image, t: float, sweep_s: float = SWEEP_S) -> Iterator[Detection]:
        """Faces in the tiles that are due, if all are to be seen every `sweep_s`. The first call sees all."""
        count = len(self._tiles)
        if self._swept_t is not None:
            share = abs(t - self._swept_t) / sweep_s if t != self._swept_t else 1 / count
            count = min(math.floor(share * count + 0.5), count, math.ceil(MAX_TILES_A_FRAME * SWEEP_S / sweep_s))
        if count:
            self._swept_t = t
        for tile in islice(self._sweep, count):
            yield from self._detector.detect(frame, tile, MIN_SCORE)
