"""Read the photos and videos that a person is enrolled from."""

import math
import warnings
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pillow_heif
from PIL.ExifTags import IFD, Base

from ..arrays import Image
from ..camera import Camera
from ..errors import InputError
from ..lens import Lens
from ..sources.choose import open_camera
from ..sources.files import VideoFile
from ..sources.frame import CameraSettings, Frame
from ..sources.guided import guided_turn

MAX_MEGAPIXELS = 250
PHOTO_SIDE_PX = 3072  # larger pictures are shrunk: atoms hold about 60 pixels across a face
VIDEO_SIDE_PX = 960
VIDEO_SECONDS = 20.0  # the rest of a longer video is not read
VIDEO_FPS = 15.0
_FILM_DIAGONAL_MM = math.hypot(36, 24)
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0}


class Picture(NamedTuple):
    image: Image  # BGR
    camera: Camera
    t: float


class Footage(NamedTuple):
    """One input file: a photo is footage of one picture."""

    name: str
    pictures: list[Picture]
    focal_px: float  # at the file's own size
    lens_origin: str
    size_px: tuple[int, int]


def _shrunk(image: Image, camera: Camera, side_px: int, t: float) -> Picture:
    scale = side_px / max(image.shape[:2])
    if scale < 1:
        size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return Picture(image, camera.resized(image.shape[1], image.shape[0]), t)


def _exif_camera(exif: PIL.Image.Exif, width: int, height: int) -> Camera | None:
    tags = {**exif, **exif.get_ifd(IFD.Exif)}
    try:
        if tags.get(Base.FocalLengthIn35mmFilm):
            focal_px = float(tags[Base.FocalLengthIn35mmFilm]) * math.hypot(width, height) / _FILM_DIAGONAL_MM
        else:
            unit_mm = _MM_PER_RESOLUTION_UNIT[tags.get(Base.FocalPlaneResolutionUnit, 2)]
            taken_px = max(tags.get(Base.ExifImageWidth, width), tags.get(Base.ExifImageHeight, height))
            focal_px = float(tags[Base.FocalLength] * tags[Base.FocalPlaneXResolution]) / unit_mm
            focal_px *= max(width, height) / taken_px
        return Camera(width, height, focal_px)
    except (KeyError, TypeError, ValueError, ZeroDivisionError):  # absent, or nonsense
        return None


def _read_photo(path: Path, photo: PIL.Image.Image, lens: Lens) -> Footage:
    width, height = photo.size
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise InputError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels: crop it to the head and shoulders")
    try:
        exif = photo.getexif()
        shrink = min(PHOTO_SIDE_PX / max(width, height), 1)
        photo.draft(None, (math.ceil(width * shrink), math.ceil(height * shrink)))  # JPEG decodes faster when smaller
        upright = PIL.ImageOps.exif_transpose(photo)
        if upright.mode.startswith("I"):  # 16 bits, which `convert` would clip
            upright = PIL.Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        image = cv2.cvtColor(np.asarray(upright.convert("RGB")), cv2.COLOR_RGB2BGR)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):  # all are Pillow's ways to say damaged
        raise InputError(f"cannot decode {path}: it is damaged or cut short, so copy it again") from None
    if (upright.width > upright.height) != (width > height):
        width, height = height, width
    camera, origin = lens.camera(width, height, _exif_camera(exif, width, height))
    return Footage(
        str(path), [_shrunk(image, camera, PHOTO_SIDE_PX, 0)], camera.focal_px, origin, (camera.width, camera.height)
    )


def _from_frames(name: str, frames: Iterable[Frame], fps: float, lens: Lens) -> Footage:
    pictures, stride = [], max(round(fps / VIDEO_FPS), 1)
    for image, t, reported, colour in islice(frames, 0, math.ceil(VIDEO_SECONDS * fps), stride):
        camera, origin = lens.camera(image.shape[1], image.shape[0], reported)
        pictures.append(_shrunk(colour() if colour else image, camera, VIDEO_SIDE_PX, t))
    # A stream can change size midway; the tracker takes one camera.
    pictures = [picture for picture in pictures if picture.camera == pictures[-1].camera]
    return Footage(name, pictures, camera.focal_px, origin, (camera.width, camera.height))


def _read_video(path: Path, lens: Lens) -> Footage:
    video = VideoFile(path)
    return _from_frames(str(path), video, video.fps, lens)


def film_turn(source: str, lens: Lens) -> Footage:
    """Guide a person through a head turn. The pictures stay in memory."""
    with closing(open_camera(source, CameraSettings())) as camera:
        return _from_frames("the recording", guided_turn(camera), camera.fps, lens)


def read_footage(path: Path, lens: Lens) -> Footage:
    pillow_heif.register_heif_opener()
    PIL.Image.MAX_IMAGE_PIXELS = None  # our own limit has a clearer message
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # of odd EXIF, which is skipped
        try:
            photo = PIL.Image.open(file)
        except (OSError, ValueError):
            return _read_video(path, lens)
        # Pillow recognises these two, and they move.
        return _read_video(path, lens) if photo.format in ("GIF", "MPEG") else _read_photo(path, photo, lens)
