"""Where people stand, while a camera that says how it is turned looks elsewhere."""

import math

from ..core.camera import Camera
from ..core.geometry import Quaternion, compose, inverse, rotate
from ..core.pose import Pose
from ..core.tuning import Tuning
from .deciding.track import State, Track
from .evidence import FACE_MM, Place

_TURNED_AWAY_RAD = 0.05  # with less, they have walked out of the picture
_SWEEP_RAD_S, _RANGE_DOUBT = 0.2, 0.15  # in a faster turn, blur and the lens can put a distance this far out
_SETTLING_S = 0.1


class Bearings:
    """Followed faces are left to the picture, which says where they are sooner and better than a robot can."""

    def __init__(self, camera: Camera, tuning: Tuning) -> None:
        self._camera, self._tuning = camera, tuning
        self._mount_from_camera: Quaternion | None = None
        self._t = -math.inf
        self._aside_rad: dict[int, float] = {}  # of each track's face, from the camera's axis, when last followed
        self._unwatched: set[int] = set()
        self._ranges_m: dict[int, float] = {}  # as published, by track number
        self._step_s = self._sweep = 0.0

    def _in_view(self, place_mm: Place) -> bool:
        camera = self._camera
        if math.hypot(*place_mm[:2]) * camera.focal_px > max(camera.width, camera.height) * place_mm[2]:
            return False  # a lens's distortion means nothing so far out
        (u, v), margin_px = camera.pixel(place_mm), FACE_MM / 2 * camera.focal_px / place_mm[2]
        return margin_px < u < camera.width - margin_px and margin_px < v < camera.height - margin_px

    def turn(self, t: float, mount_from_camera: Quaternion, tracks: dict[int, Track]) -> list[Place]:
        """Before each frame: carry the places round. Returns those that have come back into view."""
        now_from_before = compose(inverse(mount_from_camera), self._mount_from_camera or mount_from_camera)
        step_s, self._t, self._mount_from_camera = t - self._t, t, mount_from_camera
        turned_rad = 2 * math.hypot(*now_from_before[:3])
        self._step_s, self._sweep = step_s, min(turned_rad / (_SWEEP_RAD_S * step_s + 1e-9), 1)
        self._ranges_m = {each.number: self._ranges_m.get(each.number, 0) for each in tracks.values()}
        aside_rad, unwatched, back = {}, set(), []
        for key, track in tracks.items():
            if track.state is State.FOLLOWED:
                aside_rad[key], track.unwatched_s = _aside_rad(track.place_mm), 0.0
            elif key in self._aside_rad:
                aside_rad[key] = self._aside_rad[key]
            else:
                continue
            track.place_mm = place_mm = rotate(now_from_before, track.place_mm)
            if track.state is State.FOLLOWED:
                continue
            away = key in self._unwatched or _aside_rad(place_mm) > aside_rad[key] + _TURNED_AWAY_RAD
            if away and not self._in_view(place_mm):
                track.unwatched_s = min(track.unwatched_s + step_s, self._tuning.unwatched_s)
                unwatched.add(key)
            elif key in self._unwatched:
                back.append(place_mm)
        self._aside_rad, self._unwatched = aside_rad, unwatched
        return back

    def steadied(self, face: Pose) -> Pose:
        """A camera's turning changes nobody's distance, and is when that is measured worst. So it is held."""
        if face.position_m is None:
            return face
        x, y, z = face.position_m
        seen_m = math.hypot(x, y, z)
        kept = math.exp(-self._step_s * (1 - self._sweep) / _SETTLING_S)
        share = 1 + kept * min(
            max((self._ranges_m.get(face.track) or seen_m) / seen_m - 1, -_RANGE_DOUBT), _RANGE_DOUBT
        )
        self._ranges_m[face.track] = share * seen_m
        return face._replace(position_m=(share * x, share * y, share * z))


def _aside_rad(place_mm: Place) -> float:
    return math.atan2(math.hypot(*place_mm[:2]), place_mm[2])
