"""Name the pose of single pictures from labelled examples, by sparse or dense representation (Yu and Liu, 2014)."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.errors import InputError
from ..core.geometry import unit
from ..face.classifier import SparseClassifier, orientation_maps
from ..face.detector import Detector, distinct, tiles
from ..formats.bundle import Bundle, Networks, Section, checked_section
from ..formats.tables import Row, read_table
from ..sources.files import read_picture

SECTION = "pose_set"
MAX_EXAMPLES = 20_000
DIMENSIONS = 200  # kept by PCA, so that a solve over thousands of examples is quick
CLASS_COMPONENTS = 2  # of each class's own subspace, for the dense method
L1_ITERATIONS = 15
_SIDE_PX, _CELLS = 48, 12
_FRAMINGS = 1.0, 1.7  # of the box: the face, and the whole head
_BOX = "x", "y", "width", "height"
Box = tuple[float, float, float, float]


class Sample(NamedTuple):
    name: str
    path: Path
    box: Box | None = None


class Verdict(NamedTuple):
    yaw_deg: float
    pitch_deg: float
    residuals: Floats  # for each class
    weights: Floats | None  # for each example, by the sparse method


def read_samples(path: Path, more_columns: tuple[str, ...] = ()) -> list[tuple[Sample, Row]]:
    samples = []
    for row in read_table(path, ("file", *more_columns)):
        box = None
        if any(row.cells.get(column) for column in _BOX):
            x, y, width, height = map(row.number, _BOX)
            if not 8 <= min(width, height) <= max(width, height) <= 10_000:
                raise InputError(f"{row.where}: the box's width and height must be 8 to 10000 pixels")
            box = x, y, width, height
        samples.append((Sample(row.text("file"), row.file("file", path.parent), box), row))
    return samples


class Cutter:
    """Cuts the thumbnails of a sample, with the detector's help if it has no box."""

    def __init__(self, networks: Networks) -> None:
        self._model = networks.detector

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self._model)

    def __call__(self, sample: Sample) -> Image | None:
        picture, box = read_picture(sample.path), sample.box
        if box is None:
            where = tiles(picture.shape[1], picture.shape[0], max(picture.shape) / 4)
            if not (found := distinct([face for tile in where for face in self._detector.detect(picture, tile, 0.4)])):
                return None
            (x, y), side = found[0].centre_px - found[0].size_px / 2, found[0].size_px
            box = x, y, side, side
        grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        x, y, width, height = map(float, box)
        centre_px = x + width / 2, y + height / 2
        if not (0 <= centre_px[0] < grey.shape[1] and 0 <= centre_px[1] < grey.shape[0]):
            raise InputError(f"the box of {sample.name} lies outside the picture: x and y are its top left corner")
        cuts = [cv2.getRectSubPix(grey, (round(f * width), round(f * height)), centre_px) for f in _FRAMINGS]
        return np.array([cv2.resize(cut, (_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA) for cut in cuts])


def _features(thumbnails: Image, pixels: bool) -> Floats:
    if pixels:
        return unit(thumbnails[0].ravel().astype(np.float32))
    return orientation_maps(thumbnails, cells=_CELLS, centred=False).ravel()


def train(thumbnails: Iterable[Image], labels_deg: Floats, pixels: bool = False) -> Section:
    """Each example is used mirrored too, when the opposite yaw is a class of the set."""
    known = set(map(tuple, labels_deg.tolist()))
    examples = [
        (label, _features(cut, pixels))
        for cuts, (yaw, pitch) in zip(thumbnails, labels_deg.tolist(), strict=True)
        for label, cut in (((yaw, pitch), cuts), ((-yaw, pitch), cuts[..., ::-1]))
        if label in known
    ]
    examples.sort(key=lambda example: example[0])
    features = np.array([feature for _, feature in examples])
    mean = features.mean(axis=0)
    features -= mean
    basis = np.linalg.eigh(features.T @ features)[1][:, : -DIMENSIONS - 1 : -1].T
    section = {
        "labels_deg": [label for label, _ in examples],
        "mean": mean,
        "basis": basis,
        "atoms": unit(features @ basis.T),
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in section.items()}


class PoseSet:
    def __init__(self, bundle: Bundle) -> None:
        layout = {"labels_deg": ("n", 2), "mean": ("f",), "basis": (DIMENSIONS, "f"), "atoms": ("n", DIMENSIONS)}
        section = checked_section(bundle, SECTION, layout)
        self._mean, self._basis, self._atoms = section["mean"], section["basis"], section["atoms"]
        self._pixels = len(self._mean) == _SIDE_PX**2
        if len(self._mean) != len(_features(np.ones((len(_FRAMINGS), _SIDE_PX, _SIDE_PX)), self._pixels)):
            raise InputError("the bundle's features are of an unknown kind: build it again")
        self.classes_deg, classes = np.unique(section["labels_deg"], axis=0, return_inverse=True)
        self._classes = classes.ravel()

    @cached_property
    def _sparse(self) -> SparseClassifier:
        return SparseClassifier(self._atoms, self._classes)

    @cached_property
    def _subspaces(self) -> tuple[Floats, Floats]:
        means = np.zeros((len(self.classes_deg), DIMENSIONS), np.float32)
        axes = np.zeros((len(means), CLASS_COMPONENTS, DIMENSIONS), np.float32)
        for index in range(len(means)):
            members = self._atoms[self._classes == index]
            means[index], count = members.mean(axis=0), min(CLASS_COMPONENTS, len(members) - 1)
            axes[index, :count] = np.linalg.svd(members - means[index], full_matrices=False)[2][:count]
        return means, axes

    def classify(self, thumbnails: Image, method: str) -> Verdict:
        query, weights = unit(self._basis @ (_features(thumbnails, self._pixels) - self._mean)), None
        if method == "sparse":
            weights = self._sparse.weights(query, L1_ITERATIONS)
            residuals = self._sparse.residuals(query, weights)
            votes = np.maximum(1 - residuals**2, 0) ** 2
        else:  # equation 5
            means, axes = self._subspaces
            apart = query - means
            residuals = np.sqrt(
                np.maximum((apart**2).sum(axis=1) - ((axes @ apart[..., None]) ** 2).sum(axis=(1, 2)), 1e-6)
            )
            votes = (residuals / residuals.min()) ** -12.0
        # The median under the votes, on each axis: neighbouring classes share the evidence for a pose between them.
        orders = np.argsort(self.classes_deg, axis=0).T
        yaw, pitch = (
            float(self.classes_deg[order[np.searchsorted(np.cumsum(votes[order]), 0.4999 * votes.sum())], axis])
            for axis, order in enumerate(orders)
        )
        return Verdict(yaw, pitch, residuals, weights)
