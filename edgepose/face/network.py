"""Running an ONNX network with OpenCV, which is loaded anyway: a separate engine would add 25 MB."""

import threading

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.errors import InputError


class Network:
    """A network that takes one square RGB picture, with values from `low` to 1."""

    def __init__(self, model: bytes, side_px: int, low: float) -> None:
        self._low, self._lock = low, threading.Lock()
        try:
            self._net = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))
            self._names = self._net.getUnconnectedOutLayersNames()
            self(np.zeros((side_px, side_px), np.uint8))  # the first run is slow, so no frame should have it
        except cv2.error:
            raise InputError(f"OpenCV {cv2.__version__} cannot run the networks: install 4.11 or later") from None

    def __call__(self, picture: Image) -> list[Floats]:
        """The outputs, flat, the largest first."""
        rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if picture.ndim == 2 else cv2.COLOR_BGR2RGB)
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32)
        planes *= (1 - self._low) / 255
        planes += self._low
        with self._lock:  # enrolment may be using it on another thread
            self._net.setInput(planes[None])
            outputs = [np.array(output, np.float32).ravel() for output in self._net.forward(self._names)]
        return sorted(outputs, key=len, reverse=True)
