"""Make pixels square, as a player does. A pixel's aspect is its width over its height."""

import cv2

from ..core.arrays import Image

_MAX_ASPECT = 8.0  # no format comes near it, so a file that says more is wrong
_NEARLY_SQUARE = 0.005  # what scaling to an even width leaves


def square_size(width: int, height: int, aspect: float, sideways: bool) -> tuple[int, int]:
    """Of an upright picture. The stored rows stay; they are its columns if it was stored `sideways`."""
    if not 1 / _MAX_ASPECT <= aspect <= _MAX_ASPECT or abs(aspect - 1) < _NEARLY_SQUARE:
        return width, height
    return (width, max(round(height * aspect), 1)) if sideways else (max(round(width * aspect), 1), height)


def squared(image: Image, aspect: float, sideways: bool) -> Image:
    size = square_size(image.shape[1], image.shape[0], aspect, sideways)
    return image if size == image.shape[1::-1] else cv2.resize(image, size)


def next_picture(capture: cv2.VideoCapture) -> Image | None:
    """Of a video or a stream, with square pixels."""
    image: Image | None = capture.read()[1]
    across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if image is None or down <= 0:
        return image
    turned_deg = capture.get(cv2.CAP_PROP_ORIENTATION_META) * capture.get(cv2.CAP_PROP_ORIENTATION_AUTO)
    return squared(image, across / down, turned_deg % 180 == 90)
