"""Name a whole face's pose by sparse representation over labelled examples (Yu and Liu)."""

import cv2
import numpy as np

from ..arrays import Floats, Image, Integers
from ..geometry import unit
from ..kernels.solvers import factorize, solve_l1

THUMBNAIL_PX = 32
_CELLS, _ORIENTATIONS = 8, 6
FEATURES = _CELLS**2 * _ORIENTATIONS


def orientation_maps(luma: Image, trust: Image | None = None) -> Floats:
    """How strong the edges of each direction are across a thumbnail. Light changes this far less than pixels."""
    shades = np.log(luma.astype(np.float32) + 20)
    strength, angle = cv2.cartToPolar(cv2.Sobel(shades, -1, 1, 0), cv2.Sobel(shades, -1, 0, 1))
    if trust is not None:
        strength *= np.maximum(trust, 0)
    apart = (
        angle[..., None] * (_ORIENTATIONS / np.pi) - np.arange(_ORIENTATIONS, dtype=np.float32) + 1
    ) % _ORIENTATIONS
    maps = np.sqrt(strength)[..., None] * np.maximum(1 - np.abs(apart - 1), 0)
    pooled = cv2.resize(cv2.GaussianBlur(maps, (0, 0), 1.5), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
    return unit((pooled - pooled.mean(axis=2, keepdims=True)).ravel())


class SparseClassifier:
    """`atoms` (examples, features) have unit length, and `classes` numbers each one's class from 0."""

    def __init__(self, atoms: Floats, classes: Integers) -> None:
        self._atoms, self._classes = np.ascontiguousarray(atoms, np.float32), classes
        self._factor = factorize(self._atoms)

    def weights(self, query: Floats, iterations: int) -> Floats:
        return solve_l1(self._atoms, self._factor, query, iterations, threshold=0.05)[0]

    def residuals(self, query: Floats, weights: Floats) -> Floats:
        """For each class, what is left of the query when only that class's weights are kept (equations 3 and 4)."""
        used = np.flatnonzero(weights)
        rebuilt = np.zeros((self._classes.max() + 1, len(query)), np.float32)
        np.add.at(rebuilt, self._classes[used], weights[used, None] * self._atoms[used])
        return np.linalg.norm(query - rebuilt, axis=1)
