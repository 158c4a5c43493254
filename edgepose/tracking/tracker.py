"""The tracker: follow a head from frame to frame, notice when it is lost, and find it again."""

import math
from time import perf_counter

import numpy as np

from ..arrays import Floats, Image
from ..bundle import Bundle
from ..camera import Camera
from ..errors import InputError
from ..face.detector import Detector
from ..geometry import Placement
from ..kernels.align import Aligner
from ..kernels.head import Head, Predictor, Smoother, angles_deg
from ..pose import Expression, Pose, State
from ..tuning import DEFAULT_TUNING, Tuning
from .search import Search
from .seeds import seeds

FULL_FIT = 0.85  # confidence 1
COARSE_PASSES = 3  # at most; they stop once the head stays put
SEEDS = 4
DARK_LUMA = 20  # video-range black is 16
LONGEST_GAP_S = 1.0  # after a longer one, whoever is in the same place may be someone else
SAME_TRACK_S = 0.5  # a face found again this soon and this near is the same one
SAME_TRACK_MM = 120


def is_dark(frame: Image) -> bool:
    sample = frame[::16, ::16]
    return float(np.mean(sample > DARK_LUMA)) < 0.01


class Tracker:
    """Head pose from the frames of one camera. Use one tracker from one thread at a time.

    `raw` turns the speed-adaptive filter off.
    """

    def __init__(self, bundle: Bundle, camera: Camera, *, raw: bool = False, tuning: Tuning = DEFAULT_TUNING) -> None:
        self.camera, self._tuning = camera, tuning
        self._size = camera.height, camera.width
        self._codebook = bundle.people[0].codebook
        self._aligner = Aligner(self._codebook, camera, tuning)
        self._search = Search(Detector(bundle.networks.detector), camera, self._codebook.pivot_mm)
        self._predictor, self._smoother = Predictor(), None if raw else Smoother(tuning)
        self._head, self._last, self._smoothed = Head(), Head(), Head()
        self._last_t = -math.inf
        self._frame, self._track, self._tracking = -1, 0, False

    def update(self, frame: Image, t: float) -> Pose:
        """The pose in `frame` (uint8, grey or BGR, any strides), which was captured at `t` seconds."""
        start = perf_counter()
        if not (
            isinstance(frame, np.ndarray)
            and frame.dtype == np.uint8
            and frame.shape[:2] == self._size
            and frame.shape[2:] in ((), (1,), (3,))
        ):
            got = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
            raise InputError(
                f"a frame must be a uint8 array, grey or BGR, of the camera's shape {self._size}, not {got}"
            )
        if not math.isfinite(t):
            raise InputError(f"a frame's time must be a finite number of seconds, not {t}")
        self._frame += 1
        head, fit = self._head, 0.0
        if self._tracking and abs(t - self._last_t) <= LONGEST_GAP_S:
            self._predictor.predict(t, head)
            fit = self._aligner.align(frame, head, COARSE_PASSES)
        if fit >= self._tuning.keep_fit:
            self._predictor.observe(head, t)
        else:
            fit = self._acquire(frame[..., 0] if frame.shape[2:] == (1,) else frame)
            self._tracking = fit >= self._tuning.acquire_fit
            if not self._tracking:
                state: State = "dark" if is_dark(frame) else "searching"
                return Pose(self._frame, t, state, self._track, 0.0, compute_ms=1000 * (perf_counter() - start))
            self._begin(t)
        self._aligner.remember()
        self._last.assign(head)
        self._last_t = t
        if self._smoother is not None:
            self._smoother.smooth(head, t, self._smoothed)
            head = self._smoothed
        quaternion, (x_mm, y_mm, z_mm) = head.quaternion, head.position_mm
        return Pose(
            self._frame,
            t,
            "tracking",
            self._track,
            min(fit / FULL_FIT, 1.0),
            quaternion,
            (x_mm / 1000, y_mm / 1000, z_mm / 1000),
            *angles_deg(quaternion),
            Expression(*head.expression),
            1000 * (perf_counter() - start),
        )

    def landmarks(self) -> Floats:
        """Column, row and fit (0 to 1) of each landmark in view in the last frame."""
        if not self._tracking:
            return np.empty((0, 3))
        visibility, fits = np.transpose(self._aligner.landmark_fits)
        points_mm = self._codebook.points_mm + np.tensordot(self._last.expression, self._codebook.units_mm, 1)
        return np.column_stack([self.camera.project(Placement.of(self._last).apply(points_mm)), fits])[visibility > 0.2]

    def _acquire(self, frame: Image) -> float:
        """Put the best-fitting start in `_head`, and return its fit."""
        self._aligner.forget()
        last = Placement.of(self._last) if self._track else None
        for detection in self._search.candidates(frame, last, everywhere=self._frame == 0):
            heads = [seed.head() for seed in seeds(self._codebook.key_points_mm, self.camera, detection, SEEDS)]
            self._head.assign(max(heads, key=lambda head: self._aligner.align(frame, head, COARSE_PASSES)))
            if (fit := self._aligner.align(frame, self._head, COARSE_PASSES)) >= self._tuning.acquire_fit:
                return fit
        return 0.0

    def _begin(self, t: float) -> None:
        near = math.dist(self._head.position_mm, self._last.position_mm) < SAME_TRACK_MM
        if not (near and 0 <= t - self._last_t < SAME_TRACK_S):
            self._track += 1
        self._head.match_sign(self._last)
        self._predictor.restart(self._head, t)
        if self._smoother is not None:
            self._smoother.restart(self._head, t)
