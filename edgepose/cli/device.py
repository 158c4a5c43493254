"""The `edgepose` command line. Commands are imported as they are needed, so that `run` starts quickly."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from ..commands.doctor import CHECKS, doctor
from ..core.errors import InputError
from ..service.run import run
from .command import Parser, run_command
from .settings import add_settings, config_of

_REMOTE_FLAGS = ("mqtt", "mqtt_password_file", "mqtt_ca", "mqtt_certificate", "device", "serial", "serial_baud")
_CAMERA_FLAGS = (
    *("source", "camera_password_file", "size", "fps", "exposure_ms", "gain", "exposure_stops", "focus_m", "mains_hz"),
    *("focal", "fov", "calibration", "rotate", "mirror", "roi"),
)


def _run(flags: argparse.Namespace) -> None:
    run(config_of(flags), flags.config)


def _info(flags: argparse.Namespace) -> None:
    from ..commands.info import describe, summary

    print(json.dumps(describe(flags.bundle)) if flags.json else summary(flags.bundle))


def _doctor(flags: argparse.Namespace) -> int:
    return doctor(config_of(flags), flags.only)


def _bench(flags: argparse.Namespace) -> None:
    from ..commands.bench import bench

    config = config_of(flags)
    bench(config.bundle, config.size, flags.json)


def _record(flags: argparse.Namespace) -> None:
    from ..commands.record import record

    record(config_of(flags), flags.output)


def _listen(flags: argparse.Namespace) -> None:
    from ..commands.remote import listen, record_visits

    if flags.recording:
        record_visits(config_of(flags), flags.config, flags.count, flags.recording)
    else:
        listen(config_of(flags), flags.config is not None, flags.count)


def _report(flags: argparse.Namespace) -> None:
    from ..commands.report.command import report

    report(flags.files, flags.by, flags.timezone, flags.csv, flags.html)


def _recentre(flags: argparse.Namespace) -> int:
    from ..commands.remote import recentre

    return recentre(config_of(flags), flags.config is not None, flags.reset)


def _calibrate(flags: argparse.Namespace) -> int:
    from ..commands.remote import calibrate

    return calibrate(config_of(flags), flags.config is not None, flags.point, flags.reset)


def _classify(flags: argparse.Namespace) -> None:
    from ..papers.classify import classify

    classify(flags.bundle, flags.inputs, flags.method, flags.plot)


def _evaluate(flags: argparse.Namespace) -> None:
    from ..papers.evaluate import evaluate_run, evaluate_set

    if flags.truth and not (flags.preset or flags.face_model or flags.energy):
        evaluate_run(flags.subject, flags.truth, flags.plot)
    elif flags.subject.is_dir() and not (flags.truth or flags.plot):
        given = {"--preset": flags.preset, "--face-model": flags.face_model}
        build_flags = [f"{flag}={value}" for flag, value in given.items() if value]
        evaluate_set(flags.subject, build_flags, [f"--energy={flags.energy}"] * bool(flags.energy))
    else:
        raise InputError("give a run and its truth, with --plot; or a set's folder, with --preset and the like")


def _parser() -> Parser:
    parser = Parser(prog="edgepose", description="Head pose from one camera.")
    parser.add_version()
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("run", help="track a head and publish its pose")
    add_settings(command)
    command.set_defaults(action=_run)

    command = commands.add_parser("info", help="check a bundle and describe it")
    command.add_argument("bundle", type=Path)
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(action=_info)

    command = commands.add_parser("doctor", help="check the versions, bundle, camera, serial port and broker")
    add_settings(command)
    command.add_argument("--only", nargs="+", choices=CHECKS, default=CHECKS, help="run just these checks")
    command.set_defaults(action=_doctor)

    command = commands.add_parser("bench", help="measure this device: time for each stage, frame rate and memory")
    add_settings(command, ("bundle", "size"))
    command.add_argument("--json", action="store_true", help="print one JSON object")
    command.set_defaults(action=_bench)

    command = commands.add_parser("record", help="film a guided head turn, to enrol from")
    add_settings(command, _CAMERA_FLAGS)
    command.add_argument("-o", "--output", type=Path, required=True, metavar="VIDEO", help="file to write, as turn.mp4")
    command.set_defaults(action=_record)

    command = commands.add_parser("listen", help="print what devices publish, as JSON lines")
    add_settings(command, _REMOTE_FLAGS)
    command.add_argument("--count", type=int, metavar="N", help="stop after N lines")
    command.add_argument(
        "--record", dest="recording", type=Path, metavar="FILE", help="instead, append what a report needs to FILE"
    )
    command.set_defaults(action=_listen)

    command = commands.add_parser("report", help="count visits and looks in recorded events")
    command.add_argument("files", type=Path, nargs="+", metavar="FILE", help="JSON lines from listen or run")
    command.add_argument(
        "--by",
        nargs="+",
        choices=["day", "hour", "hour-of-day", "device"],
        default=["day", "device"],
        help="what a row of the table and the CSV stands for (default day device)",
    )
    command.add_argument("--timezone", metavar="ZONE", help="such as Europe/Berlin (default this machine's)")
    command.add_argument("--csv", type=Path, metavar="FILE", help="also write the table for a spreadsheet")
    command.add_argument("--html", type=Path, metavar="FILE", help="also write one page with plots")
    command.set_defaults(action=_report)

    command = commands.add_parser("recentre", help="make the present pose a device's zero")
    add_settings(command, _REMOTE_FLAGS)
    command.add_argument("--reset", action="store_true", help="forget the recentre instead")
    command.set_defaults(action=_recentre)

    command = commands.add_parser("calibrate", help="remove the offset of a person's gaze, while they look at a point")
    command.add_argument("point", nargs="*", metavar="X Y", help="on the screen, from 0 0 to 1 1; else the camera")
    add_settings(command, _REMOTE_FLAGS)
    command.add_argument("--reset", action="store_true", help="forget the person's calibration instead")
    command.set_defaults(action=_calibrate)

    command = commands.add_parser("classify", help="name the pose of single pictures")
    command.add_argument("bundle", type=Path, help="made by edgepose-build --pose-set")
    command.add_argument("inputs", type=Path, nargs="+", metavar="IMAGE_OR_CSV")
    command.add_argument("--method", choices=["sparse", "dense"], default="sparse")
    command.add_argument("--plot", type=Path, metavar="FILE", help="plot the weights and each class's residual")
    command.set_defaults(action=_classify)

    command = commands.add_parser("evaluate", help="score a run, or a whole BU or Biwi set, against ground truth")
    command.add_argument("subject", type=Path, metavar="RUN_OR_SET", help="JSON lines, or a set's folder")
    command.add_argument("truth", type=Path, nargs="?", help="a BU .dat file, a Biwi folder, or a CSV of quaternions")
    command.add_argument("--plot", type=Path, metavar="FILE", help="plot a run's estimate against the truth")
    for flag in ("--preset", "--face-model", "--energy"):
        command.add_argument(flag, help="for a set: passed on to its builds or runs")
    command.set_defaults(action=_evaluate)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    flags = _parser().parse_args(arguments)
    return run_command("edgepose", lambda: flags.action(flags))
