"""From a textured face model to the codebooks of its landmarks."""

from collections.abc import Callable, Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.geometry import unit, view_rotation
from ..core.sizes import ATOM_SCALE, ATOMS, NEGATIVES, PATCH, PIXELS
from ..kernels.imaging import sample_patches
from ..kernels.solvers import factorize
from .classifier import FEATURES, THUMBNAIL_PX, orientation_maps
from .codebook import THUMBNAIL_MM, Codebook, quantise
from .landmarks import Landmarks, choose_landmarks
from .model import FaceModel
from .probes import jaw_probes
from .shape import depth_prior
from .synthesis import (
    MM_PER_PX,
    PIVOT_MM,
    SIDE_PX,
    Shot,
    Texture,
    View,
    project_view,
    synthesize,
    synthesize_patches,
    texture,
    unhidden,
)

STEP_DEG = 10
GRID = 13, 17  # pitches and yaws
_VIEWS_DEG = STEP_DEG * (np.mgrid[: GRID[0], : GRID[1]].reshape(2, -1).T - np.array(GRID) // 2)[:, ::-1]  # yaw, pitch
_VIEWS = np.array([view_rotation(*view_deg) for view_deg in _VIEWS_DEG], np.float32)
# The whole-face classifier takes every other view, as the dark squares of a chessboard.
_CLASSIFIED = (_VIEWS_DEG.sum(axis=1) % (2 * STEP_DEG) == 0) & (np.linalg.norm(_VIEWS_DEG / (75, 55), axis=1) <= 1.1)
_NEGATIVE_DISTANCE_PX = 4
_SHOTS_A_VIEW = 3
_BLEND_DEG = 10
_BATCH = 32  # views at a time, which keeps a device's memory low


def _grey_texture(model: FaceModel, shot: Shot) -> Texture:
    grey = shot.picture if shot.picture.ndim == 2 else cv2.cvtColor(shot.picture, cv2.COLOR_BGR2GRAY)
    return texture(model, shot._replace(picture=grey))


def _shot_weights(shots: Sequence[Shot]) -> Floats:
    """(shots, views): each view is drawn from the nearest shots, and always from the first, which is frontal."""
    apart_deg = np.linalg.norm(np.array([shot.placement.view_deg for shot in shots])[:, None] - _VIEWS_DEG, axis=2)
    used = np.argsort(np.argsort(apart_deg, axis=0), axis=0) < _SHOTS_A_VIEW
    used[0] = True
    weights = used / (apart_deg + _BLEND_DEG)
    weights[0] *= 2  # side shots carry their own errors of pose
    return weights.astype(np.float32)


def _whole_faces(model: FaceModel, pictures: Floats, views: Floats) -> Floats:
    """The views' features, framed as the detector's points would frame them."""
    centres_px = project_view(model.key_points_mm[:4], views)[..., :2].mean(axis=1).tolist()
    size_px, thumbnail_px = (round(THUMBNAIL_MM / MM_PER_PX),) * 2, (THUMBNAIL_PX,) * 2
    thumbnails = [
        [cv2.resize(cv2.getRectSubPix(plane, size_px, centre_px), thumbnail_px) for plane in planes]
        for planes, centre_px in zip(pictures, centres_px, strict=True)
    ]
    return orientation_maps(*np.reshape(thumbnails, (-1, 2, *thumbnail_px)).swapaxes(0, 1))


def _view_atoms(
    model: FaceModel, landmarks: Landmarks, skins: list[Texture], weights: Floats, batch: NDArray[np.intp], phases: int
) -> tuple[Floats, Floats, Floats]:
    """For a batch of views: the fine and coarse atoms, the landmarks' visibility, and the whole-face features."""
    atoms = np.zeros((2, len(batch), len(landmarks.points_mm), PIXELS), np.float32)
    visibility, faces = np.zeros(atoms.shape[1:3], np.float32), np.zeros((len(batch), FEATURES), np.float32)
    for (skin, shares), phase in product(zip(skins, weights[:, batch], strict=True), range(phases)):
        if not (drawn := np.flatnonzero(shares)).size:
            continue
        views, pictured = _VIEWS[batch[drawn]], int(_CLASSIFIED[batch[drawn]].sum())
        patches, covered, behind_mm, pictures = synthesize_patches(
            model, skin, views, landmarks.points_mm, pictured, phase / phases
        )
        facing = -views[:, 2] @ landmarks.normals.T
        visible = unhidden(behind_mm) * np.clip((facing - 0.15) / 0.4, 0, 1) * np.clip((covered - 0.2) / 0.5, 0, 1)
        visibility[drawn] = np.maximum(visibility[drawn], visible)
        if pictured:
            faces[drawn[:pictured]] += shares[drawn[:pictured], None] * _whole_faces(model, pictures, views[:pictured])
        if len(skins) == phases == 1:  # nothing to blend, which matters on a device
            return patches, visibility, unit(faces)
        atoms[:, drawn] += (shares[drawn, None] * (visible + 0.01))[..., None] * patches
    return unit(atoms), visibility, unit(faces)


def _negatives(own: Floats, landmarks: Landmarks, frontal: View) -> Floats:
    """For each landmark, the patches elsewhere on the face that could most easily be taken for it."""
    places_px = np.mgrid[PATCH : SIDE_PX - PATCH : 2, PATCH : SIDE_PX - PATCH : 2].reshape(2, -1).T
    centres_px = project_view(landmarks.points_mm, np.eye(3))[:, :2]
    candidates = sample_patches(frontal.contrast(), places_px)
    candidates = unit(candidates - candidates.mean(axis=1, keepdims=True))
    likeness = own @ candidates.T
    likeness[likeness > 0.6] = -1  # a twin would take the positive atoms' share of a true match
    chosen = []
    for _ in range(NEGATIVES):
        across, down = (np.abs(centres_px[:, axis, None] - places_px[:, axis]) for axis in range(2))
        likeness[np.maximum(across, down) < _NEGATIVE_DISTANCE_PX] = -1
        chosen.append(likeness.argmax(axis=1))
        centres_px = places_px[chosen[-1]]
    return candidates[np.transpose(chosen)]


def _factors(fine_atoms: NDArray[np.int8], negatives: NDArray[np.int8], visibility: Floats) -> NDArray[np.float16]:
    """The [A I] factorization of each landmark in each cell of the view grid, as its upper triangle."""
    rows, columns = np.triu_indices(ATOMS)
    factors = np.zeros((GRID[0] - 1, GRID[1] - 1, len(negatives), len(rows)), np.float16)
    for pitch, row in enumerate(factors):
        seen = visibility[pitch] + visibility[pitch + 1] > 0
        yaws, landmarks = np.nonzero(seen[:-1] | seen[1:])
        corners = fine_atoms[pitch + np.array([0, 0, 1, 1]), yaws[:, None] + (0, 1, 0, 1), landmarks[:, None]]
        atoms = np.concatenate([corners, negatives[landmarks]], axis=1, dtype=np.float32)
        atoms *= 1 / ATOM_SCALE
        row[yaws, landmarks] = factorize(atoms)[:, rows, columns]
    return factors


def enrol(
    model: FaceModel,
    shots: Sequence[Shot],
    depth_covariance_mm2: Floats | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    phases: int = 1,
) -> Codebook:
    """Synthesize the grid of views, and cut each landmark's atoms from them. The first shot is the frontal one.

    More `phases` draw each view again, shifted by part of a pixel, which averages out the pixel grid's mark on it.
    """
    skins, weights = [_grey_texture(model, shot) for shot in shots], _shot_weights(shots)
    frontal = synthesize(model, skins[0], np.eye(3))
    landmarks = choose_landmarks(model, frontal)
    count = len(landmarks.points_mm)
    atoms = np.zeros((2, len(_VIEWS), count, PIXELS), np.int8)
    visibility, faces = np.zeros((len(_VIEWS), count), np.float32), np.zeros((len(_VIEWS), FEATURES), np.float32)
    order = np.argsort(~_CLASSIFIED, kind="stable")  # whole pictures are kept of the first views of a batch
    for start in range(0, len(order), _BATCH):
        batch = order[start : start + _BATCH]
        cut, visibility[batch], faces[batch] = _view_atoms(model, landmarks, skins, weights, batch, phases)
        atoms[:, batch] = quantise(cut)
        progress(start + len(batch), len(order))
    negatives = quantise(_negatives(atoms[0, len(_VIEWS) // 2] / np.float32(ATOM_SCALE), landmarks, frontal))
    stored, visible = atoms.reshape(2, *GRID, count, -1), np.rint(255 * visibility).reshape(*GRID, count)
    # No cell reads an atom whose neighbours are all hidden too, and zeros take no room in the file.
    stored[:, cv2.dilate(visible, np.ones((3, 3))) == 0] = 0
    if depth_covariance_mm2 is None:
        depth_covariance_mm2 = depth_prior(landmarks.points_mm, landmarks.points_mm)
    covariance_mm2 = (depth_covariance_mm2 + depth_covariance_mm2.T) / 2 + 0.1 * np.eye(count)

    def packed(array: Floats) -> Floats:
        return np.ascontiguousarray(array, np.float32)

    return Codebook(
        mm_per_px=MM_PER_PX,
        step_deg=float(STEP_DEG),
        points_mm=packed(landmarks.points_mm),
        units_mm=packed(landmarks.units_mm),
        rays=packed(unit(landmarks.points_mm - shots[0].placement.camera_mm)),
        depth_covariance_mm2=packed(covariance_mm2),
        pivot_mm=packed(PIVOT_MM),
        key_points_mm=packed(model.key_points_mm),
        jaw_probes=packed(jaw_probes(model, frontal)),
        face_views_deg=packed(_VIEWS_DEG[_CLASSIFIED]),
        faces=quantise(2 * faces[_CLASSIFIED]),
        visibility=visible.astype(np.uint8),
        atoms=stored,
        negatives=np.ascontiguousarray(negatives),
        factors=_factors(stored[0], negatives, visible),
    )
