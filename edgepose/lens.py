"""What a user said about the lens, turned into a camera once the picture's size is known."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from .camera import Camera
from .errors import InputError

MAX_CALIBRATION_BYTES = 1 << 20


def read_calibration(path: Path) -> Camera:
    """From the YAML, XML or JSON of OpenCV's calibration, or the YAML of ROS's."""
    if path.stat().st_size > MAX_CALIBRATION_BYTES:
        raise InputError(f"{path} is over {MAX_CALIBRATION_BYTES >> 20} MiB, too large for a calibration file")
    try:
        text = path.read_text("utf-8-sig").lstrip()
        # OpenCV's parser reads ROS's files too, given the header that they lack.
        text = text if text.startswith(("%YAML", "<", "{")) else "%YAML:1.0\n" + text
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    except (cv2.error, SystemError, UnicodeError):
        raise InputError(f"{path} is not a calibration file of OpenCV or ROS in UTF-8") from None

    def numbers(key: str, counts: tuple[int, ...]) -> list[float]:
        node = storage.getNode(key)
        node = node.getNode("data") if node.isMap() else node
        items = [node.at(index) for index in range(node.size())] if node.isSeq() else [node]
        if len(items) not in counts or not all(item.isInt() or item.isReal() for item in items):
            raise InputError(f"{path} needs {key}, with {' or '.join(map(str, counts))} number(s)")
        values = [item.real() for item in items]
        if not all(map(math.isfinite, values)):
            raise InputError(f"{path} has a number in {key} that is not finite")
        return values

    if not storage.root().isMap():
        raise InputError(f"{path} is not a calibration file of OpenCV or ROS in UTF-8")
    model = storage.getNode("distortion_model").string() or "plumb_bob"
    if model not in ("plumb_bob", "rational_polynomial") or storage.getNode("fisheye_model").real() == 1:
        raise InputError(f"{path} describes a fisheye or unknown lens: calibrate with the plumb_bob model")
    fx, _, cx, _, fy, cy, *_ = numbers("camera_matrix", (9,))
    distortion = numbers("distortion_coefficients", (4, 5, 8, 12, 14))
    if np.any(distortion[8:]):
        raise InputError(f"{path} has thin-prism or tilt distortion: calibrate without those terms")
    width, height = (round(numbers(key, (1,))[0]) for key in ("image_width", "image_height"))
    return Camera(width, height, fx, fy, (cx, cy), tuple(distortion[:8]))


@dataclass(frozen=True)
class Lens:
    """At most one of the three is set."""

    focal_px: float | None = None
    fov_deg: float | None = None
    calibration: Camera | None = None

    def camera(self, width: int, height: int, reported: Camera | None = None) -> tuple[Camera, str]:
        """The camera, and where its figures came from. `reported` is what the picture's source says of itself."""
        if self.focal_px is not None:
            return Camera(width, height, self.focal_px), "given"
        if self.fov_deg is not None:
            return Camera.from_fov(width, height, self.fov_deg), "from the field of view"
        if self.calibration is not None:
            if not self.calibration.has_shape_of(width, height):
                raise InputError(
                    f"the calibration is for {self.calibration.width}x{self.calibration.height} and the picture is "
                    f"{width}x{height}, another shape: calibrate at this size"
                )
            return self.calibration.resized(width, height), "calibrated"
        if reported is not None:
            return reported, "reported by the camera"
        return Camera.assumed(width, height), "assumed; give --focal, --fov or --calibration"
