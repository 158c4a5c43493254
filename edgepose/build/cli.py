"""The `edgepose-build` command line."""

import argparse
import logging
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from ..bundle import MAX_PEOPLE, Bundle, Networks, Person, check_name
from ..command import Parser, run_command
from ..errors import InputError
from ..face.enrol import enrol
from ..face.model import DEFAULT_PUPIL_DISTANCE_MM
from ..files import refuse_overwriting
from ..lens import Lens
from ..papers import tran
from .faces import FaceFinder
from .fitting import fit
from .marks import PAPER_POINTS, POINTS
from .networks import load_networks
from .pictures import Footage, film_turn, read_footage
from .pose_set import build_pose_set
from .report import check_report_name, write_report
from .turn import Enrolment

_log = logging.getLogger(__name__)


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"\r  view {done} of {total}" if done < total else "\r\x1b[K", end="", file=sys.stderr, flush=True)


def _check(flags: argparse.Namespace) -> None:
    refuse_overwriting(
        [flags.output, flags.report],
        [*flags.inputs, flags.calibration, flags.landmarks, flags.face_model, flags.pose_set],
    )
    if flags.walk_up + bool(flags.pose_set) + bool(flags.inputs or flags.camera is not None) != 1:
        raise InputError("give a photo or a video of the person, or --camera N; or else --walk-up, or --pose-set")
    if (flags.walk_up or flags.pose_set or flags.preset) and (flags.name or flags.add or flags.report):
        raise InputError("--name, --add and --report go with an ordinary bundle of a person")
    if (flags.landmarks or flags.face_model) and flags.pupil_distance != DEFAULT_PUPIL_DISTANCE_MM:
        raise InputError("--pupil-distance goes with the default face model")
    if len(flags.name) > 1 and (len(flags.name) != len(flags.inputs) or flags.camera is not None):
        raise InputError("give one --name for all the pictures, or one for each")
    if len(set(map(check_name, flags.name))) < len(flags.name):
        raise InputError("two people have the same --name")
    if flags.add and not flags.name:
        raise InputError("--add needs a --name")
    old = flags.output
    # `-o *.jpg`, with the bundle's name forgotten, must not cost a photo.
    if old.exists() and old.suffix != ".epb" and not (old.is_file() and not old.stat().st_size):
        raise InputError(f"{old} exists and is not named like a bundle: choose a name that ends with .epb")
    if flags.report:
        check_report_name(flags.report)
    if not 40 <= flags.pupil_distance <= 80:
        raise InputError("--pupil-distance is in millimetres, from 40 to 80")


def _report_coverage(recovered: Enrolment, inputs: list[Footage]) -> None:
    if sum(len(footage.pictures) for footage in inputs) == 1:
        return
    yaws, pitches = recovered.coverage_deg.values()
    _log.info("%d views cover yaw %+d to %+d and pitch %+d to %+d degrees", len(recovered.shots), *yaws, *pitches)
    if min(-yaws[0], yaws[1]) < 25:
        _log.info("for the best accuracy, turn the head at least 30 degrees to each side")


def _fitted(flags: argparse.Namespace, inputs: list[Footage], finder: FaceFinder) -> tuple[Enrolment, Footage]:
    fitted, footage = fit(flags, inputs, finder)
    _log.info("focal length %.0f px (%s)", footage.focal_px, footage.lens_origin)
    _report_coverage(fitted, inputs)
    _log.info("synthesizing views and building codebooks")
    return fitted, footage


def _paper_bundle(flags: argparse.Namespace, inputs: list[Footage], networks: Networks) -> Bundle:
    first_frames = [footage._replace(pictures=footage.pictures[:1]) for footage in inputs[:1]]
    (model, shots, _), _ = _fitted(flags, first_frames, FaceFinder(networks, flags.pupil_distance))
    vertices = [POINTS[name].candide if flags.face_model else POINTS[name].network for name in PAPER_POINTS]
    return Bundle((), networks, {tran.SECTION: tran.train(model, shots[0], vertices)})


def _person(flags: argparse.Namespace, inputs: list[Footage], finder: FaceFinder, name: str | None) -> Person:
    fitted, footage = _fitted(flags, inputs, finder)
    codebook, (_, camera, placement) = enrol(*fitted, _show_progress, phases=3), fitted.shots[0]
    if flags.report:
        write_report(flags.report, fitted.model, fitted.shots[0], codebook)
        _log.info("wrote %s", flags.report)
    enrolment = {
        "face_width_px": round(math.dist(*codebook.key_points_mm[4:]) * camera.focal_px / placement.position_mm[2]),
        "focal_px": round(footage.focal_px, 1),
        "pupil_distance_mm": flags.pupil_distance,
        "pictures": len(fitted.shots),
        **fitted.coverage_deg,
    }
    return Person(codebook, enrolment, name, placement if flags.landmarks else None)


