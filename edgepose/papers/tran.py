"""The tracker of Tran, Feldmar, Charbit, Petrovska-Delacrétaz and Chollet (2013), and their two baselines."""

from collections.abc import Callable
from itertools import product
from time import perf_counter

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.geometry import Placement, angles_deg, rotation_about, unit, view_rotation
from ..core.pose import Expression, Pose
from ..core.sizes import UNITS
from ..face.codebook import quantise
from ..face.model import FaceModel
from ..face.synthesis import MM_PER_PX, PIVOT_MM, Shot, project_view, softened, synthesize, texture
from ..formats.bundle import Bundle, Section, checked_placement, checked_section
from ..kernels.head import head_at
from ..kernels.solvers import L1Problems, downhill_simplex

SECTION = "tran2013"
LANDMARKS, PATCH, POSITIVES, ATOMS = 26, 9, 343, 1200
COLD_ITERATIONS, WARM_ITERATIONS = 350, 10
TOLERANCE, MAX_EVALUATIONS = 1e-3, 80  # of the simplex; the tolerance is a share of the energy
PCA_VARIANCE = 0.95
_STEPS = np.array([*np.radians([6, 6, 2]), 2, 2, 10, *[0.03] * UNITS])  # the first simplex: rad, mm, expression
_LAYOUT = {
    "points_mm": (LANDMARKS, 3),
    "units_mm": (UNITS, LANDMARKS, 3),
    "start": (4, 3),
    "atoms": (LANDMARKS, ATOMS, PATCH**2),
}
_ACROSS, _DOWN = (offsets.ravel() - PATCH // 2 for offsets in np.meshgrid(range(PATCH), range(PATCH)))


def _patches(luma: Image, centres_px: Floats) -> Floats:
    us, vs = (centres_px[:, :1] + _ACROSS).astype(np.float32), (centres_px[:, 1:2] + _DOWN).astype(np.float32)
    patches = cv2.remap(luma, us, vs, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return unit(patches - patches.mean(axis=1, keepdims=True))


def _at_view_scale(picture: Image, camera: Camera, start: Placement) -> tuple[Image, Camera]:
    """Grey, and resized so that the enrolled head is as large as in the synthesized views."""
    scale = min(start.apply(PIVOT_MM)[2] / camera.focal_px / MM_PER_PX, 4)
    size = max(round(camera.width * scale), PATCH), max(round(camera.height * scale), PATCH)
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.shape[2:] == (3,) else picture
    return cv2.resize(grey.astype(np.float32), size, interpolation=cv2.INTER_AREA), camera.resized(*size)


def train(model: FaceModel, shot: Shot, vertices: list[int]) -> Section:
    """Section 3.1: 343 views around the first frame, and negative samples chosen at random from it."""
    skin = softened(texture(model, shot, grey=True))
    points_mm, views = model.vertices_mm[vertices], []
    for yaw, pitch, roll in product(range(-30, 31, 10), repeat=3):
        view_from_head = rotation_about(np.radians([0, 0, roll])) @ view_rotation(yaw, pitch)
        views.append(_patches(synthesize(model, skin, view_from_head).luma, project_view(points_mm, view_from_head)))
    luma, camera = _at_view_scale(*shot)
    centre_px = camera.project(shot.placement.apply(PIVOT_MM[None]))
    places_px = centre_px + np.random.default_rng(0).uniform(-40, 40, (LANDMARKS * (ATOMS - POSITIVES), 2))
    negatives = _patches(luma, places_px).reshape(LANDMARKS, -1, PATCH**2)
    return {
        "points_mm": points_mm.astype(np.float32),
        "units_mm": model.units_mm[:, vertices].astype(np.float32),
        "start": np.vstack(shot.placement).astype(np.float32),
        "atoms": quantise(np.concatenate([np.swapaxes(views, 0, 1), negatives], axis=1)),
    }


def sparse_energy(atoms: Floats) -> Callable[[Floats], float]:
    """Equations 6 to 8. With the constraint met, what equation 6 leaves is the negative atoms' part of each patch."""
    problems, iterations = L1Problems(atoms, signed=True), COLD_ITERATIONS

    def energy(patches: Floats) -> float:
        nonlocal iterations
        coefficients, _ = problems.solve(patches, iterations, threshold=0.02)
        iterations = WARM_ITERATIONS
        return float(np.sum((coefficients[:, None, POSITIVES:] @ atoms[:, POSITIVES:]) ** 2))

    return energy


def mahalanobis_energy(atoms: Floats, with_pca: bool) -> Callable[[Floats], float]:
    """Equation 5. Zero-mean patches have a singular covariance, so a little is added to it."""
    means = atoms[:, :POSITIVES].mean(axis=1)
    _, spreads, axes = np.linalg.svd((atoms[:, :POSITIVES] - means[:, None]) / np.sqrt(POSITIVES), full_matrices=False)
    variances = spreads**2
    kept = (
        np.cumsum(variances, axis=1) - variances < PCA_VARIANCE * variances.sum(axis=1, keepdims=True)
        if with_pca
        else 1
    )
    whitening = axes * (kept / np.sqrt(variances + 1e-3))[..., None]
    return lambda patches: float(np.sum((whitening @ (patches - means)[..., None]) ** 2))


class PaperTracker:
    """Like `edgepose.Tracker`. As in the paper it starts at the enrolled pose, and never knows that it is lost."""

    def __init__(self, bundle: Bundle, camera: Camera, energy: str = "l1") -> None:
        section = checked_section(bundle, SECTION, _LAYOUT)
        self.camera, self._points_mm, self._units_mm = camera, section["points_mm"], section["units_mm"]
        self._start = self._placement = checked_placement(section["start"])
        atoms = unit(section["atoms"].astype(np.float32))
        self._energy = sparse_energy(atoms) if energy == "l1" else mahalanobis_energy(atoms, energy == "pca")
        self._expression: Floats = np.zeros(UNITS)
        self._frame = -1
        self._random = np.random.default_rng(0)

    def _moved(self, change: Floats) -> tuple[Placement, Floats]:
        rotation = rotation_about(change[:3]) @ self._placement.rotation
        middle_mm = self._points_mm.mean(axis=0)  # turning about it keeps rotation and translation apart
        position_mm = self._placement.apply(middle_mm) + change[3:6] - rotation @ middle_mm
        return Placement(rotation, position_mm), np.clip(self._expression + change[6:], -1, 1)

    def _project(self, camera: Camera, placement: Placement, expression: Floats) -> Floats:
        """Equation 1, under weak perspective."""
        seen_mm = placement.apply(self._points_mm + np.tensordot(expression, self._units_mm, 1))
        sight = unit(seen_mm.mean(axis=0))  # flatten along the line of sight, or a shift would pass for a turn
        return camera.project(seen_mm - np.outer((seen_mm - seen_mm.mean(axis=0)) @ sight, sight))

    def update(self, frame: Image, t: float) -> Pose:
        start = perf_counter()
        self._frame += 1
        luma, camera = _at_view_scale(frame, self.camera, self._start)
        steps = _STEPS * self._random.choice([-1, 1], len(_STEPS))  # the paper's random simplex around the last state

        def energy(point: list[float]) -> float:
            return self._energy(_patches(luma, self._project(camera, *self._moved(steps * point))))

        origin = [0.0] * len(steps)
        best, _ = downhill_simplex(energy, origin, 1, TOLERANCE * energy(origin), MAX_EVALUATIONS)
        self._placement, self._expression = self._moved(steps * best)
        head = head_at(self._placement)
        x, y, z = np.divide(head.position_mm, 1000).tolist()
        pose = Pose(self._frame, t, "tracking", 1, 1.0, head.quaternion, (x, y, z), *angles_deg(head.quaternion))
        expression, compute_ms = Expression(*self._expression.tolist()), 1000 * (perf_counter() - start)
        return pose._replace(expression=expression, off_camera_deg=head.off_camera_deg, compute_ms=compute_ms)

    def landmarks(self) -> Floats:
        return np.column_stack([self._project(self.camera, self._placement, self._expression), np.ones(LANDMARKS)])
