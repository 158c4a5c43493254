"""Find faces with MediaPipe's detectors, one square tile of a picture at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from .crop import mean_luma
from .network import Network


class Model(NamedTuple):
    side_px: int
    grids: tuple[tuple[int, int], ...]  # of anchors: cells a side, and anchors in each
    reach: float  # a tile may be this many times as wide as a face


SHORT_RANGE = Model(128, ((16, 2), (8, 6)), 7.5)
FULL_RANGE = Model(96, ((24, 1),), 9.5)  # at half its trained side: four such tiles cost as much as one, and aim better


class Tile(NamedTuple):
    """A square of a picture. It may reach past the edges."""

    left: int
    top: int
    side: int

    @classmethod
    def around(cls, centre_px: Floats | Sequence[float], side_px: float) -> "Tile":
        return cls(round(centre_px[0] - side_px / 2), round(centre_px[1] - side_px / 2), max(round(side_px), 8))


class Detection(NamedTuple):
    score: float
    centre_px: Floats
    size_px: float
    key_points_px: Floats  # right eye, left eye, nose tip, mouth, right ear, left ear; the person's right and left

    def overlaps(self, other: "Detection") -> bool:
        return math.dist(self.centre_px, other.centre_px) < 0.5 * max(self.size_px, other.size_px)


def tiles(width: int, height: int, smallest_px: float) -> list[Tile]:
    """The whole picture, then ever smaller overlapping tiles: the network misses faces under a sixth of its input."""
    longest = max(width, height)
    found = [Tile.around(np.array([width, height]) / 2, longest)]
    levels = max(math.ceil(math.log(longest / smallest_px, 2.1)), 0)
    for side in np.geomspace(longest, smallest_px, levels + 1)[1:]:
        counts = [max(math.ceil((extent - side) / (0.7 * side)), 0) + 1 for extent in (width, height)]
        xs, ys = (
            np.linspace(side / 2, extent - side / 2, count) if count > 1 else [extent / 2]
            for extent, count in zip((width, height), counts, strict=True)
        )
        centres = sorted(((x, y) for y in ys for x in xs), key=lambda c: math.dist(c, (width / 2, height / 2)))
        found += [Tile.around(np.array(centre), side) for centre in centres]
    return found


def distinct(detections: list[Detection]) -> list[Detection]:
    """The best detection of each face, best first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda each: -each.score):
        if not any(detection.overlaps(other) for other in kept):
            kept.append(detection)
    return kept


def _cut(picture: Image, tile: Tile, side_px: int) -> Image | None:
    scale = side_px / tile.side
    left, top = max(tile.left, 0), max(tile.top, 0)
    inside = picture[top : max(tile.top + tile.side, 0), left : max(tile.left + tile.side, 0)]
    x, y = round((left - tile.left) * scale), round((top - tile.top) * scale)
    width, height = min(round(inside.shape[1] * scale), side_px - x), min(round(inside.shape[0] * scale), side_px - y)
    if width < 1 or height < 1:
        return None
    # Sampling at twice the size and averaging costs the same for any frame, and aliases little.
    doubled = cv2.resize(inside, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    small = cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA)
    small = cv2.convertScaleAbs(small, alpha=min(max(90 / (mean_luma(small) + 1), 1), 6))  # it is blind in the dark
    return cv2.copyMakeBorder(small, y, side_px - y - height, x, side_px - x - width, cv2.BORDER_CONSTANT)


class Detector:
    def __init__(self, network: bytes, model: Model = SHORT_RANGE) -> None:
        self._network, self.model = Network(network, low=-1), model
        self._anchors_px = np.concatenate(
            [
                np.repeat(
                    (np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) * model.side_px / cells, count, axis=0
                )
                for cells, count in model.grids
            ]
        )

    def detect(self, picture: Image, tile: Tile, min_score: float) -> list[Detection]:
        """The faces in one tile, best first, in the picture's pixels."""
        cut = _cut(picture, tile, self.model.side_px)
        if cut is None:
            return []
        boxes, logits = self._network(cut)
        hits = np.flatnonzero(logits > math.log(min_score / (1 - min_score)))
        if not hits.size:
            return []
        scores = 1 / (1 + np.exp(-logits[hits]))
        scale = tile.side / self.model.side_px
        pairs = boxes.reshape(-1, 8, 2)[hits]
        sizes_px = pairs[:, 1].mean(axis=1) * scale
        points_px = (pairs + self._anchors_px[hits, None]) * scale + (tile.left - 0.5, tile.top - 0.5)
        found, unused = [], sizes_px > 0
        while unused.any():
            best = np.argmax(scores * unused)
            near = unused & (np.linalg.norm(points_px[:, 0] - points_px[best, 0], axis=1) < 0.4 * sizes_px[best])
            weights = scores[near] / scores[near].sum()
            mean_px = (weights @ points_px[near].reshape(len(weights), -1)).reshape(-1, 2)
            found.append(Detection(float(scores[best]), mean_px[0], float(weights @ sizes_px[near]), mean_px[2:]))
            unused &= ~near
        return found
