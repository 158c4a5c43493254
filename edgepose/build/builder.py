"""Make a bundle."""

import logging
import math
import sys
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from ..core.errors import InputError
from ..face.enrol import Draft
from ..formats.bundle import MAX_PEOPLE, Bundle, Networks, Person
from ..papers import tran
from ..sources.lens import Lens
from .faces import FaceFinder
from .fitting import fit
from .marks import PAPER_POINTS, POINTS
from .networks import load_networks
from .options import BuildOptions
from .pictures import Footage, film_turn, read_footage
from .pose_set import build_pose_set
from .report import write_report
from .turn import Enrolment

_log = logging.getLogger(__name__)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r  view {done} of {total}" if done < total else "\r\x1b[K", end="", file=sys.stderr, flush=True)


def _report_coverage(recovered: Enrolment, inputs: list[Footage]) -> None:
    if sum(len(footage.pictures) for footage in inputs) == 1:
        return
    yaws, pitches = recovered.coverage_deg.values()
    _log.info("%d views cover yaw %+d to %+d and pitch %+d to %+d degrees", len(recovered.shots), *yaws, *pitches)
    if min(-yaws[0], yaws[1]) < 25:
        _log.info("for the best accuracy, turn the head at least 30 degrees to each side")


def _fitted(options: BuildOptions, inputs: list[Footage], finder: FaceFinder) -> tuple[Enrolment, Footage]:
    fitted, footage = fit(options, inputs, finder)
    _log.info("focal length %.0f px (%s)", footage.focal_px, footage.lens_origin)
    _report_coverage(fitted, inputs)
    _log.info("synthesizing views and building codebooks")
    return fitted, footage


def _paper_bundle(options: BuildOptions, inputs: list[Footage], networks: Networks) -> Bundle:
    first_frames = [footage._replace(pictures=footage.pictures[:1]) for footage in inputs[:1]]
    (model, shots, _), _ = _fitted(options, first_frames, FaceFinder(networks, options.pupil_distance_mm))
    vertices = [POINTS[name].candide if options.face_model else POINTS[name].network for name in PAPER_POINTS]
    return Bundle((), networks, {tran.SECTION: tran.train(model, shots[0], vertices)})


def _person(options: BuildOptions, inputs: list[Footage], finder: FaceFinder, name: str | None) -> Person:
    fitted, footage = _fitted(options, inputs, finder)
    codebook, (_, camera, placement) = Draft(*fitted, phases=3).complete(_show_progress), fitted.shots[0]
    if options.report:
        write_report(options.report, fitted.model, fitted.shots[0], codebook)
        _log.info("wrote %s", options.report)
    enrolment = {
        "face_width_px": round(math.dist(*codebook.key_points_mm[4:]) * camera.focal_px / placement.position_mm[2]),
        "focal_px": round(footage.focal_px, 1),
        "pupil_distance_mm": options.pupil_distance_mm,
        "pictures": len(fitted.shots),
        **fitted.coverage_deg,
    }
    return Person(codebook, enrolment, name, placement if options.landmarks else None)


def _kept_people(options: BuildOptions) -> list[Person]:
    """Who stays from the bundle that is being replaced. A named person is never dropped unasked."""
    try:
        kept = [person for person in Bundle.load(options.output).people if person.name not in options.names]
    except (InputError, FileNotFoundError):
        if options.add and options.output.exists():
            raise
        return []
    if not options.add and (named := [person.name for person in kept if person.name]):
        raise InputError(f"{options.output} holds {', '.join(named)}: keep them with --add, or delete the file first")
    return kept if options.add else []


def build(options: BuildOptions) -> Bundle:
    """Write the bundle to `options.output`, and return it."""
    options.check()
    people = _kept_people(options)
    if len(people) + len(options.names) > MAX_PEOPLE:
        raise InputError(f"a bundle holds at most {MAX_PEOPLE} people: for a crowd, use --walk-up")
    lens, networks = Lens.given(options.focal_px, options.fov_deg, options.calibration), load_networks(options.models)

    def footage(paths: Sequence[Path]) -> list[Footage]:
        footage = read_footage(paths, lens)
        if options.camera is not None:
            footage.append(film_turn(options.camera, lens, options.camera_password_file))
        return footage

    if options.walk_up:
        bundle = Bundle((), networks)
    elif options.pose_set:
        bundle = build_pose_set(options.pose_set, networks, options.features == "pixels")
    elif options.preset:
        bundle = _paper_bundle(options, footage(options.inputs[:1]), networks)
    else:
        finder = FaceFinder(networks, options.pupil_distance_mm)
        groups = [[path] for path in options.inputs] if len(options.names) > 1 else [options.inputs]
        for paths, name in zip_longest(groups, options.names):
            people.append(_person(options, footage(paths), finder, name))
        bundle = Bundle(tuple(people), networks)
    bundle.save(options.output)
    _log.info("wrote %s (%.1f MB)", options.output, options.output.stat().st_size / 1e6)
    return bundle
