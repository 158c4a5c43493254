"""Decode a still picture, upright and in 8 bits. Import this when it is needed: Pillow is slow to load."""

import math
import warnings
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
from PIL.ExifTags import Base

from ..core.arrays import Image
from ..core.errors import InputError

MAX_MEGAPIXELS = 250
_STRIP_ROWS = 128
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
_MOVING = ("GIF", "MPEG")  # which Pillow recognises too


class Still(NamedTuple):
    image: Image  # grey or BGR
    size_px: tuple[int, int]  # upright, at the file's own resolution
    exif: PIL.Image.Exif
    pixel_aspect: float  # as stored
    sideways: bool


def _pixel_aspect(photo: PIL.Image.Image) -> float:
    """As FFmpeg notes it in a video's frame: a JPEG's or PNG's density without a unit."""
    unitless = photo.info.get("jfif_unit") == 0
    match photo.info.get("jfif_density" if unitless else "aspect"):
        case (int(across), int(down)) if down:
            return across / down
    return 1.0


def _as_array(photo: PIL.Image.Image) -> Image:
    """Strip by strip, as each conversion would copy the whole picture."""
    grey = photo.mode == "L" or photo.mode.startswith("I")
    image = np.empty((photo.height, photo.width, *[3] * (not grey)), np.uint8)
    for top in range(0, photo.height, _STRIP_ROWS):
        strip, rows = (
            photo.crop((0, top, photo.width, min(top + _STRIP_ROWS, photo.height))),
            image[top : top + _STRIP_ROWS],
        )
        if grey:
            rows[:] = np.asarray(strip) >> (0 if photo.mode == "L" else 8)  # `convert` would clip 16 bits
        else:
            cv2.cvtColor(np.asarray(strip.convert("RGB")), cv2.COLOR_RGB2BGR, rows)
    return image


def read_still(path: Path, wanted_side_px: float = math.inf) -> Still | None:
    """None if the file is not a still picture. A JPEG larger than wanted is decoded smaller, for speed."""
    PIL.Image.MAX_IMAGE_PIXELS = None  # our own limit has a clearer message
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of odd EXIF, which is skipped
        if file.read(12)[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1"):
            import pillow_heif

            pillow_heif.register_heif_opener()
        try:
            photo = PIL.Image.open(file)
        except (OSError, ValueError):
            return None
        if photo.format in _MOVING:
            return None
        width, height = photo.size
        if width * height > MAX_MEGAPIXELS * 1e6:
            raise InputError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels: crop it or make it smaller")
        try:
            exif, shrink = photo.getexif(), min(wanted_side_px / max(width, height), 1)
            aspect, sideways = _pixel_aspect(photo), exif.get(Base.Orientation) in _SIDEWAYS
            photo.draft(None, (math.ceil(width * shrink), math.ceil(height * shrink)))
            PIL.ImageOps.exif_transpose(photo, in_place=True)
            image = _as_array(photo)
        except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):  # all are Pillow's ways to say damaged
            raise InputError(f"cannot decode {path}: it is damaged or cut short, so copy it again") from None
    turned = (photo.width > photo.height) != (width > height)
    return Still(image, (height, width) if turned else (width, height), exif, aspect, sideways)
