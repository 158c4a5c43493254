"""A camera's picture size and lens."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from .arrays import Floats
from .errors import InputError

ASSUMED_DIAGONAL_FOV_DEG = 70.0  # between a webcam's and a phone's main camera


@dataclass(frozen=True)
class Camera:
    """A pinhole camera with OpenCV's lens distortion. Pixel centres are at whole numbers.

    `focal_y_px` defaults to `focal_px`, and `centre_px` to the middle of the picture.
    """

    width: int
    height: int
    focal_px: float
    focal_y_px: float | None = None
    centre_px: tuple[float, float] | None = None
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if self.width < 1 or self.height < 1:
            raise InputError(f"a picture cannot be {self.width}x{self.height} pixels")
        side_px = max(self.width, self.height)
        for focal_px in self.intrinsics_px[:2]:
            if not side_px / 20 <= focal_px <= side_px * 100:
                raise InputError(
                    f"a focal length of {focal_px:g} does not suit a {self.width}x{self.height} picture: "
                    "give it in pixels, not millimetres"
                )
        if len(self.distortion) not in (0, 4, 5, 8):
            raise InputError(f"lens distortion takes 4, 5 or 8 coefficients, not {len(self.distortion)}")
        if not all(map(math.isfinite, (*self.intrinsics_px, *self.distortion))):
            raise InputError("the camera's centre and distortion must be finite numbers")

    @classmethod
    def from_fov(cls, width: int, height: int, fov_deg: float) -> "Camera":
        """From the horizontal field of view."""
        if not 1 <= fov_deg <= 160:
            raise InputError(f"a field of view of {fov_deg:g} is not between 1 and 160 degrees")
        return cls(width, height, width / 2 / math.tan(math.radians(fov_deg) / 2))

    @classmethod
    def assumed(cls, width: int, height: int) -> "Camera":
        """A typical lens, for when nothing is known."""
        return cls(width, height, math.hypot(width, height) / 2 / math.tan(math.radians(ASSUMED_DIAGONAL_FOV_DEG) / 2))

    @cached_property
    def intrinsics_px(self) -> tuple[float, float, float, float]:
        """fx, fy, cx, cy."""
        cx, cy = ((self.width - 1) / 2, (self.height - 1) / 2) if self.centre_px is None else self.centre_px
        return self.focal_px, self.focal_px if self.focal_y_px is None else self.focal_y_px, cx, cy

    @property
    def matrix(self) -> Floats:
        fx, fy, cx, cy = self.intrinsics_px
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1.0]])

    def has_shape_of(self, width: int, height: int) -> bool:
        return abs(width * self.height / (height * self.width) - 1) < 0.01

    def resized(self, width: int, height: int) -> "Camera":
        """The same view, resampled to another size."""
        fx, fy, cx, cy = self.intrinsics_px
        x, y = width / self.width, height / self.height
        centre_px = (cx + 0.5) * x - 0.5, (cy + 0.5) * y - 0.5
        return replace(self, width=width, height=height, focal_px=fx * x, focal_y_px=fy * y, centre_px=centre_px)

    def project(self, points: Floats) -> Floats:
        """Pixels (n, 2) of points (n, 3) in the optical frame."""
        if not any(self.distortion):
            return points[:, :2] / points[:, 2:] * self.intrinsics_px[:2] + self.intrinsics_px[2:]
        still = np.zeros(3)
        pixels = cv2.projectPoints(np.array(points, float), still, still, self.matrix, np.array(self.distortion))[0]
        return np.asarray(pixels, float).reshape(-1, 2)

    def pixel(self, point: tuple[float, float, float]) -> tuple[float, float]:
        """The same for one point, without numpy's overhead."""
        if any(self.distortion):
            return tuple(self.project(np.array([point]))[0].tolist())
        (fx, fy, cx, cy), (x, y, z) = self.intrinsics_px, point
        return fx * x / z + cx, fy * y / z + cy

    def rays(self, pixels: Floats) -> Floats:
        """Directions (n, 3), with z = 1, of pixels (n, 2)."""
        flat = cv2.undistortPoints(np.array(pixels, float).reshape(-1, 1, 2), self.matrix, np.array(self.distortion))
        return np.column_stack([flat.reshape(-1, 2), np.ones(len(pixels))])
