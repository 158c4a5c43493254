"""Starting poses for the aligner, for a face that the detector has found."""

import cv2
import numpy as np

from ...core.arrays import Floats, Image
from ...core.camera import Camera
from ...core.geometry import Placement, look_along, rotation_about, unit, view_rotation
from ...core.tuning import Tuning
from ...face.classifier import THUMBNAIL_PX, SparseClassifier, orientation_maps
from ...face.codebook import THUMBNAIL_MM, Codebook
from ...face.crop import aimed_crop
from ...face.detector import Detection

_WEIGHTS = np.array([1, 1, 1, 1, 0.3, 0.3])  # of the detector's points; the ears are often hidden
_L1_ITERATIONS = 20


class Seeder:
    def __init__(self, codebook: Codebook, tuning: Tuning) -> None:
        self._tuning = tuning
        self._views = np.array([view_rotation(*view_deg) for view_deg in codebook.face_views_deg])
        self._classifier = SparseClassifier(unit(codebook.faces.astype(np.float32)), np.arange(len(self._views)))
        self._middle_mm = codebook.key_points_mm[:4].mean(axis=0)
        turned_mm = (codebook.key_points_mm - self._middle_mm) @ self._views.transpose(0, 2, 1)
        self._drawn_mm = turned_mm[..., 0] + 1j * turned_mm[..., 1]

    def seeds(self, image: Image, camera: Camera, detection: Detection) -> list[Placement]:
        """The likeliest views, each with the roll and position that fit the detector's points."""
        rays = camera.rays(detection.key_points_px)
        camera_from_aim = look_along(rays[:4].mean(axis=0), np.array([0.0, 1, 0]))
        aimed = rays @ camera_from_aim
        seen = (aimed[:, 0] + 1j * aimed[:, 1]) / aimed[:, 2]
        # In complex numbers, the best scale and roll of each view are one ratio.
        similarities = (self._drawn_mm.conj() * seen) @ _WEIGHTS / (np.abs(self._drawn_mm) ** 2 @ _WEIGHTS + 1e-9)
        by_points = np.argsort(np.abs(similarities[:, None] * self._drawn_mm - seen) ** 2 @ _WEIGHTS).tolist()

        def upright(view: int) -> tuple[Floats, float]:
            """A virtual camera that would see this view, and its distance."""
            roll = rotation_about(np.array([0, 0, np.angle(similarities[view])]))
            return camera_from_aim @ roll, 1 / max(abs(similarities[view]), 1e-6)

        camera_from_view, distance_mm = upright(by_points[0])
        crop = aimed_crop(image, camera, camera_from_view, distance_mm * THUMBNAIL_PX / THUMBNAIL_MM, THUMBNAIL_PX)
        query = orientation_maps(crop if crop.ndim == 2 else cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY))
        residuals = self._classifier.residuals(query, self._classifier.weights(query, _L1_ITERATIONS))
        views = np.argsort(residuals)[: self._tuning.classified_seeds].tolist()
        views += [view for view in by_points if view not in views][: self._tuning.key_point_seeds]
        found = []
        for view in views:
            camera_from_view, distance_mm = upright(view)
            rotation = camera_from_view @ self._views[view]
            found.append(Placement(rotation, distance_mm * camera_from_aim[:, 2] - rotation @ self._middle_mm))
        return found
