"""Cold starts on Pointing'04: enrol from one sitting's frontal picture, and try single pictures of the other."""

import csv
import logging

import cv2
import numpy as np

from edgepose import Camera, Tracker
from edgepose.core.geometry import view_rotation
from edgepose.core.tuning import Tuning
from tools.bench.reference_data import SHARED, built

FOLDER = SHARED / "pointing04"
CAMERA = Camera(384, 288, focal_px=1300)  # the set gives none; this puts the sitters about 2 m away
SEEDS = {"both kinds": (2, 2), "the classifier alone": (4, 0), "the detector's points alone": (0, 4)}

logging.disable(logging.INFO)
with (FOLDER / "labels.csv").open() as file:
    rows = [row | {key: int(row[key]) for key in ("yaw_deg", "pitch_deg")} for row in csv.DictReader(file)]
bundles = {
    row["person"]: built(FOLDER / row["file"], "--focal", CAMERA.focal_px)
    for row in rows
    if (row["series"], row["yaw_deg"], row["pitch_deg"]) == ("1", 0, 0)
}
tried = [row for row in rows if row["series"] == "2" and abs(row["yaw_deg"]) <= 45 and abs(row["pitch_deg"]) <= 30]


def errors_deg(row, bundle, tuning):
    """The angle between the two noses, and the larger error of yaw and pitch; NaN without a pose."""
    pose = Tracker(bundle, CAMERA, tuning=tuning).update(cv2.imread(str(FOLDER / row["file"])), 0)
    if pose.state != "tracking":
        return np.nan, np.nan
    found, label = (pose.yaw_deg, pose.pitch_deg), (row["yaw_deg"], row["pitch_deg"])
    cosine = view_rotation(*found)[2] @ view_rotation(*label)[2]
    return np.degrees(np.arccos(min(cosine, 1))), np.abs(np.subtract(found, label)).max()


for name, (classified, by_points) in SEEDS.items():
    tuning = Tuning(classified_seeds=classified, key_point_seeds=by_points)
    errors = np.array([errors_deg(row, bundles[row["person"]], tuning) for row in tried])
    print(
        f"seeds from {name}: a pose on {np.isfinite(errors[:, 0]).mean():.1%} of {len(tried)} pictures; within 20 "
        "degrees on {:.1%}, and within 20 on each axis on {:.1%}".format(*(errors < 20).mean(axis=0))
    )
people = sorted(bundles)
strangers = [errors_deg(row, bundles[people[people.index(row["person"]) - 1]], Tuning())[0] for row in tried]
print(f"a stranger's bundle gives a pose on {np.isfinite(strangers).mean():.1%}")
