"""Running a network on onnxruntime, on the caller's thread alone."""

import os
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from .graphs import in_convolutions


@lru_cache(maxsize=4)  # a new tracker, after a reload or for each still, takes no more time or memory
def _session(model: bytes) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; the official builds report home without it
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.enable_mem_pattern = False  # the arena alone spares each run its page faults
    return onnxruntime.InferenceSession(in_convolutions(model), options, ["CPUExecutionProvider"])


class Network:
    """A network that takes one square RGB picture, with values from `low` to 1. Threads may share it."""

    def __init__(self, model: bytes, low: float) -> None:
        self._session, self._low = _session(model), low

    def __call__(self, picture: Image) -> list[Floats]:
        """The outputs, flat, the largest first."""
        planes = np.array([picture] * 3 if picture.ndim == 2 else cv2.split(picture)[::-1], np.float32)
        return self.run(planes[None])

    def run(self, planes: Floats) -> list[Floats]:
        """The same for a batch of float32 planes from 0 to 255, which it uses up."""
        planes *= (1 - self._low) / 255
        planes += self._low
        outputs = self._session.run(None, {"picture": planes})
        return sorted((output.ravel() for output in outputs), key=len, reverse=True)
