"""From a textured face model to the codebooks of its landmarks."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats
from ..core.geometry import product_on_this_thread, unit, view_rotation
from ..core.sizes import ATOM_SCALE, ATOMS, CORNERS, LANDMARKS, NEGATIVES, PATCH, PIXELS
from ..kernels.imaging import sample_patches
from ..kernels.solvers import factorize
from .classifier import FEATURES, THUMBNAIL_PX, orientation_maps
from .codebook import THUMBNAIL_MM, Codebook, lazy_zeros, quantise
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
    softened,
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
_NEGATIVE_STEPS_PX = np.arange(2 * PATCH, SIDE_PX - 2 * PATCH, 2)
_NEGATIVE_PLACES_PX = np.array(list(product(_NEGATIVE_STEPS_PX, repeat=2)))
_SHOTS_A_VIEW = 3
_BLEND_DEG = 10
_BATCH = 32  # views at a time, which keeps a device's memory low


def grey_texture(model: FaceModel, shot: Shot) -> Texture:
    return softened(texture(model, shot, grey=True))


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
    model: FaceModel,
    landmarks: Landmarks,
    skins: list[Texture],
    weights: Floats,
    batch: NDArray[np.intp],
    classified: NDArray[np.bool_],
    phases: int,
) -> tuple[Floats, Floats, Floats]:
    """For a batch of views: the fine and coarse atoms, the landmarks' visibility, and the whole-face features."""
    atoms = np.zeros((2, len(batch), len(landmarks.points_mm), PIXELS), np.float32)
    visibility, faces = np.zeros(atoms.shape[1:3], np.float32), np.zeros((len(batch), FEATURES), np.float32)
    for (skin, shares), phase in product(zip(skins, weights[:, batch], strict=True), range(phases)):
        if not (drawn := np.flatnonzero(shares)).size:
            continue
        views, pictured = _VIEWS[batch[drawn]], int(classified[drawn].sum())
        patches, covered, behind_mm, pictures = synthesize_patches(
            model, skin, views, landmarks.points_mm, pictured, phase / phases
        )
        facing = -views[:, 2] @ landmarks.normals.T
        visible = unhidden(behind_mm) * np.clip((facing - 0.15) / 0.4, 0, 1) * np.clip((covered - 0.2) / 0.5, 0, 1)
        visibility[drawn] = np.maximum(visibility[drawn], visible)
        if pictured:
            faces[drawn[:pictured]] += shares[drawn[:pictured], None] * _whole_faces(model, pictures, views[:pictured])
        if len(skins) == phases == 1:  # nothing to blend, which matters on a device
            return patches, visibility, unit(faces) if pictured else faces
        atoms[:, drawn] += (shares[drawn, None] * (visible + 0.01))[..., None] * patches
    return unit(atoms), visibility, unit(faces)


def _negatives(landmarks: Landmarks, frontal: View) -> Floats:
    """For each landmark, the patches elsewhere on the face that could most easily be taken for it."""
    contrast, centres_px = frontal.contrast(), project_view(landmarks.points_mm, np.eye(3))[:, :2]
    own, candidates = (
        unit(patches - patches.mean(axis=1, keepdims=True))
        for patches in (sample_patches(contrast, centres_px), sample_patches(contrast, _NEGATIVE_PLACES_PX))
    )
    likeness = product_on_this_thread(candidates, own).T.copy()
    likeness[likeness > 0.6] = -1  # a twin would take the positive atoms' share of a true match
    chosen = []
    for _ in range(NEGATIVES):
        across, down = np.abs(centres_px.T[..., None] - _NEGATIVE_STEPS_PX) < _NEGATIVE_DISTANCE_PX
        likeness[(across[:, :, None] & down[:, None]).reshape(LANDMARKS, -1)] = -1
        chosen.append(likeness.argmax(axis=1))
        centres_px = _NEGATIVE_PLACES_PX[chosen[-1]]
    return candidates[np.transpose(chosen)]


def _packed(array: Floats) -> Floats:
    return np.ascontiguousarray(array, np.float32)


