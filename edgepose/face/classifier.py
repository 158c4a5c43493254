"""Name a whole face's pose by sparse representation over labelled examples (Yu and Liu)."""

import numpy as np

from ..arrays import Floats, Image, Integers
from ..geometry import unit
from ..kernels.solvers import factorize, solve_l1

THUMBNAIL_PX = 32
_CELLS, _ORIENTATIONS = 8, 6
FEATURES = _CELLS**2 * _ORIENTATIONS
_DOUBLED_RAD = 2 * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS  # so that an edge's sign does not matter
_DIRECTIONS = np.array([np.cos(_DOUBLED_RAD), np.sin(_DOUBLED_RAD), np.full(_ORIENTATIONS, -0.5)], np.float32).T
_INNER_PX = np.arange(1, THUMBNAIL_PX - 1)
_POOL = np.exp(
    -0.5 * (((np.arange(_CELLS)[:, None] + 0.5) * THUMBNAIL_PX / _CELLS - 0.5 - _INNER_PX) / 1.9) ** 2, dtype=np.float32
)


def orientation_maps(luma: Image, trust: Image | None = None) -> Floats:
    """How strong the edges of each direction are across thumbnails (..., side, side). Light changes this little."""
    shades = np.log(luma.astype(np.float32) + 20)
    across, down = shades[..., 1:-1, 2:] - shades[..., 1:-1, :-2], shades[..., 2:, 1:-1] - shades[..., :-2, 1:-1]
    energy = across**2 + down**2 + np.float32(1e-8)
    weight = np.sqrt(np.sqrt(energy) * (1 if trust is None else trust[..., 1:-1, 1:-1])) / energy
    doubled = np.stack([across**2 - down**2, 2 * across * down, energy], axis=-3) * weight[..., None, :, :]
    maps = np.maximum(_DIRECTIONS @ doubled.reshape(*luma.shape[:-2], 3, -1), 0)
    pooled = _POOL @ maps.reshape(*maps.shape[:-1], *energy.shape[-2:]) @ _POOL.T
    return unit((pooled - pooled.mean(axis=-3, keepdims=True)).reshape(*luma.shape[:-2], FEATURES))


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
