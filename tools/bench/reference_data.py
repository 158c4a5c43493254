"""Run the tracker in this process over the reference clips, which are not part of the repository."""

import importlib
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from edgepose import Bundle, Camera, Tracker
from edgepose.cli.build import main as build
from edgepose.formats.message import Message
from edgepose.sources.files import VideoFile

SHARED = Path(__file__).parents[3] / "shared"
CLIPS = SHARED / "bench"
sys.dont_write_bytecode = True
sys.path.insert(0, str(CLIPS))
bench = importlib.import_module("bench")


def built(*arguments: object) -> Bundle:
    with tempfile.TemporaryDirectory() as folder:
        if build([*map(str, arguments), "-o", f"{folder}/bundle.epb"]):
            raise SystemExit(1)
        return Bundle.load(f"{folder}/bundle.epb")


def bundles_by_clip(enrol: str) -> dict[str, Bundle]:
    by_folder: dict[Path, Bundle] = {}
    for name, clip in bench.clips(CLIPS, ""):
        if (folder := (CLIPS / name).parent) not in by_folder:
            by_folder[folder] = built(folder / clip.get(enrol, clip["portrait"]), "--focal", clip["portrait_focal_px"])
    return {name: by_folder[(CLIPS / name).parent] for name, _ in bench.clips(CLIPS, "")}


def scores(bundles: dict[str, Bundle], make_tracker: Callable[[Bundle, Camera], Tracker]) -> dict[str, Any]:
    """The scorer's figures for "rendered", "real" and "leave"."""
    groups = defaultdict(list)
    for name, bundle in bundles.items():
        clip = json.loads((CLIPS / f"{name}.json").read_text())
        tracker, lines = None, []
        for image, t, *_ in VideoFile((CLIPS / name).with_name(clip["video"])):
            tracker = tracker or make_tracker(bundle, Camera(image.shape[1], image.shape[0], clip["focal_px"]))
            lines.append(Message(tracker.update(image, t), "camera", "").json)
        with tempfile.NamedTemporaryFile() as result:
            Path(result.name).write_bytes(b"\n".join(lines))
            figures = bench.compare(CLIPS / f"{name}.truth.csv", Path(result.name))
        groups["leave" if name.endswith("leave") else name.split("/")[0]].append(figures)
    return {group: bench.pool(figures) for group, figures in groups.items()}
