"""The `edgepose` command line."""

import argparse
import logging
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import cv2

from ..bundle import Bundle
from ..command import Parser, run_command
from ..drawing import annotate
from ..errors import InputError
from ..files import refuse_overwriting
from ..lens import Lens
from ..sinks.record import encode_record
from ..sinks.video import VideoOut
from ..sources.files import DEFAULT_FPS, open_file
from ..tracking.tracker import Tracker
from .info import print_info

_log = logging.getLogger(__name__)


def _run(flags: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    if not 0.1 <= flags.fps <= 1000:
        raise InputError("--fps must be between 0.1 and 1000")
    refuse_overwriting([flags.overlay, None if flags.jsonl == "-" else Path(flags.jsonl)], [flags.bundle, flags.source])
    bundle, lens, source = Bundle.load(flags.bundle), Lens.from_flags(flags), open_file(flags.source, flags.fps)
    with ExitStack() as stack:
        overlay = flags.overlay and stack.enter_context(closing(VideoOut(flags.overlay, source.fps)))
        tracker = None
        for image, t in source:
            if tracker is None:
                camera, origin = lens.camera(image.shape[1], image.shape[0])
                _log.info("%dx%d, focal length %.0f px (%s)", camera.width, camera.height, camera.focal_px, origin)
                tracker = Tracker(bundle, camera, raw=flags.raw)
                lines = sys.stdout if flags.jsonl == "-" else stack.enter_context(Path(flags.jsonl).open("w"))
            pose = tracker.update(image, t)
            print(encode_record(pose, frame_id="camera"), file=lines, flush=True)
            if overlay:
                overlay.write(annotate(image, tracker.camera, pose, tracker.landmarks()))


def _parser() -> Parser:
    parser = Parser(prog="edgepose", description="Head pose from one camera.")
    parser.add_version()
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="track a head and publish its pose")
    run.add_argument("bundle", type=Path, help="made by edgepose-build")
    run.add_argument("--source", type=Path, required=True, help="a video file or a folder of pictures")
    run.add_argument("--fps", type=float, default=DEFAULT_FPS, help="frame rate of a folder of pictures (default 30)")
    run.add_argument("--raw", action="store_true", help="turn the filter off")
    run.add_argument("--jsonl", default="-", metavar="FILE", help="write JSON lines here (default: standard output)")
    run.add_argument("--overlay", type=Path, metavar="FILE", help="write a video with axes, landmarks and state")
    Lens.add_flags(run)
    run.set_defaults(action=_run)

    info = commands.add_parser("info", help="check a bundle and describe it")
    info.add_argument("bundle", type=Path)
    info.add_argument("--json", action="store_true", help="print one JSON object")
    info.set_defaults(action=lambda flags: print_info(flags.bundle, flags.json))
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    flags = _parser().parse_args(arguments)
    return run_command("edgepose", lambda: flags.action(flags))
