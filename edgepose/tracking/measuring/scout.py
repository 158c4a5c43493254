"""What the two networks see in a frame."""

import math
from copy import copy
from functools import cached_property

from ...core.arrays import Image
from ...core.camera import Camera
from ...core.geometry import Placement, cross, rotation_about, unit
from ...core.tuning import Tuning
from ...face import points
from ...face.appearance import Appearance
from ...face.detector import FULL_RANGE, Detection, Detector, Tile
from ...face.landmarker import Aim, Landmarker, Marks
from ...face.sighting import Face
from ...face.synthesis import PIVOT_MM
from ...formats.bundle import Networks
from ...kernels.head import Head
from ..evidence import Look, Place
from .glimpse import Glimpse

_DETAILED_PX, _FULL_WIDTH_PX = 55, 90  # atoms hold no more detail than a face of this width
_POOR_TURN_DEG, _POOR_MOUTH_MM, _OPEN_EYE_MM = 40, 25, 7


def _clarity(marks: Marks, tuning: Tuning) -> float:
    return min(max((marks.score - tuning.face_score) / (tuning.clear_score - tuning.face_score), 0.01), 1)


class Sighting:
    """A face that the landmark network has seen."""

    def __init__(self, face: Face, tuning: Tuning) -> None:
        self.face, self.placement = face, face.shot.placement
        self.place_mm: Place = tuple(self.placement.apply(PIVOT_MM).tolist())
        clarity = _clarity(face.marks, tuning)
        # The network understates a turn from the line of sight. Without the chin or the eyes it can only guess the
        # pitch, and people mostly face the camera.
        turn_rad = cross(unit(self.placement.position_mm), self.placement.rotation[:, 2])
        across = self.placement.rotation[:, 0]
        doubt = tuning.guessed_pitch * min(1.5 * (1 - clarity), 1) * math.exp(-((face.turn_deg / _POOR_TURN_DEG) ** 4))
        self.rotation = (
            rotation_about(tuning.understated * turn_rad - doubt * (turn_rad @ across) * across)
            @ self.placement.rotation
        )
        turn_deg, width_px, inside = face.turn_deg, face.width_px, face.in_picture
        usable = width_px >= tuning.min_face_px and turn_deg <= tuning.max_turn_deg and inside >= 0.7
        mouth_mm = face.gap_mm(points.INNER_LIPS[:1], points.INNER_LIPS[1:])
        eyes = min(max(face.gap_mm(points.UPPER_LIDS, points.LOWER_LIDS) / _OPEN_EYE_MM, 0.8), 1)
        posed = math.exp(-((turn_deg / _POOR_TURN_DEG) ** 2) - min(mouth_mm / _POOR_MOUTH_MM, 0.7) ** 2)
        quality = (
            max(face.marks.score, 1)
            / (1.5 * tuning.clear_score)
            * min(width_px / _FULL_WIDTH_PX, 1) ** 0.7
            * posed
            * eyes
            * inside**2
        )
        self.look = Look(clarity, min(width_px / _DETAILED_PX, 1), turn_deg, quality * usable)

    @property
    def clarity_for_size(self) -> float:
        """A small face scores less, though nothing hides it."""
        return self.look.clarity / self.look.detail**2

    def in_frame(self, frame: Image) -> Placement:
        """Where the face has got to, if it was seen in an earlier frame."""
        return (
            self.face.shot.picture is not frame and Glimpse(self.face).find(frame, self.placement, reach_px=28)
        ) or self.placement

    def of(self, picture: Image) -> "Sighting":
        """The same, in a copy of its picture."""
        other = copy(self)
        other.face = self.face._replace(shot=self.face.shot._replace(picture=picture))
        return other

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance.of(self.face)


