"""`edgepose bench`: what the tracker costs on this device. It needs no camera, picture or bundle."""

import json
import math
import platform
import resource
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import cv2
import numpy as np

from ..core.camera import Camera
from ..core.errors import InputError
from ..core.geometry import Placement, view_rotation
from ..core.tuning import DEFAULT_TUNING
from ..face.detector import Tile
from ..face.dummy import dummy
from ..face.enrol import Draft
from ..face.synthesis import render, texture
from ..formats.bundle import Bundle, Networks
from ..formats.message import Message
from ..kernels.builds import WIDE
from ..tracking.measuring.follower import Follower
from ..tracking.measuring.person import Person
from ..tracking.measuring.scout import Scout
from ..tracking.measuring.teacher import Teacher
from ..tracking.tracker import Tracker, pose_of
from .lobby import VISITORS, lobby

FRAMES, FPS = 120, 30
MOTIONS_DEG_S = {"calm": 15, "fast": 250}  # the peak speed of yaw
SCENES = {"three visitors": VISITORS, "empty room": 0}
_SWING_DEG = 35


def _timed_ms(action: Callable[[], object], repeats: int) -> float:
    def once_ms() -> float:
        start = perf_counter()
        action()
        return 1000 * (perf_counter() - start)

    return median(once_ms() for _ in range(repeats))


def _placement(peak_deg_s: float, t: float) -> Placement:
    phase = t * peak_deg_s / _SWING_DEG
    rotation = view_rotation(_SWING_DEG * math.sin(phase), 0.3 * _SWING_DEG * math.sin(1.3 * phase))
    return Placement(rotation, np.array([30 * math.sin(0.7 * phase), 0, 600]))


def _tracking_ms(camera: Camera, peak_deg_s: float, networks: Networks | None) -> dict[str, float]:
    """The mean time of each stage. Drawing a frame empties the caches, as the wait for a camera does."""
    model, shot = dummy()
    skin, follower = texture(model, shot), Follower(Draft(model, [shot]).complete(), camera, DEFAULT_TUNING)
    person = Person(camera, DEFAULT_TUNING, raw=False, bundled=follower)
    teacher = networks and Teacher(Scout(networks, camera, DEFAULT_TUNING), networks.eyes, DEFAULT_TUNING)
    tracking_s, encoding_s, readings_s = 0.0, 0.0, []
    for index in range(FRAMES + 1):
        t, frame = index / FPS, np.full((camera.height, camera.width), 110, np.uint8)
        render(model, skin, _placement(peak_deg_s, t).apply(model.vertices_mm), camera, frame)
        if not index:
            person.take(frame, person.restarts(frame, [_placement(peak_deg_s, t)], None)[0], None)
            person.settle(t)
            before_s = follower.aligner.spent_s
            continue
        start = perf_counter()
        reading = person.follow(frame, t, fresh=True)
        person.settle(t)
        pose = pose_of(person.shown, index, t, 1, reading.fit, person.signs.expression)
        tracked = perf_counter()
        if teacher:
            person.read_parts(frame, t, teacher, free=True)
        read = perf_counter()
        Message(pose, "camera", "", live=True).json  # noqa: B018
        encoding_s += perf_counter() - read
        readings_s.append(read - tracked)
        tracking_s += tracked - start
        if reading.fit < DEFAULT_TUNING.keep_fit:
            raise OSError("the tracker lost a drawn head, so this build is faulty: install edgepose again")
    stages_s = {stage: total_s - before_s[stage] for stage, total_s in follower.aligner.spent_s.items()}
    stages_s |= {"learn and filter": tracking_s - sum(stages_s.values()), "encode JSON": encoding_s}
    if teacher:  # the median leaves the lessons out, as the audits are
        stages_s["eyes and mouth"] = median(readings_s) * FRAMES
    return {stage: 1000 * total_s / FRAMES for stage, total_s in stages_s.items()}


def _scene(bundle: Bundle, camera: Camera, visitors: int) -> dict[str, float]:
    """With four places, search and enrolment included."""
    tracker = Tracker(bundle, camera, max_faces=4)
    poses = [tracker.update(frame, index / FPS) for index, frame in enumerate(lobby(camera, visitors))]
    times_ms = [pose.compute_ms for pose in poses]
    return {
        "mean_ms": float(np.mean(times_ms)),
        "p99_ms": float(np.percentile(times_ms, 99)),
        "faces": float(np.mean([len(pose.faces) for pose in poses])),
    }


def measure(bundle_path: Path | None, size: tuple[int, int]) -> dict[str, Any]:
    cv2.setNumThreads(1)
    if not 120 <= min(size) <= max(size) <= 4 * min(size):
        raise InputError("give a --size like a camera's, at least 120 pixels a side")
    camera, (model, shot) = Camera(*size, focal_px=1.25 * min(size)), dummy()
    once_ms = {"enrol a face": _timed_ms(lambda: Follower(Draft(model, [shot]), camera, DEFAULT_TUNING), 5)}
    scenes, networks = {}, Bundle.load(bundle_path).networks if bundle_path else None
    if networks:
        scout, tile = Scout(networks, shot.camera, DEFAULT_TUNING), Tile(0, 0, shot.camera.width)
        once_ms["search one tile"] = _timed_ms(lambda: scout.detector.detect(shot.picture, tile, 0.5), 15)
        once_ms["landmark network"] = _timed_ms(lambda: scout.audit(shot.picture, shot.placement, 1), 15)
        del scout
        scenes = {name: _scene(Bundle((), networks), camera, visitors) for name, visitors in SCENES.items()}
    stages_ms = {motion: _tracking_ms(camera, peak_deg_s, networks) for motion, peak_deg_s in MOTIONS_DEG_S.items()}
    return {
        "machine": platform.machine() + " with AVX2" * WIDE,
        "size": size,
        "stages_ms": stages_ms,
        "frame_ms": {motion: sum(stages.values()) for motion, stages in stages_ms.items()},
        "fps": {motion: 1000 / sum(stages.values()) for motion, stages in stages_ms.items()},
        "once_ms": once_ms,
        "scenes": scenes,
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def bench(bundle_path: Path | None, size: tuple[int, int], as_json: bool) -> None:
    figures = measure(bundle_path, size)
    if as_json:
        print(json.dumps(figures))
        return

    def row(title: str, values: Any, form: str = ".3f") -> None:
        print(f"{title:24}" + "".join(f"{value:>9{form}}" for value in values))

    print("{machine}, one core, a drawn head at {size[0]}x{size[1]}; capture is not counted\n".format(**figures))
    row("ms for a frame", MOTIONS_DEG_S, "")
    for stage in figures["stages_ms"]["calm"]:
        row(f"  {stage}", [stages[stage] for stages in figures["stages_ms"].values()])
    row("  all", figures["frame_ms"].values())
    row("frames a second", figures["fps"].values(), ".0f")
    row(f"% of a core at {FPS} Hz", [FPS * frame_ms / 10 for frame_ms in figures["frame_ms"].values()], ".1f")
    print("\nms, when needed" + ("" if bundle_path else " (give a bundle to time its networks and a whole scene too)"))
    for task, task_ms in figures["once_ms"].items():
        row(f"  {task}", [task_ms], ".1f")
    if figures["scenes"]:
        print()
        row("a whole scene, drawn", ["mean ms", "99% ms", "faces"], "")
    for scene, values in figures["scenes"].items():
        row(f"  {scene}", values.values(), ".2f")
    print(f"\npeak memory: {figures['peak_memory_mb']:.0f} MB")
