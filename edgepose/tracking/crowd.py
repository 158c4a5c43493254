"""Who is in the picture: share the detected faces out among the people being followed, and enrol newcomers."""

import math
from collections import deque
from dataclasses import replace
from functools import partial
from itertools import count

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.geometry import Placement
from ..core.tuning import SAME_TRACK_S, Tuning
from ..face.detector import Detection, Detector
from ..face.landmarker import Landmarker
from ..formats.bundle import Bundle
from .follower import Follower
from .search import Search
from .subject import Subject
from .walkup import MIN_FACE_PX, Enroller
from .witness import confirms

FORGET_S = SAME_TRACK_S  # after someone who walked up has gone, their face is dropped from memory
# Detector tiles a second: with nobody tracked, with a place free, and while a better face may turn up.
_EMPTY_RATE, _ROOM_LEFT_RATE, _SCOUTING_RATE = 70.0, 24.0, 3.0
_RETRY_S = 0.2  # for a face that has been tried and has hardly moved
_SURER_BY = 0.15
_GOOD_TURN_DEG, _BETTER_BY_DEG, _RENEW_EVERY_S = 18.0, 10.0, 1.0


def _same_face(one: Subject, other: Subject) -> bool:
    """Each has its own scale, so depths agree only roughly."""
    a_mm, b_mm = one.face_mm(), other.face_mm()
    return math.dist(a_mm[:2], b_mm[:2] * a_mm[2] / b_mm[2]) < 45 and 0.75 < a_mm[2] / b_mm[2] < 1.33


