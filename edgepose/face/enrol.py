"""From a textured face model to the codebooks of its landmarks."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from ..codebook import THUMBNAIL_MM, Codebook
from ..geometry import unit, view_rotation
from ..kernels.imaging import ATOM_COUNT, NEGATIVE_COUNT, PATCH_SIDE, STORED_ATOM_SCALE, sample_patches
from ..kernels.solvers import factorize
from .classifier import FEATURES, THUMBNAIL_PX, orientation_maps
from .landmarks import Landmarks, choose_landmarks
from .model import FaceModel
from .probes import jaw_probes
from .shape import depth_prior
from .synthesis import MM_PER_PX, PIVOT_MM, SIDE_PX, Shot, Texture, View, project_view, synthesize, texture, unhidden

STEP_DEG = 10
YAWS_DEG = range(-80, 81, STEP_DEG)
PITCHES_DEG = range(-60, 61, STEP_DEG)
_VIEWS_DEG = np.stack(np.meshgrid(YAWS_DEG, PITCHES_DEG), axis=2)
# The whole-face classifier takes every other view, as the dark squares of a chessboard.
_CLASSIFIED = (_VIEWS_DEG.sum(axis=2) % (2 * STEP_DEG) == 0) & (np.hypot(*(_VIEWS_DEG / (75, 55)).T).T <= 1.1)
_NEGATIVE_DISTANCE_PX = 4
_SHOTS_A_VIEW = 3
_BLEND_DEG = 10


def _atoms(picture: Floats, centres_px: Floats) -> Floats:
    patches = sample_patches(picture, centres_px)
    return unit(patches - patches.mean(axis=1, keepdims=True))


def _quantise(atoms: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(atoms * STORED_ATOM_SCALE), -127, 127).astype(np.int8)


def _describe(landmarks: Landmarks, view: View, view_from_head: Floats) -> tuple[Floats, Floats]:
    """The landmarks' fine and coarse atoms in one view, and their visibility."""
    centres_px = project_view(landmarks.points_mm, view_from_head)[:, :2]
    facing = -landmarks.normals @ view_from_head[2]
    covered = sample_patches(view.quality, centres_px).mean(axis=1)
    visibility = unhidden(landmarks.points_mm, view_from_head, view.depth_mm)
    visibility *= np.clip((facing - 0.15) / 0.4, 0, 1) * np.clip((covered - 0.2) / 0.5, 0, 1)
    fine, coarse = view.contrast()
    return np.stack([_atoms(fine, centres_px), _atoms(coarse, (centres_px - 0.5) / 2)]), visibility


def _whole_face(model: FaceModel, view: View, view_from_head: Floats) -> Floats:
    """The view's features, framed as the detector's points would frame it."""
    centre_px = project_view(model.key_points_mm[:4], view_from_head)[:, :2].mean(axis=0).tolist()
    size_px = (round(THUMBNAIL_MM / MM_PER_PX),) * 2
    luma, quality = (
        cv2.resize(cv2.getRectSubPix(plane, size_px, centre_px), (THUMBNAIL_PX,) * 2, interpolation=cv2.INTER_AREA)
        for plane in (view.luma, view.quality)
    )
    return orientation_maps(luma, quality)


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
    return np.ascontiguousarray(factorize(atoms / np.float32(STORED_ATOM_SCALE))[..., rows, columns], np.float16)


def _grey_texture(model: FaceModel, shot: Shot) -> Texture:
    grey = shot.picture if shot.picture.ndim == 2 else cv2.cvtColor(shot.picture, cv2.COLOR_BGR2GRAY)
    return texture(model, shot._replace(picture=grey))


def _blend(shot_views_deg: Floats, view_deg: tuple[int, int]) -> dict[int, float]:
    """Which shots a view is drawn from, and their weights: the nearest, and always the first, which is frontal."""
    apart_deg = np.linalg.norm(shot_views_deg - view_deg, axis=1)
    weights = 1 / (apart_deg + _BLEND_DEG)
    weights[0] *= 2  # side shots carry their own errors of pose
    return {shot: weights[shot] for shot in {0, *np.argsort(apart_deg)[:_SHOTS_A_VIEW].tolist()}}


def enrol(
    model: FaceModel,
    shots: Sequence[Shot],
    depth_covariance_mm2: Floats | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Codebook:
    """Synthesize the grid of views, and cut each landmark's atoms from them. The first shot is the frontal one."""
    skins = [_grey_texture(model, shot) for shot in shots]
    shot_views_deg = np.array([shot.placement.view_deg for shot in shots])
    frontal = synthesize(model, skins[0], np.eye(3))
    landmarks = choose_landmarks(model, frontal)
    grid = len(PITCHES_DEG), len(YAWS_DEG)
    atoms = np.zeros((2, *grid, len(landmarks.points_mm), PATCH_SIDE**2), np.float32)
    visibility = np.zeros(atoms.shape[1:4])
    faces = np.zeros((*grid, FEATURES), np.float32)
    for done, (row, column) in enumerate(np.ndindex(grid), 1):
        view_deg = YAWS_DEG[column], PITCHES_DEG[row]
        view_from_head = view_rotation(*view_deg)
        for shot, weight in _blend(shot_views_deg, view_deg).items():
            view = synthesize(model, skins[shot], view_from_head)
            patches, visible = _describe(landmarks, view, view_from_head)
            if _CLASSIFIED[row, column]:
                faces[row, column] += weight * _whole_face(model, view, view_from_head)
            atoms[:, row, column] += weight * (visible[:, None] + 0.01) * patches
            visibility[row, column] = np.maximum(visibility[row, column], visible)
        progress(done, grid[0] * grid[1])
    atoms = unit(atoms)
    # No cell reads an atom whose neighbours are all hidden too, and zeros take no room in the file.
    atoms *= cv2.dilate(visibility, np.ones((3, 3)))[..., None] > 0
    stored, negatives = _quantise(atoms), _quantise(_negatives(landmarks, frontal))
    if depth_covariance_mm2 is None:
        depth_covariance_mm2 = depth_prior(landmarks.points_mm, landmarks.points_mm)
    prior = depth_covariance_mm2 + 0.1 * np.eye(len(landmarks.points_mm))
    return Codebook(
        mm_per_px=MM_PER_PX,
        step_deg=float(STEP_DEG),
        points_mm=np.ascontiguousarray(landmarks.points_mm, np.float32),
        units_mm=np.ascontiguousarray(landmarks.units_mm, np.float32),
        rays=np.ascontiguousarray(unit(landmarks.points_mm - shots[0].placement.camera_mm), np.float32),
        depth_covariance_mm2=(prior + prior.T).astype(np.float32) / 2,
        pivot_mm=PIVOT_MM.astype(np.float32),
        key_points_mm=model.key_points_mm.astype(np.float32),
        jaw_probes=jaw_probes(model, frontal).astype(np.float32),
        face_views_deg=np.ascontiguousarray(_VIEWS_DEG[_CLASSIFIED], np.float32),
        faces=_quantise(2 * unit(faces[_CLASSIFIED])),
        visibility=np.rint(255 * visibility).astype(np.uint8),
        atoms=stored,
        negatives=np.ascontiguousarray(negatives),
        factors=_factors(stored[0], negatives),
    )