class Draft:
    """A codebook whose views are drawn when a head first reaches them. The first shot is the frontal one.

    More `phases` draw each view again, shifted by part of a pixel, which averages out the pixel grid's mark on it.
    """

    mm_per_px, step_deg, pivot_mm = MM_PER_PX, float(STEP_DEG), _packed(PIVOT_MM)

    def __init__(
        self,
        model: FaceModel,
        shots: Sequence[Shot],
        depth_covariance_mm2: Floats | None = None,
        phases: int = 1,
        skins: list[Texture] | None = None,
    ) -> None:
        self._model, self._phases = model, phases
        self._skins, self._weights = skins or [grey_texture(model, shot) for shot in shots], _shot_weights(shots)
        frontal = synthesize(model, self._skins[0], np.eye(3))
        self._landmarks = points_mm, _, units_mm = choose_landmarks(model, frontal)
        if depth_covariance_mm2 is None:
            depth_covariance_mm2 = depth_prior(points_mm, points_mm)
        self.depth_covariance_mm2 = _packed(
            (depth_covariance_mm2 + depth_covariance_mm2.T) / 2 + 0.1 * np.eye(LANDMARKS)
        )
        self.points_mm, self.units_mm = _packed(points_mm), _packed(units_mm)
        self.rays = _packed(unit(points_mm - shots[0].placement.camera_mm))
        self.key_points_mm, self.jaw_probes = _packed(model.key_points_mm), _packed(jaw_probes(model, frontal))
        self.negatives = np.ascontiguousarray(quantise(_negatives(self._landmarks, frontal)))
        self.atoms = lazy_zeros((2, *GRID, LANDMARKS, PIXELS), np.int8)
        self.visibility = np.zeros((*GRID, LANDMARKS), np.uint8)
        self.square_factors = lazy_zeros((GRID[0] - 1, GRID[1] - 1, LANDMARKS, ATOMS, ATOMS), np.float32)
        self.ready = np.zeros(self.square_factors.shape[:2], np.uint8)
        self._drawn = np.zeros(len(_VIEWS), bool)

    def _draw(self, batch: NDArray[np.intp], pictured: NDArray[np.bool_]) -> Floats:
        """Returns the whole-face features of the first views, which must be the `pictured` ones."""
        atoms, visibility, faces = _view_atoms(
            self._model, self._landmarks, self._skins, self._weights, batch, pictured, self._phases
        )
        pitches, yaws = np.divmod(batch, GRID[1])
        self.atoms[:, pitches, yaws], self.visibility[pitches, yaws] = quantise(atoms), np.rint(255 * visibility)
        self._drawn[batch] = True
        return faces

    def supply(self, pitch: int, yaw: int) -> None:
        """Draw the corners of one cell of the view grid, and factorize its [A I] for each landmark that shows."""
        corners = pitch * GRID[1] + yaw + np.array([0, 1, GRID[1], GRID[1] + 1])
        if (missing := corners[~self._drawn[corners]]).size:
            self._draw(missing, np.zeros(len(missing), bool))
        cell = np.s_[pitch : pitch + 2, yaw : yaw + 2]
        positives = self.atoms[0][cell].reshape(CORNERS, LANDMARKS, PIXELS).swapaxes(0, 1)
        atoms = np.concatenate([positives, self.negatives], axis=1, dtype=np.float32)
        atoms *= 1 / ATOM_SCALE
        self.square_factors[pitch, yaw] = factorize(atoms) * (self.visibility[cell].max(axis=(0, 1)) > 0)[:, None, None]
        self.ready[pitch, yaw] = True

    def complete(self, progress: Callable[[int, int], None] = lambda done, total: None) -> Codebook:
        faces = np.zeros((len(_VIEWS), FEATURES), np.float32)
        order = np.argsort(~_CLASSIFIED, kind="stable")
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            faces[batch] = self._draw(batch, _CLASSIFIED[batch])
            progress(start + len(batch), len(order))
        # No cell reads an atom whose neighbours are all hidden too, and zeros take no room in the file.
        self.atoms[:, cv2.dilate(self.visibility, np.ones((3, 3))) == 0] = 0
        for pitch, yaw in np.ndindex(self.ready.shape):
            self.supply(pitch, yaw)
        rows, columns = np.triu_indices(ATOMS)
        rest = {
            "face_views_deg": _packed(_VIEWS_DEG[_CLASSIFIED]),
            "faces": quantise(2 * faces[_CLASSIFIED]),
            "factors": np.ascontiguousarray(self.square_factors[..., rows, columns], np.float16),
        }
        return Codebook(**{each.name: getattr(self, each.name, None) for each in fields(Codebook)} | rest)  # type: ignore[arg-type]
