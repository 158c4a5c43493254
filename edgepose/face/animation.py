"""The animation units: how each point of a face moves for an expression value of 1."""

import numpy as np

from ..core.arrays import Floats
from ..core.pose import Expression
from . import points

JAW_RAD = 0.2  # about 20 mm between the front teeth
STRETCH_MM, CORNER_MM, UPPER_LIP_MM, BROW_MM = 7.0, 7.0, 5.0, 7.0
LID_MM = 9.0


def _step(value: Floats) -> Floats:
    """Smoothly from 0, at -1 and below, to 1, at 1 and above."""
    return 0.5 + 0.5 * np.sin(np.clip(value, -1, 1) * np.pi / 2)


def _near(vertices_mm: Floats, centres_mm: Floats, radii_mm: tuple[float, float]) -> Floats:
    """1 at any of the centres, falling off across and down the face."""
    across, down = ((vertices_mm[:, axis] - centres_mm[:, axis, None]) / radii_mm[axis] for axis in range(2))
    return np.exp(-0.5 * np.minimum((across**2 + down**2).min(axis=0), 60))  # smaller values would be slow as floats


def animation_units(vertices_mm: Floats) -> Floats:
    """(units, n, 3) in the order of `Expression`, for a mesh whose first vertices are the network's points."""
    x, y, z = vertices_mm.T
    corners = vertices_mm[points.MOUTH_CORNERS]
    seam = (vertices_mm[points.INNER_UPPER_LIP] + vertices_mm[points.INNER_LOWER_LIP]) / 2
    seam = np.vstack([corners[0], seam, corners[1]])
    below_seam_mm = y - np.interp(x, np.sort(seam[:, 0]), seam[:, 1])
    sideways = (x - corners[:, 0].mean()) / (np.ptp(corners[:, 0]) / 2)  # -1 and 1 at the mouth's corners
    # The lips part sharply; the cheeks stretch.
    lower = _step(below_seam_mm / (0.5 + 8 * np.minimum(sideways**2, 3)))
    lower[points.INNER_UPPER_LIP[2:-2]], lower[points.INNER_LOWER_LIP[2:-2]] = 0, 1
    mouth = _near(vertices_mm, np.vstack([seam[::5], corners]), (16, 14))
    lid_y = vertices_mm[points.UPPER_LIDS, 1].mean()
    brow_y = vertices_mm[points.BROWS, 1].mean()
    above_eyes = _step((lid_y - 2 - y) / max(lid_y - brow_y - 4, 4) * 2 - 1)
    eyes = (vertices_mm[points.UPPER_LIDS] + vertices_mm[points.LOWER_LIDS]) / 2

    jaw = JAW_RAD * lower * _step((-z - 15) / 25)  # about the axis through the ears, fading towards them
    under_nose = (1 - lower) * _near(vertices_mm, vertices_mm[[points.UPPER_LIP]], (20, 12))
    stretch_mm, still = STRETCH_MM * mouth, np.zeros_like(x)
    motions_mm = {
        "jaw_open": (still, -jaw * z, 0.5 * jaw * y),  # the jaw also slides forward as it opens
        "lip_stretch": (stretch_mm * np.clip(sideways, -1, 1), still, 0.5 * stretch_mm * np.minimum(abs(sideways), 1)),
        "lip_corner": (still, -CORNER_MM * _near(vertices_mm, corners, (13, 17)), still),
        "upper_lip": (still, -UPPER_LIP_MM * under_nose, still),
        "brow_raise": (still, -BROW_MM * above_eyes * _near(vertices_mm, vertices_mm[points.BROWS], (22, 22)), still),
        "eyes_closed": (still, LID_MM * _near(vertices_mm, eyes, (9, 7)), still),
    }
    return np.array([motions_mm[name] for name in Expression._fields]).swapaxes(1, 2)
