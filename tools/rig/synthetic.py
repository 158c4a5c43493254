"""Render a clip with known motion from NASA's public-domain portrait of Eileen Collins, as scikit-image ships it.

    python -m tools.rig.synthetic FOLDER      writes FOLDER/portrait.jpg and FOLDER/synthetic.mp4

The clip is drawn from edgepose's own face model, so it shows that the parts work together, not how accurate they are.
"""

import sys
from contextlib import closing
from copy import copy
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from scipy.spatial.transform import Rotation

from edgepose import Camera, Expression
from edgepose.build.faces import FaceFinder
from edgepose.build.networks import load_networks
from edgepose.build.pictures import Picture
from edgepose.core.arrays import Image
from edgepose.face.model import DEFAULT_PUPIL_DISTANCE_MM, face_model
from edgepose.face.points import EYE_OUTLINES
from edgepose.face.synthesis import render, texture
from edgepose.sinks.drawing import draw_caption
from edgepose.sinks.video import VideoOut

CAMERA = Camera(640, 480, focal_px=600)
FPS = 30


def portrait() -> Image:
    return cv2.cvtColor(skimage.data.astronaut(), cv2.COLOR_RGB2BGR)


def rotation(yaw_deg: float, pitch_deg: float, roll_deg: float) -> Rotation:
    return Rotation.from_euler("YXZ", (-yaw_deg, pitch_deg, -roll_deg), degrees=True)


class Puppet:
    """A portrait's face, to be posed at will."""

    def __init__(self, picture: Image | None = None) -> None:
        picture = portrait() if picture is None else picture
        camera = Camera.assumed(picture.shape[1], picture.shape[0])
        face = FaceFinder(load_networks(), DEFAULT_PUPIL_DISTANCE_MM).everyone(Picture(picture, camera, 0))[0]
        self.model = face_model(face.face_mm)
        self._skin = texture(self.model, face.shot)

    def banded(self, top_mm: float, bottom_mm: float) -> "Puppet":
        """With a plain band across the face, as of sunglasses or a mask."""
        other, pixels = copy(self), self._skin.pixels.copy()
        x_mm, y_mm, _ = self.model.vertices_mm.T
        under = (top_mm < y_mm) & (y_mm < bottom_mm) & (abs(x_mm) < 66)
        cv2.fillConvexPoly(pixels, cv2.convexHull(self._skin.attributes[under, :2].astype(np.int32)), (70, 60, 50))
        other._skin = self._skin._replace(pixels=pixels)
        return other

    def eyed(self, right_mm: float = 0, down_mm: float = 0, shut: tuple[bool, bool] = (False, False)) -> "Puppet":
        """With painted eyes, whose irises are so far off in the picture. `shut` is for its left and right."""
        other, zoom = copy(self), 6
        pixels = cv2.resize(self._skin.pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        attributes = self._skin.attributes.copy()
        attributes[:, :2] = (attributes[:, :2] + 0.5) * zoom - 0.5
        for outline, closed in zip(EYE_OUTLINES, shut[::-1], strict=True):
            lids_px = attributes[outline[:9] + outline[:8:-1], :2]
            px_a_mm = np.linalg.norm(lids_px[0] - lids_px[8]) / np.ptp(self.model.vertices_mm[outline, 0])
            eye, opening = np.full_like(pixels, 215), np.zeros(pixels.shape[:2], np.uint8)
            cv2.fillPoly(opening, [lids_px.astype(np.int32)], 1)
            iris_px = lids_px.mean(axis=0) + px_a_mm * np.array([right_mm, down_mm])
            cv2.circle(eye, iris_px.astype(int).tolist(), round(6 * px_a_mm), (45, 50, 60), -1)
            if closed:
                opening = cv2.dilate(opening, np.ones((round(5 * px_a_mm),) * 2))
                eye[:] = 0.8 * pixels[int(lids_px[4, 1] + 12 * px_a_mm), int(lids_px[4, 0])]
                cv2.polylines(eye, [lids_px[:9].astype(np.int32)], False, (30, 30, 40), round(2 * px_a_mm))
            pixels[opening > 0] = eye[opening > 0]
        other._skin = self._skin._replace(pixels=pixels, attributes=attributes)
        return other

    def disguised(self, seed: int) -> "Puppet":
        """With another complexion, and other shading."""
        other, pixels = copy(self), self._skin.pixels[:, ::-1]
        blotches = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, pixels.shape[:2]), (0, 0), 3)
        other._skin = self._skin._replace(
            pixels=(pixels * (0.55, 0.68, 0.8) * np.exp(1.2 * blotches)[..., None]).astype(np.float32)
        )
        return other

    def render(
        self,
        yaw_deg: float = 0,
        pitch_deg: float = 0,
        roll_deg: float = 0,
        position_m: tuple[float, float, float] = (0, 0, 0.65),
        camera: Camera = CAMERA,
        onto: Image | None = None,
        **expression: float,
    ) -> Image:
        values = [expression.pop(name, 0) for name in Expression._fields]
        assert not expression, f"no such expression: {expression}"
        shape_mm = self.model.vertices_mm + np.tensordot(values, self.model.units_mm, 1)
        seen_mm = rotation(yaw_deg, pitch_deg, roll_deg).apply(shape_mm) + 1000 * np.array(position_m)
        picture = backdrop(camera) if onto is None else onto.copy()
        render(self.model, self._skin, seen_mm, camera, picture)
        return picture


def backdrop(camera: Camera = CAMERA) -> Image:
    blotches = np.random.default_rng(0).integers(70, 150, (6, 8, 1), np.uint8).repeat(3, axis=2)
    return cv2.resize(blotches, (camera.width, camera.height), interpolation=cv2.INTER_CUBIC)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(folder / "portrait.jpg"), portrait())
    puppet = Puppet()
    with closing(VideoOut(folder / "synthetic.mp4", FPS)) as video:
        for t in np.arange(0, 8, 1 / FPS):
            position_m = 0.08 * np.sin(0.9 * t), 0.03 * np.sin(1.3 * t), 0.6 + 0.08 * np.sin(0.6 * t)
            frame = puppet.render(40 * np.sin(1.6 * t), 18 * np.sin(2.3 * t), 12 * np.sin(1.1 * t), position_m)
            draw_caption(frame, "synthetic clip", line=24)
            video.write(frame)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
