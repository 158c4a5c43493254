"""A rasteriser, and the tracker's filters for synthesized views, so that atoms and live patches are alike."""

import numpy as np

from ..arrays import Floats, Integers
from . import _imaging
from ._imaging import (
    ATOM_COUNT,
    LANDMARK_COUNT,
    NEGATIVE_COUNT,
    PATCH_SIDE,
    POSITIVE_COUNT,
    PROBE_GRID,
    STORED_ATOM_SCALE,
)

__all__ = [
    "ATOM_COUNT",
    "LANDMARK_COUNT",
    "NEGATIVE_COUNT",
    "PATCH_SIDE",
    "POSITIVE_COUNT",
    "PROBE_GRID",
    "STORED_ATOM_SCALE",
    "halve",
    "local_contrast",
    "rasterise",
    "sample_patches",
]


def _picture(array: Floats) -> Floats:
    if array.ndim != 2 or not all(2 <= side <= _imaging.LARGEST_SIDE for side in array.shape):
        raise ValueError(f"a picture's sides must be 2 to {_imaging.LARGEST_SIDE} pixels, not {array.shape}")
    return np.ascontiguousarray(array, np.float32)


def halve(picture: Floats) -> Floats:
    """Half the size: pixel u of the result is centred on 2u + 0.5."""
    picture = _picture(picture)
    out = np.empty((picture.shape[0] // 2, picture.shape[1] // 2), np.float32)
    _imaging.run_halve(picture, out)
    return out


def local_contrast(luma: Floats) -> Floats:
    """Each pixel's contrast with its surroundings, for luma from 0 to 255."""
    out = np.empty(luma.shape, np.float32)
    _imaging.run_contrast(_picture(luma), out)
    return out


def sample_patches(picture: Floats, centres_px: Floats) -> Floats:
    """Flat patches (n, pixels) around centres (n, 2); zeros for one that does not lie wholly inside."""
    centres_px = np.ascontiguousarray(centres_px, np.float32).reshape(-1, 2)
    out = np.zeros((len(centres_px), PATCH_SIDE**2), np.float32)
    _imaging.run_patches(_picture(picture), centres_px, out)
    return out


def rasterise(
    vertices: Floats, triangles: Integers, attributes: Floats, width: int, height: int
) -> tuple[Floats, Floats]:
    """Draw the nearest surface.

    `vertices` (n, 3) holds column, row and depth. Returns `attributes` (n, k) interpolated as (k, height, width),
    zero where nothing is drawn, and the depth, infinite there.
    """
    if vertices.shape != (len(attributes), 3) or triangles.shape[1:] != (3,):
        raise ValueError("each vertex needs three coordinates and its attributes, each triangle three vertices")
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        raise ValueError("a triangle names a vertex that does not exist")
    out, depth = np.zeros((attributes.shape[1], height, width), np.float32), np.empty((height, width), np.float32)
    _imaging.run_rasteriser(
        np.ascontiguousarray(vertices, np.float32),
        np.ascontiguousarray(triangles, np.intc),
        np.ascontiguousarray(attributes, np.float32),
        depth,
        out,
    )
    return out, depth
