"""Run the tracker in this process over the reference clips, which are not part of the repository."""

import csv
import importlib
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np

from edgepose import Attention, Bundle, Camera, Tracker
from edgepose.cli.build import main as build
from edgepose.formats.message import Message
from edgepose.sources.files import VideoFile

SHARED = Path(__file__).parents[3] / "shared"
CLIPS = SHARED / "bench"
sys.dont_write_bytecode = True
sys.path.insert(0, str(CLIPS))
bench, real_people, situations = map(importlib.import_module, ("bench", "people", "situations"))
cv2.setNumThreads(1)


def built(*arguments: object) -> Bundle:
    with tempfile.TemporaryDirectory() as folder:
        if build([*map(str, arguments), "-o", f"{folder}/bundle.epb"]):
            raise SystemExit(1)
        return Bundle.load(f"{folder}/bundle.epb")


def bundles_by_clip(enrol: str) -> dict[str, Bundle]:
    if enrol == "walk-up":
        return dict.fromkeys(dict(bench.clips(CLIPS, "")), built("--walk-up"))
    by_folder: dict[Path, Bundle] = {}
    for name, clip in bench.clips(CLIPS, ""):
        if (folder := (CLIPS / name).parent) not in by_folder:
            by_folder[folder] = built(folder / clip.get(enrol, clip["portrait"]), "--focal", clip["portrait_focal_px"])
    return {name: by_folder[(CLIPS / name).parent] for name, _ in bench.clips(CLIPS, "")}


def run(
    make_tracker: Callable[..., Tracker], bundle: Bundle, video: Path, focal_px: float, **options: Any
) -> list[bytes]:
    tracker, attention, lines = None, Attention(), []
    for image, t, *_ in VideoFile(video):
        tracker = tracker or make_tracker(bundle, Camera(image.shape[1], image.shape[0], focal_px), **options)
        pose, events = attention.update(tracker.update(image, t))
        lines.append(Message(pose, "camera", "", events=events).json)
    return lines


def people(make_tracker: Callable[..., Tracker]) -> dict[str, float]:
    def track(*arguments: Any) -> list[Any]:
        return list(map(json.loads, run(make_tracker, *arguments, max_faces=3)))

    with mock.patch.object(real_people, "track", track):
        return real_people.people(built("--walk-up"), mock.Mock(clips=CLIPS, only="", each=False))["all"]


def emerge_pct(make_tracker: Callable[..., Tracker]) -> float:
    with (CLIPS / "people/clips.csv").open() as file:
        videos, bundle = (
            [CLIPS / "people" / row["file"] for row in csv.DictReader(file) if row["actor"] == "1"],
            built("--walk-up"),
        )
    with mock.patch("edgepose.Tracker", make_tracker):
        return 100 * float(np.mean([situations.emerge(situations.Person(video, bundle), None) for video in videos]))


def scores(bundles: dict[str, Bundle], make_tracker: Callable[[Bundle, Camera], Tracker]) -> dict[str, Any]:
    """The scorer's figures for "rendered", "real" and "leave"."""
    groups = defaultdict(list)
    for name, bundle in bundles.items():
        clip = json.loads((CLIPS / f"{name}.json").read_text())
        lines = run(make_tracker, bundle, (CLIPS / name).with_name(clip["video"]), clip["focal_px"])
        with tempfile.NamedTemporaryFile() as result:
            Path(result.name).write_bytes(b"\n".join(lines))
            figures = bench.compare(CLIPS / f"{name}.truth.csv", Path(result.name))
        groups["leave" if name.endswith("leave") else name.split("/")[0]].append(figures)
    return {group: bench.pool(figures) for group, figures in groups.items()}
