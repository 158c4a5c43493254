"""The tracker: frames in, poses out."""

import math
from time import perf_counter

import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.errors import InputError
from ..core.pose import Pose, State
from ..core.tuning import DEFAULT_TUNING, Tuning
from ..formats.bundle import Bundle
from .crowd import Crowd
from .search import is_dark

MAX_FACES = 8


class Tracker:
    """Head pose from the frames of one camera. Use one tracker from one thread at a time.

    `raw` turns the speed-adaptive filter off. With `background`, a walk-up bundle enrols people on another thread,
    so that no frame waits for it; the results then depend on timing.
    """

    def __init__(
        self,
        bundle: Bundle,
        camera: Camera,
        *,
        raw: bool = False,
        max_faces: int = 1,
        background: bool = False,
        tuning: Tuning = DEFAULT_TUNING,
    ) -> None:
        if not 1 <= max_faces <= MAX_FACES:
            raise InputError(f"max_faces must be from 1 to {MAX_FACES}")
        if bundle.sections:
            raise InputError("this bundle is for `edgepose classify` or for a paper's own tracker: see docs/papers.md")
        self.camera = camera
        self._shapes = [(camera.height, camera.width, *channels) for channels in ((3,), (), (1,))]
        self._crowd = Crowd(bundle, camera, tuning, raw, max_faces, background)
        self._frame, self._track = -1, 0

    def update(self, frame: Image, t: float) -> Pose:
        """The pose in `frame` (uint8, grey or BGR, any strides), which was captured at `t` seconds."""
        start = perf_counter()
        if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape in self._shapes):
            got = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
            raise InputError(
                f"a frame must be a uint8 array, grey or BGR, of the camera's shape {self._shapes[1]}, not {got}"
            )
        if not math.isfinite(t):
            raise InputError(f"a frame's time must be a finite number of seconds, not {t}")
        self._frame = index = self._frame + 1
        present = self._crowd.update(frame, t)
        others = tuple(each.pose(index, t) for each in present[1:] if each.tracking)
        if present:
            self._track = present[0].track
            if present[0].tracking:
                return present[0].pose(index, t)._replace(others=others, compute_ms=1000 * (perf_counter() - start))
        state: State = "dark" if is_dark(frame) else "searching"
        return Pose(index, t, state, self._track, 0.0, others=others, compute_ms=1000 * (perf_counter() - start))

    def landmarks(self) -> Floats:
        """Column, row and fit (0 to 1) of each landmark in view in the last frame."""
        return np.vstack(
            [np.empty((0, 3)), *(each.follower.landmarks() for each in self._crowd.subjects if each.tracking)]
        )