class Scout:
    """It keeps no state, so threads may share it."""

    def __init__(self, networks: Networks, camera: Camera, tuning: Tuning) -> None:
        self.detector = (
            Detector(networks.full_range, FULL_RANGE) if networks.full_range else Detector(networks.detector)
        )
        self._landmarker, self._camera, self._tuning = Landmarker(networks.landmarks), camera, tuning

    def through(self, camera: Camera) -> "Scout":
        """For another camera, without loading the networks again."""
        other = copy(self)
        other._camera = camera
        return other

    def audit(self, frame: Image, placement: Placement, clarity: float) -> Sighting | None:
        """The face where a head is thought to be. If its last `clarity` was poor, so may that thought be."""
        aim, tuning, near = Aim.at_head(placement), self._tuning, None
        upright = placement.rotation[1, 1] > 0.7
        if clarity < 0.6 and upright and math.hypot(*placement.view_deg) < tuning.max_turn_deg / 2:
            centre_px, size_px = self._camera.project(aim.centre[None])[0], aim.size_rad * self._camera.focal_px
            found = self.detector.detect(frame, Tile.around(centre_px, 3 * size_px), tuning.detector_score)
            near = next((each for each in found if math.dist(each.centre_px, centre_px) < size_px), None)
        marks = self._landmarker.mark(frame, self._camera, Aim.at_detection(self._camera, near) if near else aim)
        return self._sighting(frame, marks, near, tuning.face_score / 2)

    def glance(self, frame: Image, head: Head) -> Sighting | None:
        """The face of a head that is known to be there."""
        marks = self._landmarker.mark(frame, self._camera, Aim.at_head(Placement.of(head)))
        return self._sighting(frame, marks, None, 0)

    def _sighting(self, frame: Image, marks: Marks, found: Detection | None, least_score: float) -> Sighting | None:
        """The landmark network doubts a mask. That is overruled where the detector puts the eyes in the same places."""
        if marks.score < -self._tuning.face_score:
            return None
        face = Face.marked(frame, self._camera, marks)
        if marks.score < least_score:
            if found is None or found.score < self._tuning.sure_detection or face.width_px < _DETAILED_PX:
                return None
            if max(map(math.dist, face.detection.key_points_px[:2], found.key_points_px)) > 0.08 * found.size_px:
                return None
        return Sighting(face, self._tuning)

    def _settled(self, frame: Image, aim: Aim) -> Marks:
        """A doubtful score may come from poor framing."""
        marks = self._landmarker.mark(frame, self._camera, aim)
        if self._tuning.face_score < marks.score < 0.8 * self._tuning.clear_score:
            return self._landmarker.mark(frame, self._camera, marks.aim)
        return marks

    def examine(self, frame: Image, found: Detection) -> Sighting | None:
        """The detector takes any face for an upright one, so a doubtful one is tried the other ways up."""
        tuning, aim = self._tuning, Aim.at_detection(self._camera, found)
        marks = self._settled(frame, aim)
        for quarters in (2, 1, 3) if found.score >= tuning.sure_detection else (2,):
            if marks.score < 0.8 * tuning.clear_score:
                turned = self._settled(frame, aim.turned(quarters))
                marks = turned if turned.score > max(marks.score, tuning.face_score) + tuning.face_score else marks
        # The less sure the detector, the more is asked of the landmark network.
        return self._sighting(frame, marks, found, tuning.face_score + tuning.clear_score * max(0.75 - found.score, 0))

    def refined(self, sighting: Sighting) -> Sighting:
        """Good enough to enrol from."""
        # A small or covered face says no more to a second look.
        if sighting.face.width_px < _FULL_WIDTH_PX / 2 or sighting.face.marks.score < self._tuning.face_score:
            return sighting
        frame = sighting.face.shot.picture
        marks = self._landmarker.mark(frame, self._camera, sighting.face.marks.aim)
        marks = marks if marks.score > 0 else sighting.face.marks
        return Sighting(Face.marked(frame, self._camera, self._landmarker.balanced(marks)), self._tuning)
