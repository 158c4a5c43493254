"""Frame and track numbers that run on when the tracker is replaced."""

import math

from ..core.pose import Pose
from ..core.tuning import DEFAULT_TUNING
from ..tracking.evidence import apart_mm


def _place_mm(face: Pose) -> tuple[float, float, float]:
    x, y, z = face.position_m or (0, 0, 1)
    return 1000 * x, 1000 * y, 1000 * z


class Numbering:
    """Whoever the new tracker finds where the old one had somebody keeps that track, and so is not counted again."""

    def __init__(self, remember_s: float) -> None:
        self._remember_s = remember_s
        self.frame, self.track = -1, 0
        self._earlier = self._highest = 0  # a new tracker counts from 1 again
        self._seen: dict[int, Pose] = {}  # each published track's last pose
        self._unclaimed: list[Pose] = []
        self._heirs: dict[int, Pose] = {}  # by the new tracker's numbers

    def restart(self) -> None:
        self._earlier, self._unclaimed, self._heirs = self._highest, list(self._seen.values()), {}

    def apply(self, pose: Pose) -> Pose:
        if self._unclaimed:
            self._inherit(pose)
        if pose.frame != self.frame or self._earlier:
            awaited = tuple(self._renumbered(pose._replace(track=track)).track for track in pose.awaited)
            pose = self._renumbered(pose)._replace(others=tuple(map(self._renumbered, pose.others)), awaited=awaited)
        self.track, self._highest = pose.track, max(self._highest, pose.track)
        for face in pose.faces:
            if face.track not in self._seen:
                self._seen = {key: each for key, each in self._seen.items() if pose.t - each.t < self._remember_s}
            self._seen[face.track], self._highest = face, max(self._highest, face.track)
        return pose

    def _inherit(self, pose: Pose) -> None:
        self._unclaimed = [old for old in self._unclaimed if pose.t - old.t < self._remember_s]
        for face in pose.faces:
            if face.track in self._heirs or self._earlier + face.track in self._seen:  # it has its number already
                continue
            places = [
                (apart_mm(_place_mm(face), _place_mm(old)) - DEFAULT_TUNING.walk_mm_s / 4 * (pose.t - old.t), index)
                for index, old in enumerate(self._unclaimed)
                if face.name == old.name or None in (face.name, old.name)
            ]
            beyond_mm, index = min(places, default=(math.inf, 0))
            if beyond_mm < DEFAULT_TUNING.nearby_mm:
                self._heirs[face.track] = self._unclaimed.pop(index)

    def _renumbered(self, face: Pose) -> Pose:
        if (old := self._heirs.get(face.track)) is None:
            return face._replace(frame=self.frame, track=face.track + self._earlier if face.track else self.track)
        lately_living = bool(old.living) and face.t - old.t < DEFAULT_TUNING.lifeless_s
        return face._replace(
            frame=self.frame, track=old.track, living=None if face.living is None else face.living or lately_living
        )
