"""The `edgepose-build` command line."""

from collections.abc import Sequence
from pathlib import Path

from ..build.builder import build
from ..build.options import BuildOptions
from ..face.model import DEFAULT_PUPIL_DISTANCE_MM
from ..papers import tran
from .command import Parser, run_command


def _parser() -> Parser:
    parser = Parser(prog="edgepose-build", description="Build the bundle that edgepose tracks a person with.")
    parser.add_version()
    parser.add_argument("inputs", type=Path, nargs="*", metavar="PHOTO_OR_VIDEO")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="BUNDLE", help="file to write, as me.epb")
    parser.add_argument("--camera", metavar="N", help="guide a head turn at this webcam: its number, device or URL")
    parser.add_argument("--camera-password-file", type=Path, metavar="FILE", help="file that holds its password")
    parser.add_argument("--walk-up", action="store_true", help="hold no person: the device enrols whoever steps up")
    parser.add_argument(
        "--name",
        dest="names",
        metavar="NAME",
        action="append",
        default=[],
        help="name the person; repeat it to name one in each input",
    )
    parser.add_argument("--add", action="store_true", help="keep the other people in an existing bundle")
    parser.add_argument("--face", type=int, metavar="N", help="which of several faces, from 1 on the left")
    parser.add_argument(
        "--pupil-distance",
        dest="pupil_distance_mm",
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
    lens.add_argument("--focal", dest="focal_px", type=float, metavar="PX", help="focal length in pixels")
    lens.add_argument("--fov", dest="fov_deg", type=float, metavar="DEG", help="horizontal field of view")
    lens.add_argument("--calibration", type=Path, metavar="FILE", help="calibration file of OpenCV or ROS")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = BuildOptions(**vars(_parser().parse_intermixed_args(arguments)))

    def work() -> None:
        build(options)

    return run_command("edgepose-build", work)
