"""Faces that nobody is following: the search's tiles, through the detector and the landmark network."""

import math
from concurrent.futures import Future

from ...core.arrays import Image
from ...core.camera import Camera
from ...core.tuning import Tuning
from ...face.detector import Detection, Tile, distinct
from ..evidence import FACE_MM, Place
from .scout import Scout, Sighting
from .search import Search
from .sideline import Sideline

Find = tuple[Detection, Sighting | None]


class Finder:
    def __init__(self, scout: Scout, sideline: Sideline, camera: Camera, tuning: Tuning) -> None:
        self._scout, self._sideline, self._camera, self._tuning = scout, sideline, camera, tuning
        self.search = Search(camera, scout.detector.model.reach, tuning)
        self._job: Future[list[Find]] | None = None
        self._started = False

    def start(self, frame: Image, t: float, followed: list[Place]) -> None:
        if where := self.search.glance(frame, t, followed, able=self._job is None and self._sideline.rested):
            sideline, self._started = self._sideline if self._started else Sideline(None), True  # nobody is tracked yet
            picture = sideline.kept(frame, awaited=True)
            self._job = sideline.start(lambda: self._faces_in(picture, where, followed))

    def take(self) -> list[Find] | None:
        """What a finished search has found."""
        if self._job is None or not self._job.done():
            return None
        job, self._job = self._job, None
        return job.result()

    def _is_at(self, found: Detection, place_mm: Place) -> bool:
        width_px = FACE_MM * self._camera.focal_px / place_mm[2]
        apart_px = math.dist(self._camera.pixel(place_mm), found.centre_px)
        return apart_px < 0.6 * width_px and found.size_px < 2 * width_px

    def _faces_in(self, picture: Image, where: list[Tile], followed: list[Place]) -> list[Find]:
        detect, tuning = self._scout.detector.detect, self._tuning
        return [
            (found, self._scout.examine(picture, found))
            for found in distinct([found for tile in where for found in detect(picture, tile, tuning.detector_score)])
            if found.size_px >= tuning.min_face_px and not any(self._is_at(found, place_mm) for place_mm in followed)
        ]
