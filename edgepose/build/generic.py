"""A plain face, bent to the points that a user marked: a model that needs no network."""

import numpy as np
from scipy.interpolate import RBFInterpolator

from ..core.arrays import Floats
from ..core.camera import Camera
from ..core.geometry import Placement
from ..face import points
from ..face.model import FaceModel, face_model
from .marks import POINTS, posit


def _plain_face_mm() -> Floats:
    """In the order of the network's points. Those that nothing names are spread over the surface."""
    face = np.full((points.COUNT, 3), np.nan)
    around = np.linspace(0, 2 * np.pi, len(points.OUTLINE), endpoint=False)
    face[points.OUTLINE] = np.column_stack(
        [72 * np.sin(around), 6 - 82 * np.cos(around), -12 - 65 * np.abs(np.cos(around)) ** 1.5]
    )
    across = np.linspace(-21, 21, len(points.INNER_UPPER_LIP))
    for lip, y in ((points.INNER_UPPER_LIP, 42.5), (points.INNER_LOWER_LIP, 43.5)):
        face[lip] = np.column_stack([across, np.full(len(lip), y), -88 + 0.025 * across**2])
    face[points.LOWER_JAW] = (0, 58, -86), (-13, 55, -83), (13, 55, -83), (0, 74, -86)
    face[points.OVER_UPPER_LIP] = (-7, 26, -89), (7, 26, -89)
    for point in POINTS.values():
        face[point.network] = point.typical_mm
    unnamed = np.isnan(face[:, 0])
    known = np.vstack([face[~unnamed], [(-42, 5, -70), (42, 5, -70)]])  # with the cheeks
    steps = np.arange(unnamed.sum()) + 0.5
    spread = np.sqrt(steps / len(steps))[:, None] * np.column_stack([np.cos(2.39996 * steps), np.sin(2.39996 * steps)])
    flat = spread * (68, 78) + (0, 6)
    face[unnamed] = np.column_stack([flat, RBFInterpolator(known[:, :2], known[:, 2], smoothing=10)(flat)])
    return face


def fit_generic(marks: dict[str, tuple[float, float]], camera: Camera) -> tuple[FaceModel, Placement]:
    typical_mm, pixels = np.array([POINTS[name].typical_mm for name in marks], float), np.array(list(marks.values()))
    placement = posit(typical_mm, pixels, camera)
    marked_mm = (camera.rays(pixels) * placement.apply(typical_mm)[:, 2:] - placement.position_mm) @ placement.rotation
    face_mm = _plain_face_mm()
    face_mm += RBFInterpolator(typical_mm[:, :2], marked_mm - typical_mm, smoothing=100)(face_mm[:, :2])
    return face_model(face_mm), placement
