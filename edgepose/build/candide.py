"""Read a user's copy of Candide-3, and fit its shape units to a face (Tran et al., equation 1)."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, Integers
from ..core.camera import Camera
from ..core.errors import InputError
from ..core.geometry import Placement, rotation_about
from ..core.pose import Expression
from ..core.sizes import UNITS
from ..face.model import FaceModel
from ..system.files import read_text
from .marks import POINTS, posit

VERTICES = 113
MAX_BYTES = 1 << 20
_TO_HEAD_MM = 105 * np.array([1, -1, -1])  # Candide has y up and z forward, with its pupils 0.6 apart
_ORIGIN = np.array([0, -0.115, -0.78])
# For each expression: the name of Candide's unit, and its largest motion in millimetres, with the sign.
_UNITS = {
    "jaw_open": ("jaw drop", 20),
    "lip_stretch": ("lip stretch", 7),
    "lip_corner": ("lip corner", -7),
    "upper_lip": ("upper lip rais", 5),
    "brow_raise": ("brow lower", -7),
    "eyes_closed": ("eyes closed", 9),
}


class Candide(NamedTuple):
    vertices_mm: Floats
    triangles: Integers
    shape_units_mm: Floats
    animation_units_mm: Floats


def _sections(text: str) -> dict[str, list[tuple[str, list[list[float]]]]]:
    """Each section's named blocks of rows. Counts differ in form between copies, so rows are told by their length."""
    sections: dict[str, list[tuple[str, list[list[float]]]]] = {}
    blocks: list[tuple[str, list[list[float]]]] = [("", [])]
    for line in map(str.strip, text.lower().split("\n")):
        title = line.lstrip("# ")
        if line.startswith("#") and title.endswith(":"):
            blocks = sections[title.removesuffix(":").removesuffix(" list")] = [("", [])]
        elif line.startswith("#") and (blocks[-1][1] or not blocks[-1][0]) and not title.isdigit():
            blocks.append((title, []))
        elif not line.startswith("#") and len(line.split()) > 2:
            blocks[-1][1].append([float(word) for word in line.split()])
    return sections


def read_candide(path: Path) -> Candide:
    text = read_text(path, MAX_BYTES, "latin-1")
    try:
        sections = _sections(text)
        vertices, triangles = (
            np.array([row for _, rows in sections[name] for row in rows]) for name in ("vertex", "face")
        )

        def units(section: str) -> dict[str, Floats]:
            found = {}
            for name, rows in sections[section]:
                found[name] = np.zeros_like(vertices)
                for index, *motion in rows:
                    found[name][int(index)] = np.multiply(motion, _TO_HEAD_MM)
            return found

        shapes, animations = np.array([*units("shape units").values()]), units("animation units")
        if (
            vertices.shape != (VERTICES, 3)
            or triangles.shape[1] != 3
            or not 0 <= triangles.min() <= triangles.max() < VERTICES
        ):
            raise ValueError
        if not (np.abs(vertices).max() < 3 and np.abs([*shapes, *animations.values()]).max() < 500):
            raise ValueError
    except (KeyError, ValueError, IndexError, OverflowError):
        raise InputError(f"{path} is not a whole Candide-3 model, with {VERTICES} vertices, faces and units") from None
    chosen = np.zeros((UNITS, VERTICES, 3))
    for field, (word, reach_mm) in _UNITS.items():
        unit_mm = next((motion for name, motion in animations.items() if word in name and motion.any()), None)
        if unit_mm is not None:  # older copies lack some, and that expression then stays at zero
            chosen[Expression._fields.index(field)] = unit_mm * reach_mm / np.abs(unit_mm).max()
    vertices_mm, faces = (vertices - _ORIGIN) * _TO_HEAD_MM, triangles.astype(int)
    a, b, c = vertices_mm[faces.T]
    inward = (np.cross(b - a, c - a) * (a + b + c)).sum(axis=1) < 0
    return Candide(vertices_mm, np.where(inward[:, None], faces[:, ::-1], faces), shapes, chosen)


def fit_candide(
    candide: Candide, marks: dict[str, tuple[float, float]], camera: Camera, depths_mm: Floats | None = None
) -> tuple[FaceModel, Placement]:
    """`depths_mm` is each mark's z in the head frame, if known: a frontal picture cannot tell how deep a face is."""
    from scipy.optimize import least_squares  # slow to import, and most builds do without

    indices, pixels = [POINTS[name].candide for name in marks], np.array(list(marks.values()))
    start = posit(candide.vertices_mm[indices], pixels, camera)

    def unpack(values: Floats) -> tuple[Floats, Placement]:
        shape_mm = candide.vertices_mm + np.tensordot(values[6:], candide.shape_units_mm, 1)
        return shape_mm, Placement(rotation_about(values[:3]) @ start.rotation, start.position_mm + 100 * values[3:6])

    def residuals_mm(values: Floats) -> Floats:
        shape_mm, placement = unpack(values)
        errors_px = camera.project(placement.apply(shape_mm[indices])) - pixels
        deeper_mm = np.zeros(1) if depths_mm is None else shape_mm[indices, 2] - depths_mm
        errors_mm = errors_px.ravel() * start.position_mm[2] / camera.focal_px
        return np.concatenate([errors_mm, deeper_mm - deeper_mm.mean(), 5 * values[6:]])

    shape_mm, placement = unpack(least_squares(residuals_mm, np.zeros(6 + len(candide.shape_units_mm))).x)
    eyes_mm = (shape_mm[[54, 21]] + shape_mm[[55, 22]]) / 2
    model = FaceModel(
        shape_mm,
        candide.triangles,
        candide.animation_units_mm,
        trust=np.ones(VERTICES),
        key_points_mm=np.vstack([eyes_mm, shape_mm[[5, 87]], shape_mm[[62, 29]] + (0, 25, 35)]),
        anchors_mm=np.vstack([eyes_mm, shape_mm[[64, 31, 7, 9, 49, 16, 50, 17]]]),
        inner_lips_mm=shape_mm[np.array([[89, 82, 87, 81, 88], [89, 84, 40, 83, 88]])],
    )
    return model, placement
