"""What a walk-up bundle costs: enrolment beside MediaPipe, the wait for a first pose, an empty scene, many visitors."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from edgepose import Camera, Tracker
from edgepose.attention.visits import Attention
from edgepose.formats.message import Message
from edgepose.sources.files import VideoFile
from tools.bench.reference_data import CLIPS, built

speed = importlib.import_module("speed")
CAMERA = Camera(640, 480, focal_px=600)
CLIP = CLIPS / "rendered/menpo_james/talk.mp4"


def enrolment(bundle, faces):
    ratios = []
    for face in faces:
        peer_ms = speed.timed(speed.peer_python(), CLIP)
        ours_ms = median(Tracker(bundle, CAMERA).update(face, 0).compute_ms for _ in range(3))
        ratios.append((ours_ms, ours_ms / peer_ms))
    print("finding and enrolling a face: {:.0f} ms, or {:.0f} MediaPipe frames".format(*np.median(ratios, axis=0)))


def paced(tracker, frames):
    """Poses at 30 Hz, with the service's own work on each."""
    attention, due = Attention(), time.monotonic()
    for frame in frames:
        time.sleep(max((due := due + 1 / 30) - time.monotonic(), 0))
        pose, events = attention.update(tracker.update(frame, time.monotonic()))
        yield json.loads(Message(pose, "camera", "", True, events).json)


def live(bundle, faces, room):
    noise = np.random.default_rng(0).normal(0, 3, (8, *room.shape))
    empty = [cv2.add(room, each, dtype=cv2.CV_8U) for each in noise]
    tracker = Tracker(bundle, CAMERA, background=True)
    list(paced(tracker, empty * 10))
    wall_s, busy_s = time.monotonic(), time.process_time()
    list(paced(tracker, empty * 40))
    print(f"an empty scene: {(time.process_time() - busy_s) / (time.monotonic() - wall_s):.1%} of a core")
    waits_s, slowest_ms = [], 0
    for face in faces:
        records = list(paced(tracker, [face] * 20))
        waits_s.append(
            next(each["t"] + each["latency_ms"] / 1000 for each in records if each["quaternion"]) - records[0]["t"]
        )
        slowest_ms = max(slowest_ms, *(each["compute_ms"] for each in records))
        list(paced(tracker, empty * 16))
    print(f"first pose after {median(waits_s):.2f} s, at worst {max(waits_s):.2f} s; slowest frame {slowest_ms:.0f} ms")


def throttled(bundle, faces, room):
    """Four busy processes share the one core, so all of the tracker's threads together get a fifth of it."""
    os.sched_setaffinity(0, {max(cores := os.sched_getaffinity(0))})
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(4)]
    try:
        tracker = Tracker(bundle, CAMERA, max_faces=4, background=True)
        three = [np.hstack([cv2.resize(face, None, fx=0.6, fy=0.6)[:, 85:298] for face in each]) for each in faces]
        frames = [room] * 30 + [cv2.copyMakeBorder(each, 96, 96, 0, 1, cv2.BORDER_REPLICATE) for each in three]
        started = time.monotonic()
        records = list(paced(tracker, frames))
        rate_hz = len(records) / (time.monotonic() - started)
    finally:
        for hog in hogs:
            hog.kill()
        os.sched_setaffinity(0, cores)
    counts = [bool(each["quaternion"]) + len(each["others"]) for each in records]
    times_ms = [each["latency_ms"] for each in records]
    print(
        f"on a fifth of a core: {rate_hz:.1f} Hz, three faces after {counts.index(3) / 30 - 1:.1f} s and in "
        f"{np.mean(np.array(counts[counts.index(3) :]) == 3):.0%} of the frames from then; "
        f"a frame takes {median(times_ms):.1f} ms, "
        f"and {np.mean(np.array(times_ms) > 1000 / 30):.1%} take longer than a frame time"
    )


def visitors(bundle, faces, room, count):
    tracker, attention, sizes_mb, t = Tracker(bundle, CAMERA), Attention(), [], 0.0
    for number in range(count):
        for frame, step_s in [(faces[number % len(faces)], 0.2)] * 3 + [(room, 1.6)] * 2:
            pose, _ = attention.update(tracker.update(frame, t := t + step_s))
        sizes_mb.append(int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20)
    print(f"{count} visitors: {sizes_mb[count // 10]:.1f} MB after a tenth of them, {sizes_mb[-1]:.1f} MB after all")
    assert pose.track == count, f"{pose.track} of {count} visitors were counted"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--visitors", type=int, default=1000)
count = parser.parse_args().visitors
cv2.setNumThreads(1)
bundle = built("--walk-up")
faces = [next(iter(VideoFile(path))).image for path in sorted(CLIPS.glob("rendered/*/talk.mp4"))]
room = cv2.resize(next(iter(VideoFile(CLIPS.parent / "footage/one-by-one-person-detection.mp4"))).image, (640, 480))
enrolment(bundle, faces)
live(bundle, faces, room)
clips = [[frame.image for frame in VideoFile(path)] for path in sorted(CLIPS.glob("rendered/*/talk.mp4"))[:3]]
throttled(bundle, list(zip(*clips, strict=True)) * 2, room)
if count:
    visitors(bundle, faces, room, count)
