"""`edgepose evaluate`: score runs with the measures of Tran et al.'s section 4."""

import json
import logging
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ..core.arrays import Floats
from ..core.errors import InputError
from ..sources.files import open_file
from ..system.files import refuse_overwriting
from .truth import find_sequences, read_truth

LOST_DEG = 15.0  # the paper gives no threshold


class Comparison(NamedTuple):
    found_deg: Floats  # pan, tilt and roll of each frame; NaN without a pose
    true_deg: Floats
    compute_ms: Floats


def _angles_deg(rotations: Rotation) -> Floats:
    return rotations.as_euler("YXZ", degrees=True) * (-1, 1, -1)


def compare(lines: str, truth: Rotation) -> Comparison:
    """The estimate is set equal to the truth at its first pose, since each has its own straight ahead."""
    try:
        records = [json.loads(line) for line in lines.splitlines() if line.strip()]
        tracked = np.array([record["quaternion"] is not None for record in records])
        found = Rotation.from_quat([record["quaternion"] or (0, 0, 0, 1) for record in records])
        compute_ms = np.array([record["compute_ms"] for record in records], float)
    except (ValueError, KeyError, TypeError):
        raise InputError("the run is not the JSON lines of `edgepose run`") from None
    if not 0 <= (extra := len(truth) - len(records)) <= 1:  # BU's files have a row before the first frame
        raise InputError(f"the run has {len(records)} frames and the truth {len(truth)}: they must be of one clip")
    truth, first = truth[extra:], int(tracked.argmax())
    found_deg = _angles_deg(found * (found[first].inv() * truth[first]))
    return Comparison(np.where(tracked[:, None], found_deg, np.nan), _angles_deg(truth), compute_ms)


def measures(comparisons: Sequence[Comparison]) -> dict[str, float | None]:
    found_deg, true_deg, compute_ms = (np.concatenate(each) for each in zip(*comparisons, strict=True))
    errors_deg = np.abs((found_deg - true_deg + 180) % 360 - 180)
    held = errors_deg[np.linalg.norm(errors_deg, axis=1) < LOST_DEG]
    means = [round(float(mean), 2) for mean in (*held.mean(axis=0), held.mean())] if len(held) else [None] * 4
    return {
        "frames": len(errors_deg),
        "P_s_pct": round(100 * len(held) / len(errors_deg), 1),
        **dict(zip(("pan_deg", "tilt_deg", "roll_deg", "mean_deg"), means, strict=True)),
        "ms_a_frame": round(float(np.median(compute_ms)), 3),
    }


def enrol_and_run(source: Path, focal_px: float, build_flags: Sequence[str], run_flags: Sequence[str]) -> str | None:
    """The JSON lines of a clip that is enrolled from its first frame, as in the paper. None if that fails."""
    build, run = (str(Path(sys.executable).with_name(name)) for name in ("edgepose-build", "edgepose"))
    with tempfile.TemporaryDirectory() as folder:
        picture, bundle, focal = f"{folder}/first.png", f"{folder}/first.epb", f"--focal={focal_px}"
        cv2.imwrite(picture, next(iter(open_file(source))).image)
        for command in (
            [build, picture, "-o", bundle, *build_flags],
            [run, "run", bundle, f"--source={source.absolute()}", *run_flags],
        ):
            done = subprocess.run([*command, focal], capture_output=True, text=True, check=False)
            if done.returncode:
                logging.warning("%s counts as lost: %s", source, (done.stderr.splitlines() or ["it crashed"])[-1])
                return None
    return done.stdout


def evaluate_run(run: Path, truth: Path, plot: Path | None) -> None:
    refuse_overwriting([plot], [run, truth])
    comparison = compare(run.read_text(errors="replace"), read_truth(truth))
    print(json.dumps(measures([comparison])))
    if plot:
        from .plots import plot_angles

        plot_angles(plot, comparison.found_deg, comparison.true_deg)


def evaluate_set(folder: Path, build_flags: Sequence[str], run_flags: Sequence[str]) -> None:
    comparisons = []
    for source, truth_path, focal_px in find_sequences(folder):
        truth, lines = read_truth(truth_path), enrol_and_run(source, focal_px, build_flags, run_flags)
        comparisons.append(compare(lines or '{"quaternion": null, "compute_ms": 0}\n' * len(truth), truth))
        print(json.dumps({"sequence": str(source.relative_to(folder)), **measures(comparisons[-1:])}), flush=True)
    print(json.dumps({"sequence": "all", **measures(comparisons)}))
