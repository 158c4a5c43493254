"""How still standing people are in a robot's frame, when the tracker is told how the camera pans.

python -m tools.bench.robot SCENES...      folders that the reference data's make_scenes.py has written
"""

import csv
import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from edgepose import Attention, Bundle, Camera, Tracker
from edgepose.build.networks import load_networks
from edgepose.sources.files import VideoFile


def pan_deg(t: float) -> float:
    """The scene's own sweep, which starts to one side or the other."""
    return float(np.degrees(0.5 * np.tanh(1.6 * np.sin(1.25 * t))))


def main(folder: Path) -> None:
    scene = json.loads((folder / "robot.json").read_text())
    with (folder / "robot.people.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns_px = [float(row["u"]) for row in rows if row["person"] == rows[0]["person"]]
    side = np.sign(columns_px[3] - columns_px[0])  # a camera that turns left sees things move right
    tracker = Tracker(Bundle((), load_networks()), Camera(*scene["size"], scene["focal_px"]), max_faces=4)
    attention, places_m, arrivals = Attention(), defaultdict(list), 0
    for frame in VideoFile(folder / "robot.mp4"):
        pose, events = attention.update(tracker.update(frame.image, frame.t, (side * pan_deg(frame.t), 0, 0)))
        arrivals += sum(event.name == "arrived" for event in events)
        for face in pose.faces:
            places_m[face.track].append(face.position_m)
    print(f"{folder}: {arrivals} arrivals of {len({row['person'] for row in rows})} people")
    for track, seen_m in places_m.items():
        apart_cm = 100 * np.linalg.norm(seen_m - np.median(seen_m, axis=0), axis=1)
        shares = "median {:.1f}, 95% within {:.1f}, at most {:.1f} cm".format(*np.percentile(apart_cm, (50, 95, 100)))
        sight = np.median(seen_m, axis=0) / np.linalg.norm(np.median(seen_m, axis=0))
        shares += (
            f"; across the line of sight, at most {100 * np.linalg.norm(np.cross(seen_m, sight), axis=1).max():.1f} cm"
        )
        print(f"  track {track} at {np.median(seen_m, axis=0).round(2)} m, {len(seen_m)} frames: {shares}")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        main(Path(name))
