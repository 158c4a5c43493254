"""Choose how the face is modelled: by the network, by Candide-3, or from the points that a user marked."""

import logging
from pathlib import Path

from ..core.errors import InputError
from ..face.synthesis import Shot
from .candide import fit_candide, read_candide
from .faces import FaceFinder, best_face
from .marks import POINTS, read_marks
from .options import BuildOptions
from .pictures import Footage
from .turn import Enrolment, recover

_log = logging.getLogger(__name__)


def _from_marks(marks_file: Path, options: BuildOptions, inputs: list[Footage]) -> Enrolment:
    from .generic import fit_generic  # scipy is slow to import

    if len(inputs) > 1:
        raise InputError("--landmarks describes one picture, or a video's first frame: give one input")
    image, camera, _ = inputs[0].pictures[0]
    width, height = inputs[0].size_px  # the marks are in the file's own pixels
    marks, marked = read_marks(marks_file, width, height), camera.resized(width, height)
    model, placement = (
        fit_candide(read_candide(options.face_model), marks, marked)
        if options.face_model
        else fit_generic(marks, marked)
    )
    return Enrolment(model, [Shot(image, camera, placement)])


def fit(options: BuildOptions, inputs: list[Footage], finder: FaceFinder) -> tuple[Enrolment, Footage]:
    """The enrolment, and the footage that its frontal shot is from."""
    if options.landmarks:
        return _from_marks(options.landmarks, options, inputs), inputs[0]
    face, footage = best_face(finder, inputs, options.face)
    _log.info("found a face in %s, %.0f pixels wide, turned %.0f degrees", footage.name, face.width_px, face.turn_deg)
    if not options.face_model:
        return recover(face, inputs, finder, options.pupil_distance_mm), footage
    pixels = face.shot.camera.project(face.shot.placement.apply(face.face_mm))
    marks = {name: tuple(pixels[point.network]) for name, point in POINTS.items()}
    model, placement = fit_candide(
        read_candide(options.face_model),
        marks,
        face.shot.camera,
        face.face_mm[[point.network for point in POINTS.values()], 2],
    )
    return Enrolment(model, [face.shot._replace(placement=placement)]), footage