class Crowd:
    def __init__(
        self, bundle: Bundle, camera: Camera, tuning: Tuning, raw: bool, max_faces: int, background: bool
    ) -> None:
        if not bundle.people:  # someone refused here is only enrolled again, under a new number
            tuning = replace(tuning, strict_merit=tuning.stranger_merit)
        self._camera, self._tuning, self._raw, self._max_faces = camera, tuning, raw, max_faces
        self._search = Search(Detector(bundle.networks.detector), camera)
        landmarker = Landmarker(bundle.networks.landmarks)
        self._witness = partial(confirms, landmarker, camera)
        self._enroller = None if bundle.people else Enroller(landmarker, camera, tuning, background)
        self._renewing: Subject | None = None  # whom the enroller is working for, if not a newcomer
        self._tried: deque[tuple[float, Detection]] = deque(maxlen=32)
        self._new_track = count(1).__next__
        self.subjects = [
            Subject(
                Follower(person.codebook, camera, tuning), tuning, raw, self._witness, person.name, start=person.start
            )
            for person in bundle.people
        ]

    def update(self, frame: Image, t: float) -> list[Subject]:
        """Those who hold a place: tracked, or lost only a moment ago. Whoever came first is first."""
        if frame.shape[2:] == (1,):
            frame = frame[..., 0]
        settled = len(self.subjects) >= self._max_faces or self._enroller is None
        for subject in self.subjects:
            was_tracking = subject.tracking
            subject.follow(frame, t)
            if was_tracking and not subject.tracking:
                self._search.wake(t)
            settled = settled and subject.untroubled
        if not settled or len(self.subjects) > 1 or (self._enroller is not None and self._enroller.busy):
            self._look_around(frame, t)
        for subject in self.subjects:
            subject.settle(frame, t, self._new_track)
        if self._enroller is not None:
            self._maintain(self._enroller, frame, t)
        if len(self.subjects) == 1:
            return self.subjects if self.subjects[0].holds_place(t) else []
        return sorted((subject for subject in self.subjects if subject.holds_place(t)), key=lambda each: each.track)

    def _room(self, t: float) -> int:
        return self._max_faces - sum(subject.holds_place(t) for subject in self.subjects)

    def _look_around(self, frame: Image, t: float) -> None:
        if self._enroller is not None:
            self._welcome(self._enroller, frame, t)
        tried = [found for subject in self.subjects for found in self._look_near(subject, frame, t)]
        wanted = self._enroller is not None or not all(subject.tracking for subject in self.subjects)
        if wanted and (self._room(t) > 0 or any(s.holds_place(t) and not s.tracking for s in self.subjects)):
            self._sweep(frame, t, _ROOM_LEFT_RATE if any(s.tracking for s in self.subjects) else _EMPTY_RATE, tried)
        elif any(subject.tracking and not subject.certain for subject in self.subjects):
            self._sweep(frame, t, _SCOUTING_RATE, tried)
        if len(self.subjects) > 1:
            self._settle_disputes()

    def _look_near(self, subject: Subject, frame: Image, t: float) -> list[Detection]:
        if subject.start and not subject.tracking and self._search.awake(frame, t):
            subject.consider(frame, t, subject.start)
        just_lost = not subject.tracking and subject.holds_place(t)
        if subject.tracking:
            wanted = subject.doubts_pose(t)
        else:
            expected = just_lost or (subject.track > 0 and self._room(t) > 0)
            wanted = expected and self._search.awake(frame, t) and (just_lost or subject.may_be_back(t))
        lead_mm = None if subject.tracking else subject.lead.face_mm(t)
        if not wanted and lead_mm is None:
            return []
        place_mm = subject.face_mm() if lead_mm is None else lead_mm
        tried = [found for found in self._search.near(frame, place_mm) if not self._taken(found, subject)]
        for found in tried:
            subject.consider(frame, t, found)
        # The detector misses profiles, and a face that has only been hidden is where it was.
        if just_lost and not subject.tracking:
            subject.consider(frame, t, Placement.of(subject.follower.head))
        return tried

    def _sweep(self, frame: Image, t: float, tiles_a_second: float, tried: list[Detection]) -> None:
        for found in self._search.sweep(frame, t, tiles_a_second):
            if sum(map(found.overlaps, tried)) >= 2 or self._taken(found, None) or self._just_tried(found, t):
                continue
            tried.append(found)
            for subject in self.subjects:
                if not subject.certain and not subject.covers(found):
                    subject.consider(frame, t, found)
            if self._enroller is not None and not any(subject.covers(found) for subject in self.subjects):
                self._try_enrolling(self._enroller, frame, t, found)
            self._tried.append((t, found))
            if sum(subject.certain for subject in self.subjects) >= min(self._max_faces, len(self.subjects) or 1) and (
                self._enroller is None or self._room(t) <= 0
            ):
                break

    def _just_tried(self, found: Detection, t: float) -> bool:
        """A doubtful detection places a face badly, so its failure says nothing of a surer one."""
        return any(
            0 < t - then < _RETRY_S
            and found.score < face.score + _SURER_BY
            and math.dist(found.centre_px, face.centre_px) < 0.2 * face.size_px
            for then, face in self._tried
        )

    def _taken(self, found: Detection, asking: Subject | None) -> bool:
        return any(subject is not asking and subject.certain and subject.covers(found) for subject in self.subjects)

    def _settle_disputes(self) -> None:
        """One face has one owner, and there are only so many places. Being there already counts for a little."""
        claims = [subject for subject in self.subjects if subject.tracking]
        kept: list[Subject] = []
        for subject in sorted(claims, key=lambda each: -each.merit - 0.1 * (not each.afresh)):
            if any(_same_face(subject, other) for other in kept):
                subject.let_go()
            else:
                kept.append(subject)
        # Someone who is known for certain is never displaced.
        for subject in sorted(kept, key=lambda each: each.afresh or not each.certain)[self._max_faces :]:
            subject.let_go()

    def _try_enrolling(self, enroller: Enroller, frame: Image, t: float, found: Detection) -> None:
        if enroller.busy or found.size_px < MIN_FACE_PX:
            return
        # A poor enrolment loses its face as the person turns to the camera. A good one will find it again.
        lost = next((subject for subject in self.subjects if subject.was_at(found, t)), None)
        if lost.enrolled_turn_deg <= _GOOD_TURN_DEG if lost else self._room(t) <= 0:
            return
        if not lost and any(not subject.tracking and subject.lead.blurs(t, found) for subject in self.subjects):
            return
        self._renewing = lost
        enroller.start(frame, found)
        self._welcome(enroller, frame, t)

    def _welcome(self, enroller: Enroller, frame: Image, t: float) -> None:
        newcomer, renewing = enroller.take(), self._renewing
        if not enroller.busy:
            self._renewing = None
        if newcomer is None:
            return
        if renewing is not None:
            renewing.renew(*newcomer, frame, t)
            return
        subject = Subject(
            newcomer.follower, self._tuning, self._raw, self._witness, enrolled_turn_deg=newcomer.turn_deg
        )
        subject.consider(frame, t, newcomer.placement)
        if not subject.tracking:  # they have moved while being enrolled
            for found in self._search.near(frame, newcomer.placement.position_mm):
                subject.consider(frame, t, found)
        if subject.tracking:
            self.subjects.append(subject)

    def _maintain(self, enroller: Enroller, frame: Image, t: float) -> None:
        """Forget who has left, and enrol again someone who arrived turned away and now faces the camera better."""
        for subject in self.subjects:
            if (not subject.tracking and abs(t - subject.follower.t) >= FORGET_S) or not subject.track:
                self.subjects = [other for other in self.subjects if other is not subject]
            elif subject.tracking and subject.enrolled_turn_deg > _GOOD_TURN_DEG and not enroller.busy:
                limit_deg = subject.enrolled_turn_deg - _BETTER_BY_DEG
                if (
                    math.hypot(*subject.follower.aligner.view_deg) < limit_deg
                    and abs(t - subject.renewed_t) > _RENEW_EVERY_S
                ):
                    subject.renewed_t, self._renewing = t, subject
                    enroller.start(frame, subject.as_detection(), limit_deg)
