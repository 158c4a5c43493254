"""The tracker: frames in, poses out."""

import math
from time import perf_counter
from typing import Any

import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.clock import SteadyClock
from ..core.errors import InputError
from ..core.geometry import Vector, angles_deg
from ..core.pose import Expression, Pose, State
from ..core.reference import Reference
from ..core.tuning import DEFAULT_TUNING, REMEMBER_S, Tuning
from ..formats.bundle import Bundle
from ..formats.commands import checked_mount
from ..kernels.head import Head
from .crowd import Crowd
from .deciding import track
from .deciding.roster import Roster
from .measuring.scene import is_dark
from .measuring.scout import Scout
from .measuring.teacher import Teacher

MAX_FACES = 8
REMEMBER_LIMITS_S = 1, 600


def pose_of(
    head: Head, frame: int, t: float, number: int, confidence: float, expression: Expression, **more: Any
) -> Pose:
    quaternion, (x_mm, y_mm, z_mm) = head.quaternion, head.position_mm
    yaw_deg, pitch_deg, roll_deg = angles_deg(quaternion)
    return Pose(
        frame,
        t,
        "tracking",
        number,
        confidence,
        quaternion=quaternion,
        position_m=(x_mm / 1000, y_mm / 1000, z_mm / 1000),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        roll_deg=roll_deg,
        expression=expression,
        off_camera_deg=head.off_camera_deg,
        **more,
    )


def _mount(given: Vector | Reference) -> Reference:
    return given if isinstance(given, Reference) else Reference.mounted(checked_mount(given), (0, 0, 0))


class Tracker:
    """Head pose from the frames of one camera. Use one tracker from one thread at a time.

    `raw` turns the speed-adaptive filter off. With `background`, search and enrolment run on another thread,
    so that no frame waits for them; the results then depend on timing.
    """

    def __init__(
        self,
        bundle: Bundle,
        camera: Camera,
        *,
        raw: bool = False,
        max_faces: int = 1,
        remember_s: float = REMEMBER_S,
        background: bool = False,
        tuning: Tuning = DEFAULT_TUNING,
    ) -> None:
        if not 1 <= max_faces <= MAX_FACES:
            raise InputError(f"max_faces must be from 1 to {MAX_FACES}")
        if not REMEMBER_LIMITS_S[0] <= remember_s <= REMEMBER_LIMITS_S[1]:
            raise InputError("remember_s must be from {} to {} seconds".format(*REMEMBER_LIMITS_S))
        if bundle.sections:
            raise InputError("this bundle is for `edgepose classify` or for a paper's own tracker: see docs/papers.md")
        self.camera = camera
        self._shapes = [(camera.height, camera.width, *channels) for channels in ((3,), (), (1,))]
        self._names = {key: person.name for key, person in enumerate(bundle.people)}
        scout, roster = (
            Scout(bundle.networks, camera, tuning),
            Roster(len(bundle.people), max_faces, remember_s, tuning),
        )
        self._crowd = Crowd(
            bundle.people, scout, camera, tuning, roster, raw, background, Teacher(scout, bundle.networks.eyes, tuning)
        )
        self._shown: list[track.Track] = []
        self._clock = SteadyClock()
        self._frame, self._track = -1, 0

    def update(self, frame: Image, t: float, mount_deg: Vector | Reference | None = None) -> Pose:
        """The pose in `frame` (uint8, grey or BGR, any strides), which was captured at `t` seconds.

        A camera that moves gives its yaw, pitch and roll at that moment, and gets poses in the frame of its mount.
        """
        start = perf_counter()
        if not (isinstance(frame, np.ndarray) and frame.dtype == np.uint8 and frame.shape in self._shapes):
            got = f"{frame.dtype} {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
            raise InputError(
                f"a frame must be a uint8 array, grey or BGR, of the camera's shape {self._shapes[1]}, not {got}"
            )
        if not math.isfinite(t):
            raise InputError(f"a frame's time must be a finite number of seconds, not {t}")
        mount = None if mount_deg is None else _mount(mount_deg)
        self._frame += 1
        steady_t = self._clock.steady(t)
        if mount:
            self._crowd.turn(steady_t, mount.quaternion)
        self._crowd.update(frame[..., 0] if frame.shape[2:] == (1,) else frame, steady_t)
        pose = self._poses(frame, t, steady_t, start)
        if mount is None:
            return pose
        awaited = tuple([each.number for each in self._crowd.roster.tracks.values() if each.unwatched_s])
        steadied = self._crowd.bearings.steadied
        pose = steadied(pose)._replace(others=tuple(map(steadied, pose.others)))
        return mount.apply(pose)._replace(awaited=awaited, compute_ms=1000 * (perf_counter() - start))

    def _poses(self, frame: Image, t: float, steady_t: float, start: float) -> Pose:
        present = self._crowd.roster.present(steady_t)
        self._shown = [each for each in present if each.published]
        leads = bool(self._shown) and self._shown[0] is present[0]
        others = tuple([self._pose(each, t, steady_t) for each in self._shown[leads:]])
        self._track = present[0].number if present else self._track
        if leads:
            return self._pose(present[0], t, steady_t, others, start)
        state: State = "dark" if is_dark(frame) else "searching"
        return Pose(self._frame, t, state, self._track, 0.0, others=others, compute_ms=1000 * (perf_counter() - start))

    def _pose(
        self, face: track.Track, t: float, steady_t: float, others: tuple[Pose, ...] = (), start: float | None = None
    ) -> Pose:
        person = self._crowd.people[face.key]
        signs = person.signs
        return pose_of(
            person.shown,
            self._frame,
            t,
            face.number,
            face.confidence,
            signs.expression,
            gaze=signs.gaze,
            eyes=signs.eyes,
            speaking=signs.speaking,
            box_px=person.follower.aligner.box_px(person.shown),
            name=self._names.get(face.key) if face.recognised else None,
            living=face.living(steady_t),
            others=others,
            compute_ms=0.0 if start is None else 1000 * (perf_counter() - start),
        )

    def wants_colour(self, t: float) -> bool:
        """Whether a network is likely to look at a frame of this time. The codebooks need only luma."""
        return self._crowd.looks(t + self._clock.ahead_s)

    def landmarks(self) -> Floats:
        """Column, row and fit (0 to 1) of each landmark in view in the last frame."""
        people = self._crowd.people
        return np.vstack([np.empty((0, 3)), *(people[each.key].follower.landmarks() for each in self._shown)])
