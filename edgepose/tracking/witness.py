"""A second opinion on whether a poor fit is a face at all. Seen from the side, hair or a chair can fit as well."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.geometry import Placement
from ..face.landmarker import Landmarker
from ..face.model import in_head_frame
from ..face.synthesis import PIVOT_MM
from ..kernels.head import Head

_FACE_MM = 170.0
_MIN_PRESENCE = 0.9
_AGREEING_COSINE = np.cos(np.radians(30))


Witness = Callable[[Image, Head], bool]


def confirms(landmarker: Landmarker, camera: Camera, frame: Image, head: Head) -> bool:
    """Whether the landmark network sees a face there, pointing about the same way."""
    placement = Placement.of(head)
    centre_mm = placement.apply(PIVOT_MM)
    across = np.cross(placement.rotation[:, 1], centre_mm)
    size = _FACE_MM / float(np.linalg.norm(centre_mm))
    presence, points = landmarker.refine(frame, camera, centre_mm, across, size, recrops=0)
    if presence < _MIN_PRESENCE:
        return False
    return bool(in_head_frame(points)[1].rotation[:, 2] @ placement.rotation[:, 2] > _AGREEING_COSINE)
