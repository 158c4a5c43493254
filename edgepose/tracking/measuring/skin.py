"""The mouth or the brows: how far their measures are from rest."""

import math
from operator import sub

import numpy as np

from ...core.arrays import Floats
from ...core.camera import Camera
from ...core.tuning import Tuning
from ...face.measures import TRACKED_FROM_FIT, Relaxed
from ...kernels.builds import Aligner, Part

_STEP_MM = 4.0


class Skin:
    """The labels of its `part` are its measures, and whether it is hidden."""

    def __init__(self, camera: Camera, tuning: Tuning, columns: int, rows: int, measures: slice) -> None:
        self._tuning, self._relaxed, self._measures = tuning, Relaxed(measures), measures
        self.enrolled_mm: list[float] | None = None  # the measures of the present codebook's own face
        self._least_fits = TRACKED_FROM_FIT[measures]
        self._size_mm = _STEP_MM * columns, _STEP_MM * rows
        self.part = Part(camera, columns, rows, (_STEP_MM, _STEP_MM), len(self._relaxed.measures_mm) + 1)

    def fit(self, aligner: Aligner) -> float:
        x_mm, y_mm, _ = self.part.middle_mm
        return aligner.fit_around(x_mm, y_mm, *self._size_mm)

    def learn(self, measures_mm: Floats | None, clarity: float, aligner: Aligner) -> None:
        """A grimace spoils the codebook's fit here, and a turn the network's clarity. Only a cover spoils both."""
        tuning = self._tuning
        misfit = tuning.open_fit - self.fit(aligner)
        if measures_mm is None or math.sqrt(max(1 - clarity, 0)) * misfit > tuning.hidden:
            self.part.learn(np.array([*self._relaxed.measures_mm, 1], np.float32))
        elif self.part.novelty > tuning.novel_mouth / 3:  # a face that is held teaches nothing new
            self._relaxed.observe(measures_mm[self._measures])
            self.part.learn(np.array([*measures_mm[self._measures], 0], np.float32))

    def read(self, tracked_mm: tuple[float, ...], fit: float) -> list[float] | None:
        """While the codebook fits, what it has tracked since its enrolment is finer than what the lessons say."""
        *measures_mm, hidden = self.part.labels
        if hidden > 0.5 or self.part.novelty > self._tuning.unknown:
            return None
        tracked_mm = tracked_mm[self._measures]
        self.enrolled_mm = self.enrolled_mm or list(map(sub, measures_mm, tracked_mm))
        each = zip(measures_mm, self.enrolled_mm, tracked_mm, self._relaxed.measures_mm, self._least_fits, strict=True)
        return [
            recalled - rest + (fit > least) * (fit - least) / (1.02 - least) * (enrolled + moved - recalled)
            for recalled, enrolled, moved, rest, least in each
        ]
