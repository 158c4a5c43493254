"""The tracker: follow a head from frame to frame, notice when it is lost, and find it again."""

import math
from itertools import count
from time import perf_counter

import numpy as np

from ..arrays import Floats, Image
from ..bundle import Bundle
from ..camera import Camera
from ..errors import InputError
from ..face.detector import Detection, Detector
from ..geometry import Placement
from ..kernels.head import angles_deg
from ..pose import Expression, Pose, State
from ..tuning import DEFAULT_TUNING, Tuning
from .search import Search
from .standing import CONTINUOUS_S
from .subject import Subject
from .witness import Witness

FULL_FIT = 0.85  # confidence 1
DARK_LUMA = 20  # video-range black is 16
SCOUTING_SWEEP_S = 5.0  # while the tracked face may be a stranger's


def is_dark(frame: Image) -> bool:
    sample = frame[::16, ::16]
    return float(np.mean(sample > DARK_LUMA)) < 0.01


class Tracker:
    """Head pose from the frames of one camera. Use one tracker from one thread at a time.

    `raw` turns the speed-adaptive filter off.
    """

    def __init__(self, bundle: Bundle, camera: Camera, *, raw: bool = False, tuning: Tuning = DEFAULT_TUNING) -> None:
        self.camera = camera
        self._size = camera.height, camera.width
        self._subject = Subject(
            bundle.people[0].codebook, camera, tuning, raw, Witness(bundle.networks.landmarks, camera)
        )
        self._search = Search(Detector(bundle.networks.detector), camera)
        self._frame, self._new_track = -1, count(1).__next__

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
        subject = self._subject
        subject.follow(frame, t)
        if not (subject.tracking and subject.standing.sure) or subject.standing.slumped(subject.merit):
            self._look_around(frame[..., 0] if frame.shape[2:] == (1,) else frame, t)
        subject.settle(frame, t, self._new_track)
        if not subject.tracking:
            state: State = "dark" if is_dark(frame) else "searching"
            return Pose(self._frame, t, state, subject.track, 0.0, compute_ms=1000 * (perf_counter() - start))
        head = subject.shown
        quaternion, (x_mm, y_mm, z_mm) = head.quaternion, head.position_mm
        return Pose(
            self._frame,
            t,
            "tracking",
            subject.track,
            min(subject.fit / FULL_FIT, 1.0),
            quaternion,
            (x_mm / 1000, y_mm / 1000, z_mm / 1000),
            *angles_deg(quaternion),
            Expression(*head.expression),
            1000 * (perf_counter() - start),
        )

    def landmarks(self) -> Floats:
        """Column, row and fit (0 to 1) of each landmark in view in the last frame."""
        return self._subject.follower.landmarks() if self._subject.tracking else np.empty((0, 3))

    def _look_around(self, frame: Image, t: float) -> None:
        subject, follower = self._subject, self._subject.follower
        tried: list[Detection] = []
        if subject.track and (not subject.tracking or subject.doubts_pose(t)):
            tried = self._search.near(frame, follower.face_mm())
            # The detector misses profiles, and a face that has only been hidden is where it was.
            just_lost = not subject.tracking and abs(t - follower.t) < CONTINUOUS_S
            for found in tried:
                subject.consider(frame, t, found)
            if just_lost:
                subject.consider(frame, t, Placement.of(follower.head))
        if subject.certain:
            return
        followed_px = self.camera.project(follower.face_mm()[None])[0] if subject.tracking else (math.inf, math.inf)
        for found in (
            self._search.sweep(frame, t, SCOUTING_SWEEP_S) if subject.tracking else self._search.sweep(frame, t)
        ):
            if math.dist(found.centre_px, followed_px) > 0.7 * found.size_px and sum(map(found.overlaps, tried)) < 2:
                tried.append(found)
                subject.consider(frame, t, found)
                if subject.certain:
                    break
