"""Find the person in the footage, and the picture that shows them best."""

import logging
import math
from collections.abc import Iterator

import cv2
import numpy as np

from ..core.errors import InputError
from ..face import points
from ..face.detector import Detector, Tile, distinct, tiles
from ..face.landmarker import Landmarker
from ..face.sighting import Face, sight
from ..formats.bundle import Networks
from .likeness import refuse_others
from .pictures import Footage, Picture

MIN_FACE_PX = 40
MAX_TURN_DEG = 35
_BYSTANDER_SHARE = 0.4  # a face this much narrower than the widest is in the background
_PICTURES_TRIED = 40  # of a video
_log = logging.getLogger(__name__)


def _fault(face: Face) -> str | None:
    """Why it cannot be enrolled from."""
    if face.width_px < MIN_FACE_PX:
        return f"is {face.width_px:.0f} pixels wide and needs {MIN_FACE_PX}: move closer, or use a larger picture"
    if face.turn_deg > MAX_TURN_DEG:
        return f"is turned {face.turn_deg:.0f} degrees away, over the limit of {MAX_TURN_DEG}: look at the camera"
    if face.in_picture < 0.75:
        return "is cut off by the edge: use a picture that shows it from forehead to chin"
    return None


def _sharpness(face: Face) -> float:
    side_px = 2 * face.detection.size_px / 3
    cut = cv2.getRectSubPix(face.shot.picture, (round(side_px),) * 2, face.detection.centre_px.tolist())
    grey = cv2.resize(cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY), (48, 48), interpolation=cv2.INTER_AREA)
    return float(cv2.Laplacian(grey, cv2.CV_32F).std() / (grey.mean() + 20))


class FaceFinder:
    def __init__(self, networks: Networks, pupil_distance_mm: float) -> None:
        self._detector, self._landmarker = Detector(networks.detector), Landmarker(networks.landmarks)
        self.networks, self._pupil_distance_mm = networks, pupil_distance_mm

    def _faces(self, picture: Picture, where: list[Tile]) -> list[Face]:
        image, camera, _ = picture
        faces: list[Face] = []
        for detection in distinct([found for tile in where for found in self._detector.detect(image, tile, 0.5)]):
            face = sight(self._landmarker, image, camera, detection, self._pupil_distance_mm)
            if face and not any(face.detection.overlaps(other.detection) for other in faces):
                faces.append(face)
        return faces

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
                if not faces and number is None:  # the tracker will search too, and must not meet a stranger
                    faces = [
                        face
                        for face in self.everyone(picture)
                        if face.detection.size_px > _BYSTANDER_SHARE * last.size_px
                    ]
                    faces.sort(key=lambda face: -face.width_px)
            if faces:
                last = faces[0].detection
                yield faces[0]


def best_face(finder: FaceFinder, inputs: list[Footage], number: int | None) -> tuple[Face, Footage]:
    """The most frontal, sharp and neutral sight of the person, who must be the same one throughout."""
    followed = [(list(finder.follow(footage, number)), footage) for footage in inputs]
    seen = [(face, footage) for faces, footage in followed for face in faces]
    if not seen:
        names = ", ".join(footage.name for footage in inputs)
        raise InputError(f"found no face in {names}: use an upright, well-lit picture of someone facing the camera")
    usable = [(face, footage) for face, footage in seen if _fault(face) is None]
    if not usable:
        face, footage = min(seen, key=lambda pair: pair[0].turn_deg)
        raise InputError(f"the face in {footage.name} {_fault(face)}")
    open_eyes_mm = np.percentile([face.gap_mm(points.UPPER_LIDS, points.LOWER_LIDS) for face, _ in usable], 75)

    def cost_deg(face: Face) -> float:
        mouth_mm = max(face.gap_mm(points.INNER_LIPS[:1], points.INNER_LIPS[1:]) - 1, 0)
        blink_mm = max(open_eyes_mm - 1 - face.gap_mm(points.UPPER_LIDS, points.LOWER_LIDS), 0)
        detail = math.log(_sharpness(face) + 1e-3) + math.log(min(face.width_px, 120))
        return face.turn_deg + 2 * mouth_mm + 4 * blink_mm - 15 * detail + 100 * (1 - face.in_picture)

    best = min(usable, key=lambda pair: cost_deg(pair[0]))
    refuse_others(*best, followed)
    return best
