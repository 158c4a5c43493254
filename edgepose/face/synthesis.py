"""Texture the face model from a picture, and draw it from other sides."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.geometry import Placement, unit, view_rotation
from ..core.sizes import VIEW_SIDE
from ..kernels.imaging import local_contrast, rasterise, synthesize_views
from .model import FaceModel

MM_PER_PX = 2.5  # of the fine level; the coarse one has twice as many
PIVOT_MM = np.array([0.0, 10.0, -60.0])  # what the virtual camera looks at: just behind the nose
SIDE_PX = VIEW_SIDE
_DISTANCE_MM = 650.0
_TEXTURE_MM_PER_PX = 1.1
_BLUR_MM = 1.05


class Shot(NamedTuple):
    """A picture of the person, and where their head was in it."""

    picture: Image
    camera: Camera
    placement: Placement


class Texture(NamedTuple):
    pixels: Image  # float32
    mm_per_px: float
    attributes: Floats  # for each vertex: its column and row in `pixels`, and how well the shot saw it, 0 to 1


class View(NamedTuple):
    """A synthesized view at the fine level."""

    luma: Floats
    quality: Floats  # 0 off the model, or where the shot saw nothing of it

    def contrast(self) -> Floats:
        """The picture that fine patches are cut from."""
        return local_contrast(self.luma) * self.quality


def project_view(points_mm: Floats, view_from_head: Floats, oversample: int = 1) -> Floats:
    """Column, row and depth in millimetres, in the virtual camera's picture, for one view or a stack of them."""
    seen = view_from_head @ (points_mm - PIVOT_MM).T.astype(view_from_head.dtype)
    pixels, depths_mm = seen[..., :2, :], seen[..., 2:, :]
    depths_mm += _DISTANCE_MM
    pixels *= oversample * _DISTANCE_MM / MM_PER_PX / depths_mm
    pixels += (oversample * SIDE_PX - 1) / 2
    return seen.swapaxes(-1, -2)


def draw(model: FaceModel, attributes: Floats, view_from_head: Floats, oversample: int = 1) -> tuple[Floats, Floats]:
    """Planes of the vertices' attributes, and depth, as the virtual camera sees them."""
    side_px = oversample * SIDE_PX
    return rasterise(
        project_view(model.vertices_mm, view_from_head, oversample), model.triangles, attributes, side_px, side_px
    )


def unhidden(behind_mm: Floats) -> Floats:
    """1 for a point on the nearest surface, falling to 0 as it lies further behind it."""
    return np.clip((12 - behind_mm) / 6, 0, 1)


def texture(model: FaceModel, shot: Shot, mm_per_px: float = _TEXTURE_MM_PER_PX, grey: bool = False) -> Texture:
    """Project the shot onto the model."""
    picture, camera, placement = shot
    pixels_px = camera.project(placement.apply(model.vertices_mm))
    inside = ((pixels_px >= 0) & (pixels_px <= (camera.width - 1, camera.height - 1))).all(axis=1)
    facing = (model.normals * unit(placement.camera_mm - model.vertices_mm)).sum(axis=1)
    view_from_head = view_rotation(*placement.view_deg)
    projected = project_view(model.vertices_mm, view_from_head, 2)
    depth_mm = rasterise(projected, model.triangles, np.zeros((len(facing), 0)), 2 * SIDE_PX, 2 * SIDE_PX)[1]
    column, row = np.clip(np.rint(projected[:, :2]), 0, len(depth_mm) - 1).astype(int).T
    seen = unhidden(projected[:, 2] - depth_mm[row, column])
    # Beside the nose a grazing view still shows skin; at the outline it may show the room.
    rim = np.clip((model.vertices_mm[:, 2] + 70) / 20, 0, 1)
    quality = model.trust * inside * seen * (1 - rim * np.clip((0.45 - facing) / 0.3, 0, 1))

    left, top = np.maximum(np.floor(pixels_px.min(axis=0)) - 2, 0).astype(int)
    right, bottom = np.maximum(np.ceil(pixels_px.max(axis=0)) + 3, (left + 8, top + 8)).astype(int)
    cut = picture[top:bottom, left:right]
    cut = (cv2.cvtColor(cut, cv2.COLOR_BGR2GRAY) if grey and cut.ndim == 3 else cut).astype(np.float32)
    shot_mm_per_px = float(np.linalg.norm(placement.apply(PIVOT_MM))) / camera.focal_px
    scale = min(shot_mm_per_px / mm_per_px, 1)
    size = math.ceil(cut.shape[1] * scale), math.ceil(cut.shape[0] * scale)
    in_texture_px = (pixels_px - (left, top) + 0.5) * size / cut.shape[1::-1] - 0.5
    return Texture(
        cv2.resize(cut, size, interpolation=cv2.INTER_AREA),
        shot_mm_per_px / scale,
        np.column_stack([in_texture_px, quality]),
    )


def softened(skin: Texture) -> Texture:
    """With as much blur as a live frame has after its warp."""
    return skin._replace(pixels=cv2.GaussianBlur(skin.pixels, (0, 0), _BLUR_MM / skin.mm_per_px))


def paint(skin: Texture, planes: Floats) -> Image:
    """The texture's values where the rasterised `planes` of its attributes point."""
    return cv2.remap(skin.pixels, planes[0], planes[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def render(model: FaceModel, skin: Texture, seen_mm: Floats, camera: Camera, onto: Image) -> None:
    """Draw the model, whose vertices are at `seen_mm` in the camera's frame. It fades out where it is a guess."""
    pixels = camera.project(seen_mm)
    left, top = np.maximum(pixels.min(axis=0), 0).astype(int)
    region = onto[top : max(math.ceil(pixels[:, 1].max()) + 1, 0), left : max(math.ceil(pixels[:, 0].max()) + 1, 0)]
    if not region.size:
        return
    attributes = np.column_stack([skin.attributes[:, :2], np.minimum(2.5 * model.trust, 1)])
    vertices = np.column_stack([pixels - (left, top), seen_mm[:, 2]])
    planes = rasterise(vertices, model.triangles, attributes, region.shape[1], region.shape[0])[0]
    opacity = planes[2] if onto.ndim == 2 else planes[2, ..., None]
    region[:] = opacity * paint(skin, planes) + (1 - opacity) * region


def synthesize_patches(
    model: FaceModel, skin: Texture, views_from_head: Floats, points_mm: Floats, pictured: int, phase_px: float = 0
) -> tuple[Floats, Floats, Floats, Floats]:
    """`synthesize_views` of a softened grey texture, for a stack of views."""
    projected = project_view(np.concatenate([model.vertices_mm, points_mm]), views_from_head)
    projected[..., :2] += phase_px
    vertices, centres = projected[:, : -len(points_mm)], projected[:, -len(points_mm) :]
    return synthesize_views(vertices, model.triangles, skin.attributes, skin.pixels, centres, pictured)


def synthesize(model: FaceModel, skin: Texture, view_from_head: Floats) -> View:
    return View(*synthesize_patches(model, skin, view_from_head[None], PIVOT_MM[None], pictured=1)[3][0])
