"""Running an ONNX network on one thread, in little memory."""

import os

import cv2
import numpy as np

from ..arrays import Floats, Image
from ..errors import InputError


class Network:
    """A network that takes one square RGB picture, with values from `low` to 1."""

    def __init__(self, model: bytes, side_px: int, low: float) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; official builds report home without it
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._low = low
        try:
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise InputError("a network in the bundle cannot be loaded: build the bundle again") from error
        if [(each.name, each.shape) for each in self._session.get_inputs()] != [("picture", [1, 3, side_px, side_px])]:
            raise InputError("a network in the bundle is not the expected one: build the bundle again")

        self(np.zeros((side_px, side_px), np.uint8))  # the first run is slow, and should not fall on a frame

    def __call__(self, picture: Image) -> list[Floats]:
        rgb = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB if picture.ndim == 2 else cv2.COLOR_BGR2RGB)
        planes = np.ascontiguousarray(rgb.transpose(2, 0, 1), np.float32)
        planes *= (1 - self._low) / 255
        planes += self._low
        return self._session.run(None, {"picture": planes[None]})
