"""What the tracker knows of one face: its landmarks, and how each looks from every side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .errors import InputError
from .kernels.imaging import ATOM_COUNT, LANDMARK_COUNT, NEGATIVE_COUNT, PATCH_SIDE
from .pose import Expression

ATOM_SCALE = 200  # a unit-length patch is stored as int8 times this; the kernels divide by it
MAX_VIEWS_A_SIDE = 37


@dataclass(frozen=True, eq=False)
class Codebook:
    """Checked whole on construction, because the kernels trust it. docs/bundle-format.md describes each array."""

    mm_per_px: float
    step_deg: float
    points_mm: Floats
    units_mm: Floats
    doubt_mm: Floats
    pivot_mm: Floats
    key_points_mm: Floats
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
        layout: dict[str, tuple[Any, tuple[int, ...]]] = {
            "points_mm": (np.float32, (LANDMARK_COUNT, 3)),
            "units_mm": (np.float32, (len(Expression._fields), LANDMARK_COUNT, 3)),
            "doubt_mm": (np.float32, (LANDMARK_COUNT, 3)),
            "pivot_mm": (np.float32, (3,)),
            "key_points_mm": (np.float32, (6, 3)),
            "visibility": (np.uint8, (*views, LANDMARK_COUNT)),
            "atoms": (np.int8, (2, *views, LANDMARK_COUNT, PATCH_SIDE**2)),
            "negatives": (np.int8, (LANDMARK_COUNT, NEGATIVE_COUNT, PATCH_SIDE**2)),
            "factors": (np.float16, (views[0] - 1, views[1] - 1, LANDMARK_COUNT, ATOM_COUNT * (ATOM_COUNT + 1) // 2)),
        }
        for name, (dtype, shape) in layout.items():
            array = getattr(self, name)
            if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
                raise InputError(f"its {name} is {array.dtype} {array.shape}, not packed {np.dtype(dtype)} {shape}")
            if array.dtype.kind == "f" and not (np.abs(array) <= (500 if name.endswith("_mm") else 1.01)).all():
                raise InputError(f"its {name} holds values out of range")
            array.flags.writeable = False

    def square_factors(self) -> NDArray[np.float32]:
        """The symmetric matrices whose upper triangles `factors` holds."""
        rows, columns = np.triu_indices(ATOM_COUNT)
        index = np.empty((ATOM_COUNT, ATOM_COUNT), int)
        index[rows, columns] = index[columns, rows] = np.arange(len(rows))
        return np.take(self.factors.astype(np.float32), index, axis=-1)
