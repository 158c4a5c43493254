"""Find the person in the footage, and the picture that shows them best."""

import logging
import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Floats, Image
from ..bundle import Networks
from ..errors import InputError
from ..face import points
from ..face.detector import Detection, Detector, Tile, distinct, tiles
from ..face.landmarker import Landmarker
from ..face.model import in_head_frame
from ..face.synthesis import Shot
from .pictures import Footage, Picture

MIN_FACE_PX = 40
MAX_TURN_DEG = 35
_BYSTANDER_SHARE = 0.4  # a face this much narrower than the widest is in the background
_PICTURES_TRIED = 40  # of a video
_log = logging.getLogger(__name__)


class Face(NamedTuple):
    shot: Shot
    face_mm: Floats  # the network's points, in the head frame
    detection: Detection

    @property
    def width_px(self) -> float:
        """From ear to ear, were it facing the camera."""
        width_mm = math.dist(*self.face_mm[points.EARS])
        return width_mm * self.shot.camera.focal_px / float(self.shot.placement.position_mm[2])

    @property
    def turn_deg(self) -> float:
        return math.hypot(*self.shot.placement.view_deg)

    @property
    def in_picture(self) -> float:
        """The share of its points that the picture holds."""
        camera = self.shot.camera
        pixels = camera.project(self.shot.placement.apply(self.face_mm))
        return float(((pixels >= 0) & (pixels < (camera.width, camera.height))).all(axis=1).mean())

    def fault(self) -> str | None:
        """Why it cannot be enrolled from."""
        if self.width_px < MIN_FACE_PX:
            return f"is {self.width_px:.0f} pixels wide and needs {MIN_FACE_PX}: move closer, or use a larger picture"
        if self.turn_deg > MAX_TURN_DEG:
            return f"is turned {self.turn_deg:.0f} degrees away, over the limit of {MAX_TURN_DEG}: look at the camera"
        if self.in_picture < 0.85:
            return "is cut off by the edge: use a picture that shows it from forehead to chin"
        return None

    def gap_mm(self, upper: list[int], lower: list[int]) -> float:
        return float(np.mean(self.face_mm[lower, 1] - self.face_mm[upper, 1]))

    def sharpness(self) -> float:
        side_px = 2 * self.detection.size_px / 3
        cut = cv2.getRectSubPix(self.shot.picture, (round(side_px),) * 2, self.detection.centre_px.tolist())
        grey = cv2.resize(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), (48, 48), interpolation=cv2.INTER_AREA)
        return float(cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.mean() + 20))


class FaceFinder:
    def __init__(self, networks: Networks, pupil_distance_mm: float) -> None:
        self._detector, self._landmarker = Detector(networks.detector), Landmarker(networks.landmarks)
        self._pupil_distance_mm = pupil_distance_mm

    def _faces(self, picture: Picture, where: list[Tile]) -> list[Face]:
        image, camera, _ = picture
        faces: list[Face] = []
        for detection in distinct([found for tile in where for found in self._detector.detect(image, tile, 0.5)]):
            presence, face = self._landmarker.locate(image, camera, detection)
            if presence > 0.5:  # the detector also fires on the backs of heads
                face_mm, placement = in_head_frame(face, self._pupil_distance_mm)
                # The detector's box is loose for a face that a tile cuts through; the points are not.
                pixels = camera.project(face)
                centre_px, size_px = (pixels.min(axis=0) + pixels.max(axis=0)) / 2, float(np.ptp(pixels, axis=0).max())
                detection = detection._replace(centre_px=centre_px, size_px=size_px)
                if not any(detection.overlaps(other.detection) for other in faces):
                    faces.append(Face(Shot(image, camera, placement), face_mm, detection))
        return faces

    def detections(self, image: Image) -> list[Detection]:
        where = tiles(image.shape[1], image.shape[0], max(image.shape[:2]) / 4)
        return distinct([found for tile in where for found in self._detector.detect(image, tile, 0.4)])

    def everyone(self, picture: Picture) -> list[Face]:
        """From left to right."""
        width, height = picture.camera.width, picture.camera.height
        faces = self._faces(picture, tiles(width, height, max(100, max(width, height) / 11)))
        return sorted(faces, key=lambda face: face.detection.centre_px[0])

    def _chosen(self, faces: list[Face], footage: Footage, number: int | None) -> Face:
        widest_px = max(face.width_px for face in faces)
        rivals = [face for face in faces if face.width_px > _BYSTANDER_SHARE * widest_px]
        if number is None and len(rivals) == 1:
            if len(faces) > 1:
                _log.info("taking the nearest of %d faces; --face chooses another", len(faces))
            return rivals[0]
        if number is None or not 1 <= number <= len(faces):
            raise InputError(
                f"{footage.name} shows {len(faces)} face{'s' * (len(faces) > 1)}: "
                f"choose with --face N, from 1 on the left to {len(faces)} on the right"
            )
        return faces[number - 1]

    def follow(self, footage: Footage, number: int | None) -> Iterator[Face]:
        """The person's face in pictures spread over the footage. `number` counts in the first that has faces."""
        last = None
        for picture in footage.pictures[:: math.ceil(len(footage.pictures) / _PICTURES_TRIED)]:
            if last is None:
                faces = self.everyone(picture)
                faces = faces and [self._chosen(faces, footage, number)]
            else:
                faces = self._faces(picture, [Tile.around(last.centre_px, 2.5 * last.size_px)])
                faces = [face for face in faces if face.detection.overlaps(last)]
            if faces:
                last = faces[0].detection
                yield faces[0]


def best_face(finder: FaceFinder, inputs: list[Footage], number: int | None) -> tuple[Face, Footage]:
    """The most frontal, sharp and neutral sight of the person."""
    seen = [(face, footage) for footage in inputs for face in finder.follow(footage, number)]
    if not seen:
        names = ", ".join(footage.name for footage in inputs)
        raise InputError(f"found no face in {names}: use an upright, well-lit picture of someone facing the camera")
    usable = [(face, footage) for face, footage in seen if face.fault() is None]
    if not usable:
        face, footage = min(seen, key=lambda pair: pair[0].turn_deg)
        raise InputError(f"the face in {footage.name} {face.fault()}")
    open_eyes_mm = np.percentile([face.gap_mm(points.UPPER_LIDS, points.LOWER_LIDS) for face, _ in usable], 75)

    def cost_deg(face: Face) -> float:
        mouth_mm = max(face.gap_mm(points.INNER_LIPS[:1], points.INNER_LIPS[1:]) - 1, 0)
        blink_mm = max(open_eyes_mm - 1 - face.gap_mm(points.UPPER_LIDS, points.LOWER_LIDS), 0)
        detail = math.log(face.sharpness() + 1e-3) + math.log(min(face.width_px, 120))
        return face.turn_deg + 2 * mouth_mm + 4 * blink_mm - 15 * detail + 100 * (1 - face.in_picture)

    return min(usable, key=lambda pair: cost_deg(pair[0]))
