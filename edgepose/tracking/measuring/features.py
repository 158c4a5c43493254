"""Read one person's mouth, brows and eyes in every frame, from the few frames that a network has labelled."""

import math

from ...core.arrays import Floats, Image
from ...core.camera import Camera
from ...core.tuning import Tuning
from ...face.eye_marker import labels_from_mesh
from ...face.measures import MOUTH_MEASURES, measure, tracked
from ...kernels.builds import Aligner, Eye
from ..evidence import FACE_MM, EyeReading, Parts
from .follower import Follower
from .scout import Sighting
from .skin import Skin
from .teacher import Teacher

_MOUTH_AND_BROWS_MM = (0, 73, -14), (0, -20, -8)  # from between the eyes' corners
_IRIS_MM = 0, 0, -3  # from between an eye's own
_BROWS_EVERY_S = 0.09  # they are slow


class Features:
    def __init__(self, camera: Camera, tuning: Tuning) -> None:
        self._camera, self._tuning = camera, tuning
        self._mouth = Skin(camera, tuning, 24, 20, slice(0, MOUTH_MEASURES))
        self._brows = Skin(camera, tuning, 32, 12, slice(MOUTH_MEASURES, None))
        self._eyes = Eye(camera, left=False), Eye(camera, left=True)
        self._follower: Follower | None = None
        self._irises_mm: list[tuple[float, float]] | None = None  # as its enrolment has them
        self._brows_mm: list[float] | None = None
        self._brows_t = -math.inf

    def _place(self, follower: Follower) -> None:
        self._follower, self._irises_mm = follower, None
        eyes_mm: Floats = follower.codebook.key_points_mm[:2]
        self._mouth.part.middle_mm, self._brows.part.middle_mm = eyes_mm.mean(axis=0) + _MOUTH_AND_BROWS_MM
        self._mouth.enrolled_mm = self._brows.enrolled_mm = None
        self._eyes[0].middle_mm, self._eyes[1].middle_mm = eyes_mm + _IRIS_MM

    def read(
        self, frame: Image, t: float, follower: Follower, sighting: Sighting | None, teacher: Teacher, free: bool
    ) -> Parts:
        """`sighting` is this frame's audit, if it had one. Only a `free` frame has time for another such look."""
        if follower is not self._follower:
            self._place(follower)
        head, aligner, tuning, (right, left) = follower.head, follower.aligner, self._tuning, self._eyes
        mouth, brows, view_deg = self._mouth, self._brows, aligner.view_deg
        aligner.allow_for_irises(0)
        if math.hypot(*view_deg) > tuning.parts_turn_deg or not mouth.part.look(frame, head):
            return Parts(view_deg)
        width_px = FACE_MM * self._camera.focal_px / aligner.face_mm[2]
        eyed = width_px >= tuning.eyes_face_px and right.look(frame, head) and left.look(frame, head)
        detail, marker = min(width_px / tuning.lesson_face_px, 1) ** 4, teacher.eye_marker
        eye_novelty = detail * max(right.novelty, left.novelty) if eyed else 0
        novelty = max(detail * mouth.part.novelty, detail * brows.part.novelty / 2, 0 if marker else eye_novelty)
        lesson = sighting is not None or (free and teacher.faces.grants(t, novelty))
        if brows_due := lesson or t - self._brows_t > _BROWS_EVERY_S:
            brows.part.look(frame, head)
        if lesson:
            sighting = sighting or teacher.scout.glance(frame, head)
            measures_mm = None if sighting is None else measure(sighting.face.face_mm)
            for skin in mouth, brows:
                skin.learn(measures_mm, sighting.clarity_for_size if sighting else 0, aligner)
        if marker and teacher.eyes.grants(t, eye_novelty):
            self._teach_eyes(marker.labels(frame, self._eyes))
        elif eyed and sighting and not marker:
            self._teach_eyes(labels_from_mesh(sighting.face.face_mm))
        known = eyed and max(right.novelty, left.novelty) < tuning.unknown
        eyes = self._read_eyes(aligner, guided=marker is not None) if known else None
        tracked_mm = tracked(head.expression)
        if brows_due:
            self._brows_mm, self._brows_t = brows.read(tracked_mm, aligner.fit), t
        mouth_mm = mouth.read(tracked_mm, aligner.fit)
        return Parts(view_deg, mouth_mm, self._brows_mm, eyes, mouth.part.labels[0] if mouth_mm else None)

    def _teach_eyes(self, labels: list[Floats]) -> None:
        for eye, each in zip(self._eyes, labels, strict=True):
            eye.learn(each)

    def _read_eyes(self, aligner: Aligner, guided: bool) -> tuple[EyeReading, EyeReading]:
        tuning, pull, luma = self._tuning, 0.02 if guided else 0.002, self._mouth.part.mean_luma + 1
        right, left = EyeReading._make(self._eyes[0].read(pull, luma)), EyeReading._make(self._eyes[1].read(pull, luma))
        self._irises_mm = self._irises_mm or [right.iris_mm, left.iris_mm]
        travel_mm = min(math.dist(right.iris_mm, self._irises_mm[0]), math.dist(left.iris_mm, self._irises_mm[1]))
        # Only a bold iris drags the pose, and the eyes can be spared only while the rest of the face holds it.
        if (
            travel_mm > 1
            and self._mouth.fit(aligner) > tuning.good_fit
            and math.hypot(*aligner.view_deg) < tuning.facing_deg
        ):
            bold = min(max(min(right.contrast, left.contrast) / tuning.bold_iris - 1, 0), 0.6)
            aligner.allow_for_irises(tuning.iris_doubt * bold * (travel_mm - 1))
        return right, left
