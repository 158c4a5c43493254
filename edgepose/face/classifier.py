"""Name a whole face's pose by sparse representation over labelled examples (Yu and Liu)."""

from functools import cache

import numpy as np

from ..core.arrays import Floats, Image, Integers
from ..core.geometry import unit
from ..kernels.solvers import L1Problems

THUMBNAIL_PX = 32
_CELLS, _ORIENTATIONS = 8, 6
FEATURES = _CELLS**2 * _ORIENTATIONS
_DOUBLED_RAD = 2 * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS  # so that an edge's sign does not matter
_DIRECTIONS = np.array([np.cos(_DOUBLED_RAD), np.sin(_DOUBLED_RAD), np.full(_ORIENTATIONS, -0.5)], np.float32).T


@cache
def _pooling(side_px: int, cells: int) -> Floats:
    """Gaussian weights (cells, side - 2) of the pixels that have a gradient."""
    apart_cells = np.arange(cells)[:, None] + 0.5 - (np.arange(1, side_px - 1) + 0.5) * cells / side_px
    return np.exp(-0.5 * (apart_cells / 0.48) ** 2, dtype=np.float32)


def orientation_maps(luma: Image, trust: Image | None = None, cells: int = _CELLS, centred: bool = True) -> Floats:
    """How strong the edges of each direction are across thumbnails (..., side, side). Light changes this little."""
    shades = np.log(luma.astype(np.float32) + 20)
    across, down = shades[..., 1:-1, 2:] - shades[..., 1:-1, :-2], shades[..., 2:, 1:-1] - shades[..., :-2, 1:-1]
    energy = across**2 + down**2 + np.float32(1e-8)
    weight = np.sqrt(np.sqrt(energy) * (1 if trust is None else trust[..., 1:-1, 1:-1])) / energy
    doubled = np.stack([across**2 - down**2, 2 * across * down, energy], axis=-3) * weight[..., None, :, :]
    maps = np.maximum(_DIRECTIONS @ doubled.reshape(*luma.shape[:-2], 3, -1), 0)
    pool = _pooling(luma.shape[-1], cells)
    pooled = pool @ maps.reshape(*maps.shape[:-1], *energy.shape[-2:]) @ pool.T
    return unit((pooled - centred * pooled.mean(axis=-3, keepdims=True)).reshape(*luma.shape[:-2], -1))


class SparseClassifier:
    """`atoms` (examples, features) have unit length, and `classes` numbers each one's class from 0."""

    def __init__(self, atoms: Floats, classes: Integers) -> None:
        self._atoms, self._classes = np.ascontiguousarray(atoms, np.float32), classes
        self._problem = L1Problems(self._atoms[None])

    def weights(self, query: Floats, iterations: int) -> Floats:
        self._problem.restart()
        return self._problem.solve(query[None], iterations, threshold=0.05 * min(8 / np.sqrt(len(self._atoms)), 1))[0][
            0
        ]

    def residuals(self, query: Floats, weights: Floats) -> Floats:
        """For each class, what is left of the query when only that class's weights are kept (equations 3 and 4)."""
        used = np.flatnonzero(weights)
        rebuilt = np.zeros((self._classes.max() + 1, len(query)), np.float32)
        np.add.at(rebuilt, self._classes[used], weights[used, None] * self._atoms[used])
        return np.linalg.norm(query - rebuilt, axis=1)
