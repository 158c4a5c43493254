"""Recover a person's real shape, and their side views, by tracking them through the enrolment footage."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Image
from ..core.geometry import Placement, unit
from ..core.tuning import Tuning
from ..face import points
from ..face.codebook import Codebook
from ..face.enrol import enrol
from ..face.model import FaceModel, face_model, in_head_frame
from ..face.shape import ShapeLearner, depth_prior
from ..face.sighting import Face
from ..face.synthesis import Shot
from ..tracking.follower import Follower
from ..tracking.standing import merit_of
from .faces import FaceFinder
from .pictures import Footage, Picture

ROUNDS = 2  # of refining the shape and synthesizing again
PASSES = 2  # over the footage in each
SHOT_SPACING_DEG = 7.0
_TUNING = Tuning(learn_shape_every_s=0, learned_share=0)
_START_FIT = 0.4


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


def _find(follower: Follower, finder: FaceFinder, image: Image) -> float:
    """Align with the face that fits best."""
    best = max(finder.detections(image), key=lambda found: follower.try_face(image, found), default=None)
    return follower.try_face(image, best) if best else 0


def _sightings(
    follower: Follower, finder: FaceFinder, pictures: list[Picture], start: Placement | None
) -> Iterator[Sighting]:
    """The person in each picture that they can be followed into, from `start` in the first."""
    following, usual_merit, lost_for = False, 0.0, 0
    for image, camera, t in pictures:
        t = abs(t - pictures[0].t)  # the pictures may run backwards
        fit = follower.follow(image, t) if following else 0
        if fit >= _TUNING.keep_fit:  # what a device leaves to the next frame would be built into the atoms here
            fit = follower.converge(image, follower.trial)
        afresh = fit < _TUNING.keep_fit
        if afresh and lost_for % 4 == 0:
            fit, start = follower.try_starts(image, [start]) if start else _find(follower, finder, image), None
        merit = merit_of(fit, follower.aligner.view_deg)
        # Someone else in the footage must not become part of the face.
        following = (fit >= _START_FIT and merit >= 0.75 * usual_merit) if afresh else True
        lost_for = 0 if following else lost_for + 1
        if following:
            usual_merit += (merit - usual_merit) * (0.1 if usual_merit else 1)
            follower.accept(t, afresh, confident=fit >= _TUNING.learn_fit)
            yield Sighting(Shot(image, camera, Placement.of(follower.head)), fit, math.hypot(*follower.head.expression))


def _track(
    codebook: Codebook, finder: FaceFinder, inputs: list[Footage], frontal: Shot
) -> tuple[ShapeLearner, list[Sighting]]:
    shape = ShapeLearner(codebook.depth_covariance_mm2)
    for _ in range(PASSES):
        found: list[Sighting] = []
        for footage in inputs:
            pictures = footage.pictures
            follower = Follower(codebook, pictures[0].camera, _TUNING, shape)
            at = next((index for index, picture in enumerate(pictures) if picture.image is frontal.picture), None)
            if at is None:
                found += _sightings(follower, finder, pictures, None)
            else:
                for run in (pictures[at:], pictures[at::-1]):
                    found += _sightings(follower, finder, run, frontal.placement)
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
        if fit >= _TUNING.learn_fit and min(math.dist(view_deg, other) for other in views_deg) > SHOT_SPACING_DEG:
            shots.append(shot)
            views_deg.append(view_deg)
    return shots


def recover(face: Face, inputs: list[Footage], finder: FaceFinder, pupil_distance_mm: float) -> Enrolment:
    model, frontal = face_model(face.face_mm), face.shot
    if sum(len(footage.pictures) for footage in inputs) == 1:
        return Enrolment(model, [frontal])
    for round_number in range(ROUNDS + 1):
        codebook = enrol(model, [frontal])
        shape, sightings = _track(codebook, finder, inputs, frontal)
        if round_number < ROUNDS:
            # The head frame and the scale follow from the shape, so they change with it.
            face_mm, placement = in_head_frame(_reshaped(model, frontal, codebook, shape.depths_mm), pupil_distance_mm)
            model, frontal = face_model(face_mm), frontal._replace(placement=placement)
    return Enrolment(model, _spread(sightings, frontal), shape.covariance_mm2)
