"""From a textured face model to the codebooks of its landmarks."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..codebook import ATOM_SCALE, Codebook
from ..geometry import unit, view_rotation
from ..kernels.imaging import ATOM_COUNT, NEGATIVE_COUNT, PATCH_SIDE, sample_patches
from ..kernels.solvers import factorize
from .landmarks import Landmarks, choose_landmarks
from .model import FaceModel
from .synthesis import MM_PER_PX, PIVOT_MM, SIDE_PX, Shot, View, project_view, synthesize, texture, unhidden

STEP_DEG = 10
YAWS_DEG = range(-80, 81, STEP_DEG)
PITCHES_DEG = range(-60, 61, STEP_DEG)
DEPTH_DOUBT_MM = 4.0  # the landmark network's typical error in depth
_NEGATIVE_DISTANCE_PX = 4


def _atoms(picture: Floats, centres_px: Floats) -> Floats:
    patches = sample_patches(picture, centres_px)
    return unit(patches - patches.mean(axis=1, keepdims=True))


def _quantise(atoms: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(atoms * ATOM_SCALE), -127, 127).astype(np.int8)


def _describe(landmarks: Landmarks, view: View, view_from_head: Floats) -> tuple[Floats, Floats]:
    """The landmarks' fine and coarse atoms in one view, and their visibility."""
    centres_px = project_view(landmarks.points_mm, view_from_head)[:, :2]
    facing = -landmarks.normals @ view_from_head[2]
    covered = sample_patches(view.quality, centres_px).mean(axis=1)
    visibility = unhidden(landmarks.points_mm, view_from_head, view.depth_mm)
    visibility *= np.clip((facing - 0.15) / 0.4, 0, 1) * np.clip((covered - 0.2) / 0.5, 0, 1)
    fine, coarse = view.contrast()
    return np.stack([_atoms(fine, centres_px), _atoms(coarse, (centres_px - 0.5) / 2)]), visibility


def _negatives(landmarks: Landmarks, frontal: View) -> Floats:
    """For each landmark, the patches elsewhere on the face that could most easily be taken for it."""
    contrast = frontal.contrast()[0]
    places_px = np.mgrid[PATCH_SIDE : SIDE_PX - PATCH_SIDE : 2, PATCH_SIDE : SIDE_PX - PATCH_SIDE : 2].reshape(2, -1).T
    centres_px = project_view(landmarks.points_mm, np.eye(3))[:, :2]
    candidates = _atoms(contrast, places_px)
    likeness = _atoms(contrast, centres_px) @ candidates.T
    likeness[likeness > 0.6] = -1  # a twin would take the positive atoms' share of a true match
    chosen = []
    for _ in range(NEGATIVE_COUNT):
        likeness[np.abs(centres_px[:, None] - places_px).max(axis=2) < _NEGATIVE_DISTANCE_PX] = -1
        chosen.append(likeness.argmax(axis=1))
        centres_px = places_px[chosen[-1]]
    return candidates[np.transpose(chosen)]


def _factors(fine_atoms: NDArray[np.int8], negatives: NDArray[np.int8]) -> NDArray[np.float16]:
    """The [A I] factorization of each landmark in each cell of the view grid, as its upper triangle."""
    corners = np.stack([fine_atoms[:-1, :-1], fine_atoms[:-1, 1:], fine_atoms[1:, :-1], fine_atoms[1:, 1:]], axis=3)
    atoms = np.concatenate([corners, np.broadcast_to(negatives, (*corners.shape[:2], *negatives.shape))], axis=3)
    rows, columns = np.triu_indices(ATOM_COUNT)
    return np.ascontiguousarray(factorize(atoms / np.float32(ATOM_SCALE))[..., rows, columns], np.float16)


def enrol(model: FaceModel, shot: Shot, progress: Callable[[int, int], None] = lambda done, total: None) -> Codebook:
    """Synthesize the grid of views from one shot, and cut each landmark's atoms from them."""
    grey = shot.picture if shot.picture.ndim == 2 else cv2.cvtColor(shot.picture, cv2.COLOR_BGR2GRAY)
    skin = texture(model, shot._replace(picture=grey))
    frontal = synthesize(model, skin, np.eye(3))
    landmarks = choose_landmarks(model, frontal)
    grid = len(PITCHES_DEG), len(YAWS_DEG)
    atoms = np.zeros((2, *grid, len(landmarks.points_mm), PATCH_SIDE**2), np.float32)
    visibility = np.zeros(atoms.shape[1:4])
    for done, (row, column) in enumerate(np.ndindex(grid), 1):
        view_from_head = view_rotation(YAWS_DEG[column], PITCHES_DEG[row])
        view = synthesize(model, skin, view_from_head)
        atoms[:, row, column], visibility[row, column] = _describe(landmarks, view, view_from_head)
        progress(done, grid[0] * grid[1])
    # No cell reads an atom whose neighbours are all hidden too, and zeros take no room in the file.
    atoms *= cv2.dilate(visibility, np.ones((3, 3)))[..., None] > 0
    stored, negatives = _quantise(atoms), _quantise(_negatives(landmarks, frontal))
    return Codebook(
        mm_per_px=MM_PER_PX,
        step_deg=float(STEP_DEG),
        points_mm=np.ascontiguousarray(landmarks.points_mm, np.float32),
        units_mm=np.ascontiguousarray(landmarks.units_mm, np.float32),
        doubt_mm=np.ascontiguousarray(
            DEPTH_DOUBT_MM * unit(landmarks.points_mm - shot.placement.camera_mm), np.float32
        ),
        pivot_mm=PIVOT_MM.astype(np.float32),
        key_points_mm=model.key_points_mm.astype(np.float32),
        visibility=np.rint(255 * visibility).astype(np.uint8),
        atoms=stored,
        negatives=np.ascontiguousarray(negatives),
        factors=_factors(stored[0], negatives),
    )
