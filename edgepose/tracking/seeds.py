"""Starting poses for the aligner, from the detector's six points."""

import numpy as np

from ..arrays import Floats
from ..camera import Camera
from ..face.detector import Detection
from ..geometry import Placement, look_along, rotation_about, view_rotation

_VIEWS = np.array([view_rotation(yaw, pitch) for pitch in range(-45, 46, 15) for yaw in range(-75, 76, 15)])
_WEIGHTS = np.array([1, 1, 1, 1, 0.4, 0.4])  # the ears are often hidden


def seeds(key_points_mm: Floats, camera: Camera, detection: Detection, count: int) -> list[Placement]:
    """The `count` views that best explain the points, each with the roll and position that fit it."""
    rays = camera.rays(detection.key_points_px)
    camera_from_aim = look_along(_WEIGHTS @ rays, np.array([0.0, 1, 0]))
    aimed = rays @ camera_from_aim
    seen = (aimed[:, 0] + 1j * aimed[:, 1]) / aimed[:, 2]
    middle_mm = _WEIGHTS @ key_points_mm / _WEIGHTS.sum()
    turned_mm = (key_points_mm - middle_mm) @ _VIEWS.transpose(0, 2, 1)
    drawn_mm = turned_mm[..., 0] + 1j * turned_mm[..., 1]
    # In complex numbers, the best scale and roll of each view are one ratio.
    similarity = (drawn_mm.conj() * seen) @ _WEIGHTS / (np.abs(drawn_mm) ** 2 @ _WEIGHTS)
    errors = np.abs(similarity[:, None] * drawn_mm - seen) ** 2 @ _WEIGHTS
    found = []
    for view in np.argsort(errors)[:count]:
        rotation = camera_from_aim @ rotation_about(np.array([0, 0, np.angle(similarity[view])])) @ _VIEWS[view]
        distance_mm = 1 / max(abs(similarity[view]), 1e-6)
        found.append(Placement(rotation, distance_mm * camera_from_aim[:, 2] - rotation @ middle_mm))
    return found
