"""Enrol a stranger from one frame, with the builder's own code. Nothing is kept but the codebook."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import NamedTuple

import numpy as np

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.geometry import Placement
from ..core.tuning import Tuning
from ..face.detector import Detection
from ..face.enrol import enrol
from ..face.landmarker import Landmarker
from ..face.model import face_model
from ..face.sighting import Face, sight
from .follower import Follower

MIN_FACE_PX = 34
MAX_TURN_DEG = 50
_MIN_PRESENCE = 0.98  # hair and furniture reach 0.9 now and then


class Newcomer(NamedTuple):
    follower: Follower
    placement: Placement  # in the frame that it was enrolled from
    turn_deg: float


class Enroller:
    """Does one enrolment at a time: at once, or on a thread if `background`."""

    def __init__(self, landmarker: Landmarker, camera: Camera, tuning: Tuning, background: bool) -> None:
        self._landmarker, self._camera, self._tuning, self._background = landmarker, camera, tuning, background
        self._job: Future[Newcomer | None] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def _usable(self, frame: Image, detection: Detection, max_turn_deg: float) -> Face | None:
        face = sight(self._landmarker, frame, self._camera, detection, _MIN_PRESENCE, recrops=1)
        if face is None or face.width_px < MIN_FACE_PX or face.turn_deg > max_turn_deg or face.in_picture < 0.97:
            return None
        return face

    def start(self, frame: Image, detection: Detection, max_turn_deg: float = MAX_TURN_DEG) -> None:
        picture = np.array(frame)  # the caller may reuse its buffer
        job: Future[Newcomer | None] = Future()
        self._job = job

        def work() -> None:
            try:
                job.set_result(self._enrol(picture, detection, max_turn_deg))
            except Exception as error:  # raised again where the result is taken
                job.set_exception(error)

        run: Callable[[], None] = Thread(target=work, name="enrolling", daemon=True).start if self._background else work
        run()

    def take(self) -> Newcomer | None:
        """The finished enrolment, if there is one and the face was good enough."""
        if self._job is None or not self._job.done():
            return None
        job, self._job = self._job, None
        return job.result()

    def _enrol(self, picture: Image, detection: Detection, max_turn_deg: float) -> Newcomer | None:
        if (face := self._usable(picture, detection, max_turn_deg)) is None:
            return None
        codebook = enrol(face_model(face.face_mm), [face.shot])
        return Newcomer(Follower(codebook, self._camera, self._tuning), face.shot.placement, face.turn_deg)
