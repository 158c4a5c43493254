"""Texture the face model from a picture, and draw it from other sides."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..arrays import Floats, Image
from ..camera import Camera
from ..geometry import Placement, unit, view_rotation
from ..kernels.imaging import halve, local_contrast, rasterise
from .model import FaceModel

MM_PER_PX = 2.5  # of the fine level; the coarse one has twice as many
PIVOT_MM = np.array([0.0, 10.0, -60.0])  # what the virtual camera looks at: just behind the nose
SIDE_PX = 104
_DISTANCE_MM = 650.0
_TEXTURE_MM_PER_PX = 1.1


class Shot(NamedTuple):
    """A picture of the person, and where their head was in it."""

    picture: Image
    camera: Camera
    placement: Placement


class Texture(NamedTuple):
    pixels: Image  # float32
    attributes: Floats  # for each vertex: its column and row in `pixels`, and how well the shot saw it, 0 to 1


class View(NamedTuple):
    """A synthesized view at the fine level."""

    luma: Floats
    quality: Floats  # 0 off the model, or where the shot saw nothing of it
    depth_mm: Floats  # at twice the resolution

    def contrast(self) -> tuple[Floats, Floats]:
        """The fine and the coarse picture that patches are cut from."""
        return local_contrast(self.luma) * self.quality, local_contrast(halve(self.luma)) * halve(self.quality)


def project_view(points_mm: Floats, view_from_head: Floats, oversample: int = 1) -> Floats:
    """Column, row and depth in millimetres, in the virtual camera's picture."""
    seen_mm = (points_mm - PIVOT_MM) @ view_from_head.T + (0, 0, _DISTANCE_MM)
    focal_px = oversample * _DISTANCE_MM / MM_PER_PX
    return np.column_stack([focal_px * seen_mm[:, :2] / seen_mm[:, 2:] + (oversample * SIDE_PX - 1) / 2, seen_mm[:, 2]])


def draw(model: FaceModel, attributes: Floats, view_from_head: Floats, oversample: int = 1) -> tuple[Floats, Floats]:
    """Planes of the vertices' attributes, and depth, as the virtual camera sees them."""
    side_px = oversample * SIDE_PX
    return rasterise(
        project_view(model.vertices_mm, view_from_head, oversample), model.triangles, attributes, side_px, side_px
    )


def unhidden(points_mm: Floats, view_from_head: Floats, depth_mm: Floats) -> Floats:
    """1 for each point that no nearer surface covers, falling to 0 as one does."""
    projected = project_view(points_mm, view_from_head, len(depth_mm) // SIDE_PX)
    column, row = np.clip(np.rint(projected[:, :2]), 0, len(depth_mm) - 1).astype(int).T
    return np.clip((12 - (projected[:, 2] - depth_mm[row, column])) / 6, 0, 1)


def texture(model: FaceModel, shot: Shot, mm_per_px: float = _TEXTURE_MM_PER_PX) -> Texture:
    """Project the shot onto the model, keeping its colour if it has any."""
    picture, camera, placement = shot
    pixels_px = camera.project(placement.apply(model.vertices_mm))
    inside = ((pixels_px >= 0) & (pixels_px <= (camera.width - 1, camera.height - 1))).all(axis=1)
    facing = (model.normals * unit(placement.camera_mm - model.vertices_mm)).sum(axis=1)
    view_from_head = view_rotation(*placement.view_deg)
    seen = unhidden(model.vertices_mm, view_from_head, draw(model, np.zeros((len(facing), 0)), view_from_head, 2)[1])
    # Beside the nose a grazing view still shows skin; at the outline it may show the room.
    rim = np.clip((model.vertices_mm[:, 2] + 70) / 20, 0, 1)
    quality = model.trust * inside * seen * (1 - rim * np.clip((0.45 - facing) / 0.3, 0, 1))

    left, top = np.maximum(np.floor(pixels_px.min(axis=0)) - 2, 0).astype(int)
    right, bottom = np.maximum(np.ceil(pixels_px.max(axis=0)) + 3, (left + 1, top + 1)).astype(int)
    cut = picture[top:bottom, left:right].astype(np.float32)
    scale = min(float(np.linalg.norm(placement.apply(PIVOT_MM))) / camera.focal_px / mm_per_px, 1)
    size = math.ceil(cut.shape[1] * scale), math.ceil(cut.shape[0] * scale)
    in_texture_px = (pixels_px - (left, top) + 0.5) * size / cut.shape[1::-1] - 0.5
    return Texture(cv2.resize(cut, size, interpolation=cv2.INTER_AREA), np.column_stack([in_texture_px, quality]))


def paint(skin: Texture, planes: Floats) -> Image:
    """The texture's values where the rasterised `planes` of its attributes point."""
    return cv2.remap(skin.pixels, planes[0], planes[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def synthesize(model: FaceModel, skin: Texture, view_from_head: Floats) -> View:
    """Draw a grey texture at twice the resolution and halve it, as a camera would average."""
    planes, depth_mm = draw(model, skin.attributes, view_from_head, oversample=2)
    weighted, quality = halve(paint(skin, planes) * planes[2]), halve(planes[2])
    # Continue the skin outward: an edge against an empty backdrop would be the strongest feature in its patch.
    around = (cv2.blur(weighted, (9, 9)) + 0.1) / (cv2.blur(quality, (9, 9)) + 0.001)
    return View((weighted + 0.02 * around) / (quality + 0.02), quality, depth_mm)
