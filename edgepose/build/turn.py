"""Recover a person's real shape, and their side views, by tracking them through the enrolment footage."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.geometry import Placement, unit
from ..core.tuning import Tuning
from ..face import points
from ..face.codebook import Codebook
from ..face.enrol import Draft
from ..face.model import FaceModel, face_model, in_head_frame
from ..face.shape import ShapeLearner, depth_prior
from ..face.sighting import Face
from ..face.synthesis import Shot
from ..formats.bundle import Person
from ..tracking.crowd import Crowd
from ..tracking.deciding.roster import Roster
from ..tracking.deciding.track import State
from ..tracking.measuring.scout import Scout
from .faces import FaceFinder
from .pictures import Footage, Picture

ROUNDS = 2  # of refining the shape and synthesizing again
PASSES = 2  # over the footage in each
SHOT_SPACING_DEG = 7.0
# Every frame is settled, since it may be built into the atoms, and none is enrolled on the way.
_TUNING = Tuning(learn_shape_every_s=0, jump_px=-1, min_face_px=16, renews=False, sure_merit=0.58)
_SHOT_FIT = 0.4


class Sighting(NamedTuple):
    shot: Shot
    fit: float
    strain: float  # how far the expression was from the enrolled one


class Enrolment(NamedTuple):
    model: FaceModel
    shots: list[Shot]  # the frontal one first
    depth_covariance_mm2: Floats | None = None  # what doubt the footage left

    @property
    def coverage_deg(self) -> dict[str, list[int]]:
        """The range of views that real pictures show."""
        yaws, pitches = np.rint([shot.placement.view_deg for shot in self.shots]).astype(int).T.tolist()
        return {"yaw_deg": [min(yaws), max(yaws)], "pitch_deg": [min(pitches), max(pitches)]}


def _sightings(person: Person, shape: ShapeLearner, scout: Scout, pictures: list[Picture]) -> Iterator[Sighting]:
    """The person in each picture that they can be followed into, as a device would follow them."""
    roster = Roster(1, 1, math.inf, _TUNING)
    crowd = Crowd([person], scout, pictures[0].camera, _TUNING, roster, raw=True, background=False)
    follower, track = crowd.people[0].follower, roster.tracks[0]
    follower.take_shape(shape)
    for image, camera, t in pictures:
        crowd.update(image, abs(t - pictures[0].t))  # the pictures may run backwards
        if track.state is State.FOLLOWED:
            shot = Shot(image, camera, Placement.of(follower.head))
            yield Sighting(shot, follower.aligner.fit, math.hypot(*follower.head.expression))


def _track(
    codebook: Codebook, scouts: list[Scout], inputs: list[Footage], starts: dict[int, Placement], frontal: Shot
) -> tuple[ShapeLearner, list[Sighting]]:
    """`starts` is where the head was in each picture, by its id. It grows, so that no picture is searched twice."""
    shape, starts[id(frontal.picture)] = ShapeLearner(codebook.depth_covariance_mm2), frontal.placement
    for _ in range(PASSES):
        found: list[Sighting] = []
        for (_, pictures, *_), scout in zip(inputs, scouts, strict=True):
            at = next((index for index, picture in enumerate(pictures) if picture.image is frontal.picture), None)
            for run in [pictures] if at is None else (pictures[at:], pictures[at::-1]):
                found += _sightings(Person(codebook, {}, start=starts.get(id(run[0].image))), shape, scout, run)
        starts |= {id(shot.picture): shot.placement for shot, *_ in found if shot.picture is not frontal.picture}
    return shape, found


def _reshaped(model: FaceModel, frontal: Shot, codebook: Codebook, depths_mm: Floats) -> Floats:
    """The network's points in the frontal shot's camera, with the landmarks' depths spread over them."""
    face_mm, landmarks_mm = model.vertices_mm[: points.COUNT], codebook.points_mm
    weights = np.linalg.solve(codebook.depth_covariance_mm2, depths_mm)
    spread_mm = depth_prior(face_mm, landmarks_mm) @ weights
    return frontal.placement.apply(face_mm + spread_mm[:, None] * unit(face_mm - frontal.placement.camera_mm))


def _spread(sightings: list[Sighting], frontal: Shot) -> list[Shot]:
    """The frontal shot, and the best sighting of each other view."""
    shots, views_deg = [frontal], [frontal.placement.view_deg]
    for shot, fit, _ in sorted(sightings, key=lambda each: 0.3 * each.strain - each.fit):
        view_deg = shot.placement.view_deg
        if fit >= _SHOT_FIT and min(math.dist(view_deg, other) for other in views_deg) > SHOT_SPACING_DEG:
            shots.append(shot)
            views_deg.append(view_deg)
    return shots


def recover(face: Face, inputs: list[Footage], finder: FaceFinder, pupil_distance_mm: float) -> Enrolment:
    model, frontal = face_model(face.face_mm), face.shot
    if sum(len(footage.pictures) for footage in inputs) == 1:
        return Enrolment(model, [frontal])
    scout = Scout(finder.networks, frontal.camera, _TUNING)
    scouts = [scout.through(footage.pictures[0].camera) for footage in inputs]
    starts: dict[int, Placement] = {}
    for round_number in range(ROUNDS + 1):
        codebook = Draft(model, [frontal]).complete()
        shape, sightings = _track(codebook, scouts, inputs, starts, frontal)
        if round_number < ROUNDS:
            # The head frame and the scale follow from the shape, so they change with it.
            face_mm, placement = in_head_frame(_reshaped(model, frontal, codebook, shape.depths_mm), pupil_distance_mm)
            model, frontal = face_model(face_mm), frontal._replace(placement=placement)
    return Enrolment(model, _spread(sightings, frontal), shape.covariance_mm2)
