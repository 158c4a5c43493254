"""A rasteriser, and the tracker's filters for synthesized views, so that atoms and live patches are alike."""

import numpy as np

from ..core.arrays import Floats, Image, Integers
from ..core.sizes import PIXELS, VIEW_SIDE
from . import _imaging
from .builds import run_views


def _picture(array: Floats) -> Floats:
    if array.ndim != 2 or not all(2 <= side <= _imaging.LARGEST_SIDE for side in array.shape):
        raise ValueError(f"a picture's sides must be 2 to {_imaging.LARGEST_SIDE} pixels, not {array.shape}")
    return np.ascontiguousarray(array, np.float32)


def local_contrast(luma: Floats) -> Floats:
    """Each pixel's contrast with its surroundings, for luma from 0 to 255."""
    out = np.empty(luma.shape, np.float32)
    _imaging.run_contrast(_picture(luma), out)
    return out


def sample_patches(picture: Floats, centres_px: Floats) -> Floats:
    """Flat patches (n, pixels) around centres (n, 2); zeros for one that does not lie wholly inside."""
    centres_px = np.ascontiguousarray(centres_px, np.float32).reshape(-1, 2)
    out = np.zeros((len(centres_px), PIXELS), np.float32)
    _imaging.run_patches(_picture(picture), centres_px, out)
    return out


def _mesh(vertices: Floats, triangles: Integers, attributes: Floats) -> tuple[Floats, Integers, Floats]:
    if vertices.shape[-2:] != (len(attributes), 3) or triangles.shape[1:] != (3,):
        raise ValueError("each vertex needs three coordinates and its attributes, each triangle three vertices")
    if triangles.size and not 0 <= triangles.min() <= triangles.max() < len(attributes):
        raise ValueError("a triangle names a vertex that does not exist")
    packed = np.ascontiguousarray
    return packed(vertices, np.float32), packed(triangles, np.intc), packed(attributes, np.float32)


def rasterise(
    vertices: Floats, triangles: Integers, attributes: Floats, width: int, height: int
) -> tuple[Floats, Floats]:
    """Draw the nearest surface that faces the camera, which is anticlockwise in the picture.

    `vertices` (n, 3) holds column, row and depth. Returns `attributes` (n, k) interpolated as (k, height, width),
    zero where nothing is drawn, and the depth, infinite there.
    """
    mesh = _mesh(vertices, triangles, attributes)
    out, depth = np.zeros((height, width, attributes.shape[1]), np.float32), np.empty((height, width), np.float32)
    _imaging.run_rasteriser(*mesh, depth, out)
    return out.transpose(2, 0, 1), depth  # with many attributes, whole planes are slow to fill


def synthesize_views(
    vertices: Floats, triangles: Integers, attributes: Floats, texture: Image, centres: Floats, pictured: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Draw a mesh once for each projection in `vertices` (views, n, 3), and cut patches at `centres` (views, m, 3).

    `attributes` holds each vertex's column and row in `texture`, and its quality. Returns the fine and coarse unit
    patches (2, views, m, pixels); their mean quality and how far behind the surface they lie (views, m); and the luma
    and quality of the first `pictured` views (pictured, 2, side, side).
    """
    if attributes.shape[1:] != (3,) or centres.shape[::2] != (len(vertices), 3) or min(texture.shape) < 2:
        raise ValueError("the attributes, the centres or the texture have the wrong shape")
    patches = np.zeros((2, *centres.shape[:2], PIXELS), np.float32)
    surroundings = np.zeros((*centres.shape[:2], 2), np.float32)
    pictures = np.zeros((pictured, 2, VIEW_SIDE, VIEW_SIDE), np.float32)
    texture, centres = np.ascontiguousarray(texture, np.float32), np.ascontiguousarray(centres, np.float32)
    run_views(*_mesh(vertices, triangles, attributes), texture, centres, patches, surroundings, pictures)
    return patches, surroundings[..., 0], surroundings[..., 1], pictures
