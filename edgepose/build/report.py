"""A picture of what the builder did: the fit, the landmarks, and some synthesized views."""

from pathlib import Path

import cv2
import numpy as np

from ..core.arrays import Image
from ..core.errors import InputError
from ..core.geometry import view_rotation
from ..face.codebook import Codebook
from ..face.model import FaceModel
from ..face.synthesis import PIVOT_MM, Shot, draw, paint, project_view, texture
from ..sinks.drawing import GREEN, WHITE, draw_axes, draw_caption, draw_dots
from ..system.files import replacing

_OVERSAMPLE = 3
_VIEWS_DEG = ((-60, 0), (-30, 0), (30, 0), (60, 0), (0, -30), (0, 30))


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"cannot write a report named {path}: end the name with .png or .jpg")


def _fit(model: FaceModel, shot: Shot, side_px: int) -> Image:
    picture, camera, placement = shot
    pivot_mm = placement.apply(PIVOT_MM[None])
    scale = side_px / (260 * camera.focal_px / pivot_mm[0, 2])
    shift_px = side_px / 2 - scale * camera.project(pivot_mm)[0]
    drawn = picture.copy()
    draw_axes(drawn, camera, placement)
    panel = cv2.warpAffine(drawn, np.column_stack([scale * np.eye(2), shift_px]), (side_px, side_px))
    corners_px = scale * camera.project(placement.apply(model.vertices_mm)) + shift_px
    measured = model.triangles[(model.trust[model.triangles] == 1).all(axis=1)]
    mesh = cv2.polylines(
        panel.copy(), list(np.rint(corners_px[measured]).astype(np.int32)), True, WHITE, 1, cv2.LINE_AA
    )
    return cv2.addWeighted(panel, 0.65, mesh, 0.35, 0)


def write_report(path: Path, model: FaceModel, shot: Shot, codebook: Codebook) -> None:
    skin = texture(model, shot, mm_per_px=0.7)
    panels = []
    for yaw_deg, pitch_deg in ((0, 0), *_VIEWS_DEG):
        view_from_head = view_rotation(yaw_deg, pitch_deg)
        planes = draw(model, skin.attributes, view_from_head, _OVERSAMPLE)[0]
        panel = cv2.convertScaleAbs(paint(skin, planes) * planes[2, ..., None])
        row, column = np.rint(np.array([pitch_deg, yaw_deg]) / codebook.step_deg).astype(int)
        visible = codebook.visibility[row + len(codebook.visibility) // 2, column + codebook.visibility.shape[1] // 2]
        draw_dots(panel, project_view(codebook.points_mm[visible > 60], view_from_head, _OVERSAMPLE)[:, :2], GREEN, 1.6)
        draw_caption(panel, f"yaw {yaw_deg}  pitch {pitch_deg}" if yaw_deg or pitch_deg else "landmarks")
        panels.append(panel)
    panels.insert(0, _fit(model, shot, len(panels[0])))
    draw_caption(panels[0], "fit")
    sheet = np.vstack([np.hstack([*panels[:2], *panels[6:]]), np.hstack(panels[2:6])])
    with replacing(path) as scratch:
        scratch.write_bytes(cv2.imencode(path.suffix, sheet)[1].tobytes())
