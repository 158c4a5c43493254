"""What the tracker knows of one face: its landmarks, and how each looks from every side."""

import math
import mmap
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.errors import InputError
from ..core.sizes import ATOM_SCALE, ATOMS, LANDMARKS, NEGATIVES, PIXELS, PROBES, UNITS
from .classifier import FEATURES

THUMBNAIL_MM = 115.0  # the side of the whole-face pictures, which stop short of the hair and the room
MAX_VIEWS_A_SIDE = 37
_IN_TRIANGLE = np.zeros((ATOMS, ATOMS), int)  # where each element of a symmetric matrix is stored
_IN_TRIANGLE[np.triu_indices(ATOMS)] = _IN_TRIANGLE.T[np.triu_indices(ATOMS)] = np.arange(ATOMS * (ATOMS + 1) // 2)


def quantise(atoms: Floats) -> NDArray[np.int8]:
    """Unit patches as they are stored. It uses up `atoms`."""
    atoms *= ATOM_SCALE
    return np.clip(np.rint(atoms, out=atoms), -127, 127, out=atoms).astype(np.int8)


def lazy_zeros(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """Zeros that take no memory until they are written. numpy's may come from the heap, and be cleared at once."""
    pages = mmap.mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype).reshape(shape)


@dataclass(frozen=True, eq=False)
class Codebook:
    """Checked whole on construction, because the kernels trust it. docs/bundle-format.md describes each array."""

    mm_per_px: float
    step_deg: float
    points_mm: Floats
    units_mm: Floats
    rays: Floats
    depth_covariance_mm2: Floats
    pivot_mm: Floats
    key_points_mm: Floats
    jaw_probes: Floats
    face_views_deg: Floats
    faces: NDArray[np.int8]
    visibility: NDArray[np.uint8]
    atoms: NDArray[np.int8]
    negatives: NDArray[np.int8]
    factors: NDArray[np.float16]

    def __post_init__(self) -> None:
        views = self.visibility.shape[:2]
        if len(views) != 2 or not all(2 <= count <= MAX_VIEWS_A_SIDE for count in views):
            raise InputError(f"its grid of {views} views is outside 2 to {MAX_VIEWS_A_SIDE} a side")
        if not (0.5 <= self.mm_per_px <= 10 and 1 <= self.step_deg <= 90):
            raise InputError("its scale or view step is out of range")
        face_count = min(max(self.face_views_deg.size // 2, 1), MAX_VIEWS_A_SIDE**2)
        layout: dict[str, tuple[Any, tuple[int, ...]]] = {
            "points_mm": (np.float32, (LANDMARKS, 3)),
            "units_mm": (np.float32, (UNITS, LANDMARKS, 3)),
            "rays": (np.float32, (LANDMARKS, 3)),
            "depth_covariance_mm2": (np.float32, (LANDMARKS, LANDMARKS)),
            "pivot_mm": (np.float32, (3,)),
            "key_points_mm": (np.float32, (6, 3)),
            "jaw_probes": (np.float32, (7, PROBES)),
            "face_views_deg": (np.float32, (face_count, 2)),
            "faces": (np.int8, (face_count, FEATURES)),
            "visibility": (np.uint8, (*views, LANDMARKS)),
            "atoms": (np.int8, (2, *views, LANDMARKS, PIXELS)),
            "negatives": (np.int8, (LANDMARKS, NEGATIVES, PIXELS)),
            "factors": (np.float16, (views[0] - 1, views[1] - 1, LANDMARKS, ATOMS * (ATOMS + 1) // 2)),
        }
        for name, (dtype, shape) in layout.items():
            array = getattr(self, name)
            if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
                raise InputError(f"its {name} is {array.dtype} {array.shape}, not packed {np.dtype(dtype)} {shape}")
            if array.dtype.kind == "f" and not (np.abs(array) <= (1.01 if name in ("rays", "factors") else 500)).all():
                raise InputError(f"its {name} holds values out of range")
            array.flags.writeable = False
        covariance = self.depth_covariance_mm2
        if not np.array_equal(covariance, covariance.T) or np.linalg.eigvalsh(covariance)[0] < 1e-3:
            raise InputError("its depth_covariance_mm2 is not a covariance")

    @cached_property
    def ready(self) -> NDArray[np.uint8]:
        """Which cells of the view grid `supply` has unpacked. The others take no memory."""
        return np.zeros(self.factors.shape[:2], np.uint8)

    @cached_property
    def square_factors(self) -> NDArray[np.float32]:
        """The symmetric matrices whose upper triangles `factors` holds."""
        return lazy_zeros((*self.factors.shape[:3], ATOMS, ATOMS), np.float32)

    def supply(self, pitch: int, yaw: int) -> None:
        self.square_factors[pitch, yaw] = self.factors[pitch, yaw][:, _IN_TRIANGLE]
        self.ready[pitch, yaw] = True
