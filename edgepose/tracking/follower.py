"""Follow one enrolled face from frame to frame, and refine its shape on the way."""

import math

import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.geometry import Placement
from ..core.tuning import Tuning
from ..face.codebook import Codebook
from ..face.detector import Detection
from ..face.shape import ShapeLearner
from ..kernels.builds import Aligner
from ..kernels.head import Head, Predictor, head_at
from .seeds import Seeder

COARSE_PASSES = 3  # at most; they stop once the head stays put
_PARALLAX_DEG = 14.0
_SETTLING_ALIGNMENTS, _SETTLED_PX = 5, 0.03
_UNBEATABLE_FIT = 0.75  # no wrong pose reaches it
_JUMP_PX = 5.0  # one alignment does not quite make up a miss this large


class Follower:
    """`head` is the last accepted alignment. It does not decide what to accept."""

    def __init__(self, codebook: Codebook, camera: Camera, tuning: Tuning, shape: ShapeLearner | None = None) -> None:
        self.codebook, self.camera, self._tuning = codebook, camera, tuning
        self.aligner = Aligner(codebook, camera, tuning)
        self.head, self.t = Head(), -math.inf
        self.trial = Head()
        self._seeder = Seeder(codebook, tuning)
        self._enrolled_view_deg = Placement(np.eye(3), codebook.rays.mean(axis=0)).view_deg
        self._predictor = Predictor(tuning)
        self._learned_cell, self._learned_t = (0, 0), -math.inf
        self.take_shape(shape or ShapeLearner(codebook.depth_covariance_mm2))

    def take_shape(self, shape: ShapeLearner) -> None:
        self.shape = shape
        self.aligner.reshape(shape.depths_mm, shape.covariance_mm2)

    def follow(self, frame: Image, t: float) -> float:
        """Align `trial` from the prediction, and return its fit."""
        self._predictor.predict(t, self.trial)
        fit = self.aligner.align(frame, self.trial, COARSE_PASSES)
        if self.aligner.surprise_px > _JUMP_PX and fit >= self._tuning.face_fit:
            return self.converge(frame, self.trial)
        return fit

    def try_starts(self, frame: Image, starts: list[Placement]) -> float:
        """Align `trial` from the best of several starts, and return its fit."""
        self.aligner.forget()
        best_fit, best = -1.0, self.trial
        for head in map(head_at, starts):
            if (fit := self.aligner.align(frame, head, COARSE_PASSES)) > best_fit:
                best_fit, best = fit, head
            if fit >= _UNBEATABLE_FIT:
                break
        return self.realign(frame, best)

    def realign(self, frame: Image, head: Head) -> float:
        self.trial.assign(head)
        return self.aligner.align(frame, self.trial, 1)

    def converge(self, frame: Image, head: Head) -> float:
        """Align `trial` from `head` again and again, as if the frame were repeated, so that a track starts settled."""
        fit = self.realign(frame, head)
        for _ in range(_SETTLING_ALIGNMENTS):
            self.aligner.remember(False)
            fit = self.aligner.align(frame, self.trial, 1)
            if self.aligner.surprise_px < _SETTLED_PX:
                break
        return fit

    def try_face(self, frame: Image, detection: Detection) -> float:
        return self.try_starts(frame, self._seeder.seeds(frame, self.camera, detection))

    def accept(self, t: float, afresh: bool, confident: bool) -> None:
        """Make `trial`, which was aligned last, the head at `t`. Only a `confident` one is learned from."""
        if afresh:
            self.trial.match_sign(self.head)
            self._predictor.restart(self.trial, t)
        else:
            self._predictor.observe(self.trial, t)
        self.head.assign(self.trial)
        self.t = t
        cell = self.shape.cell(self.aligner.view_deg)
        learn = confident and self.shape.wants(cell, self.aligner.fit)
        self.aligner.remember(learn)
        # Staying still says nothing new about depth.
        due = self._tuning.learn_shape and not 0 <= t - self._learned_t < self._tuning.learn_shape_every_s
        if learn and due and cell != self._learned_cell:
            self._learned_cell, self._learned_t = cell, t
            self.shape.observe(cell, self.aligner.depth_evidence(), self._parallax_weight())
            self.take_shape(self.shape)

    def _parallax_weight(self) -> float:
        """Close to the enrolled view, the least change of expression or light would pass for a large depth."""
        turned_deg = math.dist(self.aligner.view_deg, self._enrolled_view_deg)
        return turned_deg**2 / (turned_deg**2 + _PARALLAX_DEG**2)

    def best_landmarks_fit(self) -> float:
        """The fit that a fifth of the visible landmarks reach."""
        fits = sorted(fit for visibility, fit in self.aligner.landmark_fits if visibility > 0.3)
        return fits[int(0.8 * len(fits))] if fits else 0.0

    def landmarks(self) -> Floats:
        """Column, row and fit of each landmark in view."""
        visibility, fits = np.transpose(self.aligner.landmark_fits)
        points_mm = self.codebook.points_mm + self.shape.depths_mm[:, None] * self.codebook.rays
        points_mm += np.tensordot(self.head.expression, self.codebook.units_mm, 1)
        return np.column_stack([self.camera.project(Placement.of(self.head).apply(points_mm)), fits])[visibility > 0.2]
