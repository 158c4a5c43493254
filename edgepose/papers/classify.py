"""`edgepose classify`."""

import json
from pathlib import Path

from ..formats.bundle import Bundle
from ..system.files import refuse_overwriting
from .yu import Cutter, PoseSet, Sample, Verdict, read_samples


def classify(bundle_path: Path, inputs: list[Path], method: str, plot: Path | None) -> None:
    samples = []
    for path in inputs:
        samples += (
            [sample for sample, _ in read_samples(path)] if path.suffix.lower() == ".csv" else [Sample(str(path), path)]
        )
    refuse_overwriting([plot], [bundle_path, *inputs, *(sample.path for sample in samples)])
    bundle = Bundle.load(bundle_path)
    poses, cut = PoseSet(bundle), Cutter(bundle.networks)
    verdicts: dict[str, Verdict] = {}
    for sample in samples:
        thumbnails = cut(sample)
        verdict = None if thumbnails is None else poses.classify(thumbnails, method)
        yaw_deg, pitch_deg = verdict[:2] if verdict else (None, None)
        print(json.dumps({"file": sample.name, "yaw_deg": yaw_deg, "pitch_deg": pitch_deg}), flush=True)
        if plot and verdict:
            verdicts[sample.name] = verdict
    if plot:
        from .plots import plot_verdicts

        plot_verdicts(plot, verdicts, poses.classes_deg)
