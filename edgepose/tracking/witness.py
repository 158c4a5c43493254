"""A second opinion on whether a poor fit is a face at all. Seen from the side, hair or a chair can fit as well."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Image
from ..camera import Camera
from ..face.landmarker import Landmarker
from ..face.model import in_head_frame
from ..face.synthesis import PIVOT_MM
from ..geometry import Placement
from ..kernels.head import Head

_FACE_MM = 170.0
_MIN_PRESENCE = 0.9
_AGREEING_DEG = 30.0


class Opinion(NamedTuple):
    placement: Placement  # with the face where it was, turned as the network sees it
    apart_deg: float


class Witness:
    def __init__(self, model: bytes, camera: Camera) -> None:
        self._model, self._camera = model, camera

    @cached_property
    def landmarker(self) -> Landmarker:
        """Loaded when first needed: someone who always fits well never needs it."""
        return Landmarker(self._model)

    def opinion(self, frame: Image, head: Head) -> Opinion | None:
        """None unless the landmark network sees a face there."""
        placement = Placement.of(head)
        centre_mm = placement.apply(PIVOT_MM)
        across = np.cross(placement.rotation[:, 1], centre_mm)
        size = _FACE_MM / float(np.linalg.norm(centre_mm))
        presence, points = self.landmarker.refine(frame, self._camera, centre_mm, across, size, recrops=0)
        if presence < _MIN_PRESENCE:
            return None
        rotation = in_head_frame(points)[1].rotation
        apart_deg = np.degrees(np.arccos(min(rotation[:, 2] @ placement.rotation[:, 2], 1)))
        return Opinion(Placement(rotation, centre_mm - rotation @ PIVOT_MM), float(apart_deg))

    def confirms(self, frame: Image, head: Head) -> bool:
        """Whether it sees a face there, pointing about the same way."""
        opinion = self.opinion(frame, head)
        return opinion is not None and opinion.apart_deg < _AGREEING_DEG
