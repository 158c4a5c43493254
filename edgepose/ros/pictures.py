"""sensor_msgs' Image and CameraInfo as our pictures and cameras, without cv_bridge."""

from typing import Any

import cv2
import numpy as np

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.errors import InputError
from .faces import Box

CROP_PX = 128  # REP-155's default
# Bytes to a pixel, and the conversion to BGR. OpenCV's plain names for Bayer patterns begin at the second row.
_ENCODINGS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(("mono8", "8UC1"), (1, None)),
    **dict.fromkeys(("bgr8", "8UC3"), (3, None)),
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2BGR_YUY2)),
    "mono16": (2, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "bayer_rggb8": (1, cv2.COLOR_BayerRGGB2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerBGGR2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGBRG2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGRBG2BGR),
}


def picture_of(image: Any) -> Image:
    """Grey or BGR."""
    if image.encoding not in _ENCODINGS:
        raise InputError(f"cannot read the encoding {image.encoding!r}: use one of {', '.join(_ENCODINGS)}")
    (depth, conversion), width, height = _ENCODINGS[image.encoding], image.width, image.height
    if not (0 < width * depth <= image.step and 0 < height * image.step <= len(image.data)):
        raise InputError(f"the image's data and step do not fit {width}x{height} pixels of {image.encoding}")
    pixels: Image = np.ndarray((height, width, depth), np.uint8, image.data, strides=(image.step, depth, 1))
    if image.encoding == "mono16":
        return pixels[..., 0 if image.is_bigendian else 1]
    if conversion is None:
        return pixels[..., 0] if depth == 1 else pixels
    try:
        return cv2.cvtColor(pixels, conversion)
    except cv2.error:
        raise InputError(f"an image in {image.encoding} cannot be {width}x{height} pixels") from None


def calibration_of(info: Any, rectified: bool) -> Camera | None:
    """None if the camera is not calibrated. Binning only scales the picture, which `Lens` allows for."""
    if not info.k[0]:
        return None
    fx, fy, cx, cy = map(float, np.take(info.p, (0, 5, 2, 6)) if rectified else np.take(info.k, (0, 4, 2, 5)))
    distortion = () if rectified else tuple(map(float, info.d))
    if distortion and (info.distortion_model not in ("plumb_bob", "rational_polynomial", "") or any(distortion[8:])):
        raise InputError(f"cannot use this {info.distortion_model!r} lens: track the rectified image, image_rect")
    roi = info.roi
    centre_px = cx - roi.x_offset, cy - roi.y_offset
    return Camera(roi.width or info.width, roi.height or info.height, fx, fy, centre_px, distortion[:8])


def cropped(picture: Image, box_px: Box) -> Image:
    """In BGR, scaled to fit the square, centred, and padded with black."""
    left, top, width, height = map(round, box_px)
    face = picture[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    square = np.zeros((CROP_PX, CROP_PX, 3), np.uint8)
    if face.size:
        rows, columns = (max(side * CROP_PX // max(face.shape[:2]), 1) for side in face.shape[:2])
        top, left = (CROP_PX - rows) // 2, (CROP_PX - columns) // 2
        face = cv2.resize(face, (columns, rows), interpolation=cv2.INTER_AREA)
        square[top : top + rows, left : left + columns] = face.reshape(rows, columns, -1)
    return square
