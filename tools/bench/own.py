"""`make bench`: accuracy and speed beside MediaPipe Face Mesh, on clips that are rendered here.

The head is one portrait on a mesh. Its depth is distorted, so that neither tracker knows its shape, but it is still
easier than a person.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from edgepose import Bundle, Tracker
from edgepose.build.builder import build
from edgepose.build.options import BuildOptions
from edgepose.core.arrays import Floats
from edgepose.core.geometry import look_along
from edgepose.sinks.video import VideoOut
from edgepose.sources.files import VideoFile
from tools.bench import peer
from tools.rig.synthetic import CAMERA, FPS, Puppet, rotation

TIMES_S = np.arange(6 * FPS) / FPS
WRONG_DEG = 15
# Each clip's reach in yaw, pitch and roll, and its pace.
CLIPS = {"calm": ((20, 10, 5), 1.0), "wide": ((60, 30, 15), 1.3), "fast": ((35, 15, 10), 6.0)}
Run = tuple[list[float], list[Rotation | None]]  # each frame's milliseconds and rotation


def stranger_to_both() -> Puppet:
    puppet = Puppet()
    x, y, z = puppet.model.vertices_mm.T
    depths_mm = z + 0.1 * (z - z.mean()) + 3 * np.cos(x / 17) * np.sin(y / 21)
    puppet.model = replace(puppet.model, vertices_mm=np.column_stack([x, y, depths_mm]))
    return puppet


def film(puppet: Puppet, path: Path, reach_deg: tuple[int, int, int], pace: float) -> Rotation:
    rng = np.random.default_rng(0)
    angles_deg = np.sin(np.outer(pace * TIMES_S, (1, 1.37, 0.73))) * reach_deg
    with closing(VideoOut(path, FPS)) as video:
        for t, angles in zip(TIMES_S, angles_deg, strict=True):
            frame = puppet.render(*angles, position_m=(0.06 * np.sin(t), 0, 0.65))
            video.write(cv2.add(frame, rng.normal(0, 3, frame.shape), dtype=cv2.CV_8U))
    return Rotation.concatenate([rotation(*angles) for angles in angles_deg])


def run_edgepose(bundle: Bundle, video: Path) -> Run:
    tracker = Tracker(bundle, CAMERA)
    poses = [tracker.update(frame.image, frame.t) for frame in list(VideoFile(video))]
    return [pose.compute_ms for pose in poses], [
        pose.quaternion and Rotation.from_quat(pose.quaternion) for pose in poses
    ]


def run_peer(video: Path) -> Run:
    """Its pose is the rigid fit of its first landmarks to the present ones, turned to the line of sight."""
    done = subprocess.run([peer.peer_python(), "-P", peer.__file__, video], capture_output=True, check=True)
    times_ms, faces = zip(*map(json.loads, done.stdout.splitlines()), strict=True)
    first_px = np.array(next(filter(None, faces)))

    def fitted(points_px: Floats) -> Rotation:
        middle_px = points_px.mean(axis=0)
        aim = Rotation.from_matrix(look_along(CAMERA.rays(middle_px[None, :2])[0], np.array([0, 1.0, 0])))
        return aim * Rotation.align_vectors(points_px - middle_px, first_px - first_px.mean(axis=0))[0]

    return list(times_ms), [face and fitted(np.array(face)) for face in faces]


def score(found: list[Rotation | None], truth: Rotation) -> tuple[float, float]:
    """The percentage of frames that are right, and their mean error, less the tracker's constant offset."""
    seen = [index for index, each in enumerate(found) if each is not None]
    estimates, expected = Rotation.concatenate([found[index] for index in seen]), truth[seen]
    estimates = estimates * (estimates.inv() * expected).mean()
    right = np.degrees((estimates * expected.inv()).magnitude()) < WRONG_DEG
    errors_deg = estimates.as_euler("YXZ", degrees=True) - expected.as_euler("YXZ", degrees=True)
    return 100 * right.sum() / len(found), float(np.abs(errors_deg[right]).mean())


def main(folder: Path) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the peer inherits it
    cv2.setNumThreads(1)
    puppet = stranger_to_both()
    cv2.imwrite(str(folder / "portrait.png"), puppet.render())
    person = build(BuildOptions(folder / "me.epb", [folder / "portrait.png"], focal_px=CAMERA.focal_px))
    trackers: dict[str, Callable[[Path], Run]] = {
        "MediaPipe Face Mesh": run_peer,
        "edgepose, portrait": lambda video: run_edgepose(person, video),
        "edgepose, walk-up": lambda video: run_edgepose(Bundle((), person.networks), video),
    }
    print("| Clip | Tracker | Tracked | MAE | Median time | Mean time |\n" + "|---" * 6 + "|")
    for clip, motion in CLIPS.items():
        truth = film(puppet, video := folder / f"{clip}.mp4", *motion)
        for name, run in trackers.items():
            times_ms, found = run(video)
            tracked_pct, error_deg = score(found, truth)
            times = f"{np.median(times_ms):.2f} ms | {np.mean(times_ms):.2f} ms"
            print(f"| {clip} | {name} | {tracked_pct:.1f}% | {error_deg:.2f}° | {times} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
