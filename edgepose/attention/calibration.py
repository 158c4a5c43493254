"""A person's constant error of gaze, measured while they look at known points."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from ..core.geometry import Vector, cross, inverse, rotate
from ..core.pose import Event, Pose
from .rays import gaze_ray

SETTLE_S = 0.3  # for the eyes to reach a point that is shown along with the command
SAMPLE_S, LEAST_SAMPLES = 1.0, 5
PATIENCE_S = 4.0
MAX_SCATTER_DEG = 7.0  # the median; over twice the noise
MAX_OFFSET_DEG = 20.0
MAX_POINTS = 5
SITTING_S = 30.0  # a point that comes later than this after the last starts a new calibration


def corrected(face: Pose, offset: Vector) -> Vector | None:
    """The gaze, turned by `offset`: an axis in the head frame, as long as the tangent of the angle."""
    if face.gaze is None or face.quaternion is None:
        return None
    (a, b, c), (x, y, z) = rotate(face.quaternion, offset), face.gaze
    x, y, z = x + b * z - c * y, y + c * x - a * z, z + a * y - b * x
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length


def plausible(offset: Vector) -> bool:
    return len(offset) == 3 and math.degrees(math.atan(math.hypot(*offset))) <= MAX_OFFSET_DEG


@dataclass
class _Request:
    point_m: Vector | None  # in the camera's frame; None asks to forget
    track: int | None
    asked_t: float | None = None


def _offset_in(face: Pose, point_m: Vector) -> Vector | None:
    if face.quaternion is None or (ray := gaze_ray(face)) is None:
        return None
    measured, true = np.array(ray.direction), np.array(ray.towards(point_m))
    x, y, z = (cross(measured, true) / max(measured @ true, 1e-6)).tolist()
    return rotate(inverse(face.quaternion), (x, y, z))


def _steady(offsets: list[Vector]) -> Vector:
    x, y, z = np.median(offsets, axis=0).tolist()
    if not plausible((x, y, z)):
        raise InputError(f"the eyes were over {MAX_OFFSET_DEG:.0f} degrees from the point")
    if np.median([math.dist(each, (x, y, z)) for each in offsets]) > math.radians(MAX_SCATTER_DEG):
        raise InputError("the eyes did not rest on the point")
    return x, y, z


def failure(reason: object, track: int = 0) -> Event:
    return Event("calibration_failed", track, reason=str(reason))


class Calibrations:
    """An offset belongs to a name if the face has one, and else to its track, so that no stranger inherits it."""

    def __init__(self) -> None:
        self.by_name: dict[str, Vector] = {}
        self._by_track: dict[int, Vector] = {}
        self.request: _Request | None = None
        self._samples: list[tuple[float, Vector]] = []  # of the present point
        # Each point measures the same offset, so more of them only lessen its noise.
        self._points: deque[Vector] = deque(maxlen=MAX_POINTS)
        self._points_track, self._points_t = 0, -math.inf

    def offset_of(self, face: Pose) -> Vector | None:
        return self._by_track.get(face.track) or self.by_name.get(face.name or "")

    def ask(self, point_m: Vector | None, track: int | None) -> None:
        self.request, self._samples = _Request(point_m, track), []

    def leave(self, track: int) -> None:
        self._by_track.pop(track, None)

    def obey(self, request: _Request, pose: Pose) -> Event | None:
        """Go on with the request, given the gaze as it was measured."""
        if request.asked_t is None:
            request.asked_t = pose.t
        if request.track is None and pose.state == "tracking" and pose.living is not False:
            request.track = pose.track  # from now on: whoever leads next has not been asked to look
        face = next((each for each in pose.faces if each.track == request.track and each.living is not False), None)
        waited_s, event = pose.t - request.asked_t, None
        try:
            if not 0 <= waited_s <= PATIENCE_S:
                raise InputError("the eyes cannot be read" if face else "the face is not being tracked")
            if face and request.point_m is None:
                event = self._forget(face)
            elif face and request.point_m and waited_s >= SETTLE_S:
                event = self._sample(face, request.point_m)
        except InputError as error:
            event = failure(error, request.track or 0)
        if event:
            self.request = None
        return event

    def _sample(self, face: Pose, point_m: Vector) -> Event | None:
        if (offset := _offset_in(face, point_m)) is None:
            return None
        self._samples.append((face.t, offset))
        if len(self._samples) < LEAST_SAMPLES or face.t - self._samples[0][0] < SAMPLE_S:
            return None
        point = _steady([offset for _, offset in self._samples])
        if face.track != self._points_track or face.t - self._points_t > SITTING_S:
            self._points.clear()
        self._points.append(point)
        self._points_track, self._points_t = face.track, face.t
        x, y, z = np.mean(self._points, axis=0).tolist()
        if face.name:
            self.leave(face.track)
            self.by_name[face.name] = x, y, z
        else:
            self._by_track[face.track] = x, y, z
        return Event("calibrated", face.track)

    def _forget(self, face: Pose) -> Event:
        self._points.clear()
        self.leave(face.track)
        self.by_name.pop(face.name or "", None)
        return Event("calibration_reset", face.track)
