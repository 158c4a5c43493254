"""Named points of a face: reading the ones that a user marked, and finding the pose from them by POSIT."""

import difflib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.camera import Camera
from ..core.errors import InputError
from ..core.geometry import Placement, look_along
from ..formats.tables import read_table

MIN_MARKS = 6


class Point(NamedTuple):
    network: int  # its index among the landmark network's points
    candide: int
    typical_mm: tuple[float, float, float]


_MIDDLE = {
    "nose_tip": Point(1, 5, (0, 11, -104)),
    "upper_lip": Point(0, 7, (0, 35, -93)),
    "lower_lip": Point(17, 8, (0, 52, -91)),
    "nose_base": Point(2, 6, (0, 20, -92)),
}
_SIDES = {  # the person's right, then their left
    "brow_outer": ((70, 300), (48, 15), (55, -43, -56)),
    "brow_middle": ((105, 334), (49, 16), (39, -51, -75)),
    "brow_inner": ((107, 336), (50, 17), (13, -48, -85)),
    "eye_outer": ((33, 263), (53, 20), (45, -27, -62)),
    "eye_inner": ((133, 362), (56, 23), (18, -26, -68)),
    "eye_top": ((159, 386), (54, 21), (32, -32, -72)),
    "eye_bottom": ((145, 374), (55, 22), (32, -24, -70)),
    "nose_wing": ((129, 358), (59, 26), (18, 11, -79)),
    "mouth_corner": ((61, 291), (64, 31), (25, 43, -74)),
    "upper_lip_side": ((39, 269), (80, 79), (14, 37, -87)),
    "lower_lip_side": ((181, 405), (86, 85), (14, 49, -85)),
}
POINTS = {
    **_MIDDLE,
    **{
        f"{side}_{name}": Point(network[index], candide[index], (sign * x, y, z))
        for name, (network, candide, (x, y, z)) in _SIDES.items()
        for index, (side, sign) in enumerate((("right", -1), ("left", 1)))
    },
    "chin": Point(152, 10, (0, 88, -77)),
    "nose_bridge": Point(168, 4, (0, -32, -86)),
}
PAPER_POINTS = list(POINTS)[:26]  # around the eyes, the nose and the mouth


def read_marks(path: Path, width: int, height: int) -> dict[str, tuple[float, float]]:
    marks: dict[str, tuple[float, float]] = {}
    for row in read_table(path, ("name", "x", "y")):
        name, x, y = row.text("name").lower(), row.number("x"), row.number("y")
        if name not in POINTS:
            nearest = difflib.get_close_matches(name, POINTS, n=1, cutoff=0)[0]
            raise InputError(f"{row.where}: unknown point {name!r}; the nearest valid one is {nearest!r}")
        if name in marks or not (0 <= x < width and 0 <= y < height):
            raise InputError(f"{row.where}: {name} is given twice, or lies outside the {width}x{height} picture")
        marks[name] = x, y
    if len(marks) < MIN_MARKS or "nose_tip" not in marks:
        raise InputError(f"{path} needs at least {MIN_MARKS} points, among them nose_tip, which alone shows depth")
    return marks


def posit(points_mm: Floats, pixels: Floats, camera: Camera) -> Placement:
    """DeMenthon and Davis: solve a scaled orthographic pose, correct the picture for perspective, and repeat."""
    rays, design = camera.rays(pixels)[:, :2], np.column_stack([points_mm, np.ones(len(points_mm))])
    depths = np.ones(len(points_mm))  # relative to the origin's
    for _ in range(30):
        across, down = np.linalg.lstsq(design, rays * depths[:, None], rcond=None)[0].T
        scale = np.sqrt(np.linalg.norm(across[:3]) * np.linalg.norm(down[:3])) + 1e-9
        rotation = look_along(np.cross(across[:3], down[:3]) / scale**2, down[:3] / scale).T
        depths = 1 + scale * points_mm @ rotation[2]
    placement = Placement(rotation, np.array([across[3], down[3], 1]) / scale)
    if not (
        np.abs(camera.project(placement.apply(points_mm)) - pixels).mean() < 12 * scale * camera.focal_px
        and rotation[2, 2] > 0.5
    ):
        raise InputError(
            "the marked points do not make a face that looks this way: left and right are the person's own"
        )
    return placement
