"""A drawn lobby with people walking through it, to time a whole scene where there is no footage."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from ..core.arrays import Image
from ..core.camera import Camera

FPS, SECONDS, VISITORS = 30, 14, 3
_SIDE_PX, _MM_PER_PX = 160, 1.7  # of a drawn head
_PATH_S = 0, 2.5, 5.5, 7  # they walk up, stay, and pass the camera
_PATH_MM = (1500, 150, 100, -900), (2800, 800, 750, 850)  # across, and ahead


def _head(number: int) -> tuple[Image, Image]:
    """Face enough for the networks, and its outline."""
    rng = np.random.default_rng(number)
    skin, hair = np.array([(120, 150, 205), (70, 100, 150), (140, 185, 215)][number % 3]), rng.integers(15, 60, 3)
    picture, outline = np.full((_SIDE_PX, _SIDE_PX, 3), hair, np.uint8), np.zeros((_SIDE_PX, _SIDE_PX), np.uint8)

    def oval(x: int, y: int, width: int, height: int, colour: Image, blur_px: float = 0.8) -> None:
        for sign in -1, 1:
            cv2.ellipse(picture, (80 + sign * x, y), (width, height), 0, 0, 360, colour.tolist(), -1, cv2.LINE_AA)
        cv2.GaussianBlur(picture, (0, 0), blur_px, picture)

    oval(0, 88, 42, 58, 0.8 * skin)
    oval(0, 86, 33, 50, skin)
    oval(18, 72, 13, 8, 0.7 * skin)
    oval(9, 92, 3, 12, 0.8 * skin)
    oval(0, 125, 10, 3, 0.75 * skin, blur_px=3)
    oval(19, 61 + number, 12, 2, hair, 0.5)
    oval(18, 74, 8, 3, np.full(3, 200), 0.3)
    oval(18, 73, 4, 4, hair, 0.3)
    oval(18, 70, 9, 1, hair, 0.3)
    oval(5, 100, 4, 2, 0.45 * skin, 0.5)
    oval(0, 116, 14 + number, 5, skin * (0.7, 0.55, 0.8), 0.3)
    oval(0, 116, 14 + number, 1, 0.35 * skin, 0.5)
    freckles = cv2.GaussianBlur(rng.normal(0, 25, outline.shape), (0, 0), 1.5)[..., None]
    return cv2.convertScaleAbs(picture + freckles), cv2.ellipse(outline, (80, 80), (50, 68), 0, 0, 360, 255, -1)


def lobby(camera: Camera, visitors: int = VISITORS) -> Iterator[Image]:
    size = camera.width, camera.height
    room = cv2.resize(
        np.random.default_rng(0).integers(90, 190, (9, 12, 3), np.uint8), size, interpolation=cv2.INTER_CUBIC
    )
    heads = [_head(number) for number in range(visitors)]
    for index in range(SECONDS * FPS):
        frame = room.copy()
        for number, (head, outline) in reversed(list(enumerate(heads))):
            if 0 <= (t := index / FPS - 3.5 * number) <= _PATH_S[-1]:
                x_mm, z_mm = (float(np.interp(t, _PATH_S, path_mm)) for path_mm in _PATH_MM)
                x, y = camera.pixel((x_mm + 8 * math.sin(2 * t), 5 * math.sin(3 * t), z_mm))
                scale = _MM_PER_PX * camera.focal_px / z_mm
                body = (round(x), round(y + 280 * scale)), (round(130 * scale), round(220 * scale))
                cv2.ellipse(frame, *body, 0, 0, 360, (60 * number, 70, 120 - 40 * number), -1)
                move = np.array([[scale, 0, x - scale * _SIDE_PX / 2], [0, scale, y - scale * _SIDE_PX / 2]])
                cv2.copyTo(
                    cv2.warpAffine(head, move, size),
                    cv2.warpAffine(outline, move, size, flags=cv2.INTER_NEAREST),
                    frame,
                )
        yield frame
