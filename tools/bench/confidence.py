"""Print, as a Markdown table, how often a pose of each confidence is within 5 degrees, with a walk-up bundle."""

import json
import logging
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from edgepose import Bundle, Tracker
from tools.bench.reference_data import CLIPS, bench, built, real_people, run

EDGES = 0, 0.5, 0.7, 0.85, 0.95, 1.001


def verdicts(bundle: Bundle, video: Path, focal_px: float, quaternions: np.ndarray, present: np.ndarray) -> np.ndarray:
    """For each frame with a pose, its confidence and whether it is right, less the clip's constant offset."""
    records = list(map(json.loads, run(Tracker, bundle, video, focal_px)))
    seen = [record for record in records if record["quaternion"] and present[record["frame"]] == 1]
    found = Rotation.from_quat([record["quaternion"] for record in seen])
    expected = Rotation.from_quat(quaternions[[record["frame"] for record in seen]])
    apart_deg = np.degrees((found * bench.straight_ahead(found.inv() * expected) * expected.inv()).magnitude())
    return np.column_stack([[record["confidence"] for record in seen], apart_deg < 5])


def main() -> None:
    logging.disable(logging.INFO)
    bundle, groups = built("--walk-up"), {"Rendered": [], "Real, sensor": [], "Real, model-labelled": []}
    for root in CLIPS, CLIPS / "more":
        for truth_file in sorted(path for path in root.glob("*/*/*.truth.csv") if "leave" not in path.name):
            clip = json.loads(truth_file.with_name(truth_file.name.replace("truth.csv", "json")).read_text())
            truth = np.genfromtxt(truth_file, delimiter=",", skip_header=1)
            group = "Rendered" if "rendered" in truth_file.parts else "Real, sensor"
            groups[group].append(
                verdicts(bundle, truth_file.with_name(clip["video"]), clip["focal_px"], truth[:, 2:6], truth[:, 1])
            )
    for video in sorted(CLIPS.glob("people/*.mp4")):
        table = np.genfromtxt(video.with_suffix(".reference.csv"), delimiter=",", names=True)
        height_px = cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_HEIGHT)
        focal_px = height_px / 2 / np.tan(np.radians(real_people.REFERENCE_FOV_DEG / 2))
        quaternions = np.column_stack([table[f"q{axis}"] for axis in "xyzw"])
        groups["Real, model-labelled"].append(verdicts(bundle, video, focal_px, quaternions, table["present"]))
    print("| `confidence` | " + " | ".join(groups) + " |\n" + "|---" * 4 + "|")
    for low, high in pairwise(EDGES):
        chosen = [rows[(low <= rows[:, 0]) & (rows[:, 0] < high), 1] for rows in map(np.vstack, groups.values())]
        print(
            f"| {low} to {min(high, 1)} | "
            + " | ".join(f"{each.mean():.0%} of {len(each)}" if len(each) else "none" for each in chosen)
            + " |"
        )


if __name__ == "__main__":
    main()
