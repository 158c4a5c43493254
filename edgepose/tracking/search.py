"""Look for a face that is not being tracked, a few tiles of each frame at a time."""

from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from ..arrays import Floats, Image
from ..camera import Camera
from ..face.detector import Detection, Detector, Tile, tiles
from ..geometry import Placement

MIN_SCORE = 0.4  # generous, because the fit decides
TILES_A_FRAME = 3
SMALLEST_TILE_PX = 160
MAX_TILE_LEVELS = 4
_TILE_MM = 420  # the detector is at its best on a face that fills about a third of its input


class Search:
    def __init__(self, detector: Detector, camera: Camera, pivot_mm: Floats) -> None:
        self._detector, self._camera, self._pivot_mm = detector, camera, pivot_mm
        smallest_px = max(SMALLEST_TILE_PX, max(camera.width, camera.height) / 1.81 ** (MAX_TILE_LEVELS - 1))
        self._tiles = tiles(camera.width, camera.height, smallest_px)
        self._sweep = cycle(self._tiles)

    def candidates(self, frame: Image, last: Placement | None, everywhere: bool) -> Iterator[Detection]:
        """Faces near where the head `last` was, then in the next tiles of the sweep, or in all of them."""
        if last is not None:
            pivot_mm = last.apply(self._pivot_mm[None])
            side_px = _TILE_MM * self._camera.focal_px / float(np.linalg.norm(pivot_mm))
            yield from self._detector.detect(frame, Tile.around(self._camera.project(pivot_mm)[0], side_px), MIN_SCORE)
        for tile in islice(self._sweep, len(self._tiles) if everywhere else min(TILES_A_FRAME, len(self._tiles))):
            yield from self._detector.detect(frame, tile, MIN_SCORE)
