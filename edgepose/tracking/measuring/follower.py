"""Follow one enrolled face from frame to frame, and refine its shape on the way."""

import math

import numpy as np

from ...core.arrays import Floats, Image
from ...core.camera import Camera
from ...core.geometry import Placement
from ...core.tuning import Tuning
from ...face.codebook import Codebook
from ...face.enrol import Draft
from ...face.shape import ShapeLearner
from ...kernels.builds import Aligner
from ...kernels.head import Head, Predictor, head_at
from ..evidence import NOWHERE, Reading

COARSE_PASSES = 3  # at most; they stop once the head stays put
_MAX_YAW_DEG, _MAX_PITCH_DEG = 88, 72  # just past the synthesized views
_LEARN_FIT = 0.4
_PARALLAX_DEG = 14.0
_SETTLING_ALIGNMENTS, _SETTLED_PX = 5, 0.03
_UNBEATABLE_FIT = 0.75  # no wrong pose reaches it


class Follower:
    """`head` is the last accepted alignment. It does not decide what to accept."""

    def __init__(
        self, codebook: Codebook | Draft, camera: Camera, tuning: Tuning, shape: ShapeLearner | None = None
    ) -> None:
        self.codebook, self.camera, self._tuning = codebook, camera, tuning
        self.aligner = Aligner(codebook, camera, tuning)
        self.head, self.trial = Head(), Head()
        self._enrolled_view_deg = Placement(np.eye(3), codebook.rays.mean(axis=0)).view_deg
        self._predictor = Predictor(tuning)
        self._learned_cell, self._learned_t = (0, 0), -math.inf
        self.take_shape(shape or ShapeLearner(codebook.depth_covariance_mm2))

    def take_shape(self, shape: ShapeLearner) -> None:
        self.shape = shape
        self.aligner.reshape(shape.depths_mm, shape.covariance_mm2)

    def _reading(self) -> Reading:
        aligner = self.aligner
        yaw_deg, pitch_deg = aligner.view_deg
        if not aligner.fit or abs(yaw_deg) > _MAX_YAW_DEG or abs(pitch_deg) > _MAX_PITCH_DEG:
            return NOWHERE
        return Reading(aligner.face_mm, aligner.fit, aligner.clear_fit, aligner.error, (yaw_deg, pitch_deg))

    def follow(self, frame: Image, t: float) -> Reading:
        """Align `trial` from the prediction."""
        self._predictor.predict(t, self.trial)
        fit = self.aligner.align(frame, self.trial, COARSE_PASSES)
        if self.aligner.surprise_px > self._tuning.jump_px and fit >= self._tuning.face_fit:
            return self.converge(frame, self.trial)
        return self._reading()

    def try_starts(self, frame: Image, starts: list[Placement]) -> Reading:
        """Align `trial` from the best of several starts."""
        self.aligner.forget()
        best = None
        for head in map(head_at, starts):
            self.aligner.align(frame, head, COARSE_PASSES)
            if (reading := self._reading()).fit > (best.fit if best else -1):
                best = reading
                self.trial.assign(head)
            if reading.fit >= _UNBEATABLE_FIT:
                break
        assert best is not None
        return best

    def converge(self, frame: Image, head: Head) -> Reading:
        """Align `trial` from `head` again and again, as if the frame were repeated, so that a track starts settled."""
        self.trial.assign(head)
        self.aligner.align(frame, self.trial, 1)
        for _ in range(_SETTLING_ALIGNMENTS):
            self.aligner.remember()
            self.aligner.align(frame, self.trial, 1)
            if self.aligner.surprise_px < _SETTLED_PX:
                break
        return self._reading()

    def accept(self, t: float, afresh: bool) -> None:
        """Make `trial`, which was aligned last, the head at `t`."""
        if afresh:
            self._predictor.restart(self.trial, t)
        else:
            self._predictor.observe(self.trial, t)
        self.head.assign(self.trial)
        self.aligner.remember()
        tuning, fit, cell = self._tuning, self.aligner.fit, self.shape.cell(self.aligner.view_deg)
        learn = tuning.learn_shape and not afresh and fit >= _LEARN_FIT and self.shape.wants(cell, fit)
        # Staying still says nothing new about depth.
        if learn and cell != self._learned_cell and not 0 <= t - self._learned_t < tuning.learn_shape_every_s:
            self._learned_cell, self._learned_t = cell, t
            self.shape.observe(cell, self.aligner.depth_evidence(), self._parallax_weight())
            self.take_shape(self.shape)

    def unlearn(self) -> None:
        self.shape.undo()
        self.take_shape(self.shape)

    def _parallax_weight(self) -> float:
        """Close to the enrolled view, the least change of expression or light would pass for a large depth."""
        turned_deg = math.dist(self.aligner.view_deg, self._enrolled_view_deg)
        return turned_deg**2 / (turned_deg**2 + _PARALLAX_DEG**2)

    def landmarks(self) -> Floats:
        """Column, row and fit of each landmark in view."""
        visibility, fits = np.transpose(self.aligner.landmark_fits)
        points_mm = self.codebook.points_mm + self.shape.depths_mm[:, None] * self.codebook.rays
        points_mm += np.tensordot(self.head.expression, self.codebook.units_mm, 1)
        return np.column_stack([self.camera.project(Placement.of(self.head).apply(points_mm)), fits])[visibility > 0.2]
