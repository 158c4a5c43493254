"""Read the photos and videos that a person is enrolled from."""

import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import cv2
import PIL.Image
from PIL.ExifTags import IFD, Base

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.errors import InputError
from ..sources.choose import open_camera
from ..sources.files import VideoFile
from ..sources.frame import CameraSettings, Frame
from ..sources.guided import guided_turn
from ..sources.lens import Lens
from ..sources.pixels import square_size, squared
from ..sources.stills import Still, read_still

MAX_KEPT_MEGAPIXELS = 500
PHOTO_SIDE_PX = 3072  # larger pictures are shrunk: atoms hold about 60 pixels across a face
_FEW_PHOTOS = 12  # more are kept at half that size
VIDEO_SIDE_PX = 960
VIDEO_SECONDS = 20.0  # the rest of a longer video is not read
_VIDEO_STEP_S = 0.06  # every other frame at 30 a second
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
    image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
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


def _from_still(name: str, still: Still, lens: Lens, side_px: int) -> Footage:
    size_px = square_size(*still.size_px, still.pixel_aspect, still.sideways)
    camera, origin = lens.camera(*size_px, _exif_camera(still.exif, *size_px))
    image = squared(still.image, still.pixel_aspect, still.sideways)
    return Footage(name, [_shrunk(image, camera, side_px, 0)], camera.focal_px, origin, still.size_px)


def _from_frames(name: str, frames: Iterable[Frame], lens: Lens) -> Footage:
    """By the frames' own times, since phones vary their rate."""
    pictures: list[Picture] = []
    for image, t, reported, colour, _ in frames:
        if pictures and t - pictures[0].t >= VIDEO_SECONDS:
            break
        if not pictures or t - pictures[-1].t >= _VIDEO_STEP_S:
            camera, origin = lens.camera(image.shape[1], image.shape[0], reported)
            pictures.append(_shrunk(colour() if colour else image, camera, VIDEO_SIDE_PX, t))
    # A stream can change size midway; the tracker takes one camera.
    pictures = [picture for picture in pictures if picture.camera == pictures[-1].camera]
    return Footage(name, pictures, camera.focal_px, origin, (camera.width, camera.height))


def film_turn(source: str, lens: Lens, password_file: Path | None = None) -> Footage:
    """Guide a person through a head turn. The pictures stay in memory."""
    with closing(open_camera(source, CameraSettings(password_file=password_file))) as camera:
        return _from_frames("the recording", guided_turn(camera), lens)


def read_footage(paths: Sequence[Path], lens: Lens) -> list[Footage]:
    """Of one person."""
    inputs, pixels = [], 0
    side_px = PHOTO_SIDE_PX if len(paths) <= _FEW_PHOTOS else PHOTO_SIDE_PX // 2
    for path in paths:
        still = read_still(path, side_px)
        inputs.append(
            _from_still(str(path), still, lens, side_px) if still else _from_frames(str(path), VideoFile(path), lens)
        )
        pixels += sum(camera.width * camera.height for _, camera, _ in inputs[-1].pictures)
        if pixels > MAX_KEPT_MEGAPIXELS * 1e6:
            raise InputError("that is more than about 280 photos or a minute of video for one person: give fewer files")
    return inputs
