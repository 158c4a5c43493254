"""Refuse pictures of different people, by how well one face's codebook fits the others."""

import math
from collections.abc import Iterator, Sequence

from ..core.errors import InputError
from ..core.tuning import Tuning
from ..face.enrol import Draft
from ..face.model import face_model
from ..face.sighting import Face
from ..tracking.measuring.follower import Follower
from .pictures import Footage

SAME_PERSON = 0.8  # the least likeness; docs/enrolment.md has the error rates
_CLEAR_SCORE = 15  # the landmark network gives less to a face that is half hidden, and its fit says nothing
_STRETCH_FACES = 10  # of a video's, in a row: more than a grimace or a passing hand spoils


def _allowance(apart_deg: float) -> float:
    """What a person's own fit can lose as the view parts from the enrolled one, whose depths are still a guess."""
    return 0.005 * apart_deg + 0.00016 * apart_deg**2


def _stretches(faces: Sequence[Face]) -> Iterator[Sequence[Face]]:
    """They overlap, so that somebody who takes over for part of a video fills one."""
    for start in range(max(len(faces) - _STRETCH_FACES, 0) + 1):
        yield faces[start : start + _STRETCH_FACES]


class Likeness:
    def __init__(self, reference: Face) -> None:
        self._view_deg = reference.shot.placement.view_deg
        self._codebook = Draft(face_model(reference.face_mm), [reference.shot])

    def _apart_deg(self, face: Face) -> float:
        return math.dist(face.shot.placement.view_deg, self._view_deg)

    def _of(self, face: Face) -> float:
        """By the clear fit: glasses or a shadow spoil a part of the face, and another person the whole."""
        picture, camera, placement = face.shot
        follower = Follower(self._codebook, camera, Tuning())
        follower.try_starts(picture, [placement])
        return follower.converge(picture, follower.trial).clear_fit + _allowance(self._apart_deg(face))

    def least(self, faces: Sequence[Face]) -> tuple[float, Face]:
        """The likeness of the stretch that has least, and its middle face."""
        scores = {id(face): self._of(face) for face in faces}

        def best(stretch: Sequence[Face]) -> float:
            nearest = sorted(stretch, key=self._apart_deg)[: math.ceil(len(stretch) / 3)]  # the rest say little
            return max(scores[id(face)] for face in nearest)

        worst = min(_stretches(faces), key=best)
        return best(worst), worst[len(worst) // 2]


def _place(face: Face, footage: Footage) -> str:
    t = next(picture.t for picture in footage.pictures if picture.image is face.shot.picture)
    return footage.name if len(footage.pictures) == 1 else f"{footage.name} at {t - footage.pictures[0].t:.1f} s"


def refuse_others(reference: Face, home: Footage, seen: Sequence[tuple[list[Face], Footage]]) -> None:
    """`seen` has each input's faces in their order, and `home` is the input that `reference` is from."""
    if sum(len(faces) for faces, _ in seen) == 1:
        return
    likeness = Likeness(reference)
    for faces, footage in seen:
        clear = [face for face in faces if face.marks.score >= _CLEAR_SCORE]
        if clear and (least := likeness.least(clear))[0] < SAME_PERSON:
            raise InputError(
                f"{_place(least[1], footage)} does not look like the person in {_place(reference, home)}: "
                "leave one of them out, or give each person a file and a --name"
            )