def _kept_people(flags: argparse.Namespace) -> list[Person]:
    """Who stays from the bundle that is being replaced. A named person is never dropped unasked."""
    try:
        kept = [person for person in Bundle.load(flags.output).people if person.name not in flags.name]
    except (InputError, FileNotFoundError):
        if flags.add and flags.output.exists():
            raise
        return []
    if not flags.add and (named := [person.name for person in kept if person.name]):
        raise InputError(f"{flags.output} holds {', '.join(named)}: keep them with --add, or delete the file first")
    return kept if flags.add else []


def _build(flags: argparse.Namespace) -> None:
    _check(flags)
    people = _kept_people(flags)
    if len(people) + len(flags.name) > MAX_PEOPLE:
        raise InputError(f"a bundle holds at most {MAX_PEOPLE} people: for a crowd, use --walk-up")
    lens, networks = Lens.given(flags.focal, flags.fov, flags.calibration), load_networks(flags.models)

    def footage(paths: list[Path]) -> list[Footage]:
        return read_footage(paths, lens) + ([] if flags.camera is None else [film_turn(flags.camera, lens)])

    if flags.walk_up:
        bundle = Bundle((), networks)
    elif flags.pose_set:
        bundle = build_pose_set(flags.pose_set, networks, flags.features == "pixels")
    elif flags.preset:
        bundle = _paper_bundle(flags, footage(flags.inputs[:1]), networks)
    else:
        finder = FaceFinder(networks, flags.pupil_distance)
        groups = [[path] for path in flags.inputs] if len(flags.name) > 1 else [flags.inputs]
        for paths, name in zip(groups, flags.name or [None], strict=True):
            people.append(_person(flags, footage(paths), finder, name))
        bundle = Bundle(tuple(people), networks)
    bundle.save(flags.output)
    _log.info("wrote %s (%.1f MB)", flags.output, flags.output.stat().st_size / 1e6)


def _parser() -> Parser:
    parser = Parser(prog="edgepose-build", description="Build the bundle that edgepose tracks a person with.")
    parser.add_version()
    parser.add_argument("inputs", type=Path, nargs="*", metavar="PHOTO_OR_VIDEO")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="BUNDLE", help="file to write, as me.epb")
    parser.add_argument("--camera", metavar="N", help="guide a head turn at this webcam: its number, device or URL")
    parser.add_argument("--walk-up", action="store_true", help="hold no person: the device enrols whoever steps up")
    parser.add_argument(
        "--name", action="append", default=[], help="name the person; repeat it to name one in each input"
    )
    parser.add_argument("--add", action="store_true", help="keep the other people in an existing bundle")
    parser.add_argument("--face", type=int, metavar="N", help="which of several faces, from 1 on the left")
    parser.add_argument(
        "--pupil-distance",
        type=float,
        default=DEFAULT_PUPIL_DISTANCE_MM,
        metavar="MM",
        help="sets the scale of every position (default %(default)g)",
    )
    parser.add_argument("--report", type=Path, metavar="FILE", help="write a picture of the fit, landmarks and views")
    parser.add_argument("--models", type=Path, metavar="DIR", help="folder with the two networks, for building offline")
    papers = parser.add_argument_group("the papers' own methods")
    papers.add_argument("--face-model", type=Path, metavar="FILE", help="use this copy of candide3.wfm")
    papers.add_argument("--landmarks", type=Path, metavar="FILE", help="start from the points in this CSV: name, x, y")
    papers.add_argument("--preset", choices=[tran.SECTION], help="build for the tracker as it was published")
    papers.add_argument("--pose-set", type=Path, metavar="CSV", help="build a dictionary for `edgepose classify`")
    papers.add_argument("--features", choices=["edges", "pixels"], default="edges", help="of a pose set's pictures")
    lens = parser.add_argument_group("the lens that took the pictures").add_mutually_exclusive_group()
    lens.add_argument("--focal", type=float, metavar="PX", help="focal length in pixels")
    lens.add_argument("--fov", type=float, metavar="DEG", help="horizontal field of view")
    lens.add_argument("--calibration", type=Path, metavar="FILE", help="calibration file of OpenCV or ROS")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    flags = _parser().parse_intermixed_args(arguments)
    return run_command("edgepose-build", lambda: _build(flags))
