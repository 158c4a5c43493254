"""What measuring tells deciding."""

import math
from collections.abc import Mapping
from typing import NamedTuple

FACE_MM = 145.0  # from ear to ear
Place = tuple[float, float, float]  # the middle of a face in the camera's frame, in millimetres


class Reading(NamedTuple):
    """One codebook, aligned with one frame."""

    place_mm: Place
    fit: float
    clear_fit: float  # of the part of the face that the L1 solve explains best
    error: float  # what that solve leaves unexplained
    view_deg: tuple[float, float]  # yaw and pitch from the line of sight

    @property
    def turn_deg(self) -> float:
        return math.hypot(*self.view_deg)


NOWHERE = Reading((0, 0, 1e6), 0, 0, 1, (0, 0))


class Look(NamedTuple):
    """The landmark network's opinion of one face."""

    clarity: float  # 0 for barely a face, 1 for one that nothing hides
    detail: float  # 1 for a face with pixels enough
    turn_deg: float
    quality: float  # how good an enrolment it would make, about 1 at best; 0 if it cannot make one


class Likeness(NamedTuple):
    """A face against one earlier look at a person."""

    shading: float  # a correlation
    chroma: float | None  # a difference; None without colour
    turn_deg: float  # between the two views
    clarity: float  # of the earlier look, times its detail
    age_s: float


class Candidate(NamedTuple):
    """A face in this frame, which may be anybody's. The mappings are by the tracks' keys."""

    place_mm: Place
    look: Look | None  # None where only a bundle's codebook recognises a face, as in profile
    likeness: Mapping[int, tuple[Likeness, ...]]
    readings: Mapping[int, Reading]  # of the named people's own codebooks
    holder: int | None = None  # the track whose audit this is


class Option(NamedTuple):
    """One way to go on following a candidate."""

    reading: Reading
    apart_deg: float  # from the network's pose, with 4 mm as a degree
    seen_turn_deg: float  # by the network
    views: int  # from which this enrolment has learned the shape
    anchored: bool  # it uses the person's best enrolment, and not an interim one
    present: bool  # it is how they are followed now


class EyeReading(NamedTuple):
    gap_mm: float  # between the lids
    iris_mm: tuple[float, float]  # from the eye's middle, towards the nose and down
    contrast: float  # of the iris's sides
    luma: float  # as a share of the lower face's
    way: tuple[float, float, float]  # of its gaze, in the camera's frame


class Parts(NamedTuple):
    """A face's parts in one frame, or None for one that does not show."""

    view_deg: tuple[float, float]
    mouth_mm: list[float] | None = None  # how far each of its measures is from rest
    brows_mm: list[float] | None = None
    eyes: tuple[EyeReading, EyeReading] | None = None  # the person's right, and left
    lips_apart_mm: float | None = None  # by the lessons alone, which never jump as the codebook's jaw can


def across_mm(a_mm: Place, b_mm: Place) -> float:
    """How far apart two faces are across the line of sight, at the nearer one."""
    if min(a_mm[2], b_mm[2]) <= 0:  # a camera can turn its back on somebody
        return math.inf
    return min(a_mm[2], b_mm[2]) * math.hypot(
        a_mm[0] / a_mm[2] - b_mm[0] / b_mm[2], a_mm[1] / a_mm[2] - b_mm[1] / b_mm[2]
    )


def apart_mm(a_mm: Place, b_mm: Place) -> float:
    """With depth too, which comes from a face's size, and so may be a fifth out."""
    return math.hypot(across_mm(a_mm, b_mm), 800 * max(abs(math.log(max(a_mm[2], 1) / max(b_mm[2], 1))) - 0.2, 0))
