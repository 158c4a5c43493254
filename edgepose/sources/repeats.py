"""Notice a camera that has frozen. A sensor's noise makes each of its pictures differ from the last."""

import numpy as np

from ..tracking.measuring.scene import is_dark
from .frame import Frame


class Repeats:
    def __init__(self) -> None:
        self._first: Frame | None = None

    def age_s(self, frame: Frame) -> float:
        """For how long the frames have shown this very picture. Black has no noise, so it is always new."""
        first, image = self._first, frame.image
        # A few rows nearly always settle it.
        if first and all(np.array_equal(first.image[::step], image[::step]) for step in (32, 1)) and not is_dark(image):
            return frame.t - first.t
        self._first = frame
        return 0.0
