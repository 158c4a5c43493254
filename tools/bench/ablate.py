"""Print, as a Markdown table, what the tracker scores with each of its parts switched off."""

import logging
from functools import partial

from edgepose import Tracker
from edgepose.core.tuning import Tuning

PARTS = {
    "Nothing": {},
    "Learning the shape": {"learn_shape": False},
    "Learning atoms": {"learned_share": 0},
    "The last frame's patches, in a poor fit": {"recent_share": 0},
    "The L1 solve": {"l1_iterations": 0},
    "Its error term as pixel weights": {"occlusion_error": 1e3},
    "Its negative atoms as landmark weights": {"negative_weight": 0},
    "The coarse simplex": {"coarse_evaluations": 0},
    "The fine simplex": {"fine_evaluations": 0},
    "Distrust of landmarks that just misfitted": {"distrust": 0},
    "The robust energy": {"outlier_sigmas": 1e3},
    "The velocity in the prediction": {"momentum": 0},
    "Expression": {"expression_prior_mm": 1e-3, "expression_slack": 0, "jaw_likeness": 2},
    "The jaw's scan": {"jaw_likeness": 2},
    "The shortcut past the coarse passes": {"seek_px": 0},
    "The bar for a returning face": {"return_share": 0},
    "The filter": {"rest_cutoff_hz": 1e6},
}


def main() -> None:
    from tools.bench.reference_data import bundles_by_clip, scores  # needs the reference clips

    logging.disable(logging.INFO)
    bundles = bundles_by_clip("portrait")
    print("| Switched off | Rendered: tracked | MAE | jitter | `jaw_corr` | Real: tracked | MAE | `leave`: false |")
    print("|---" * 8 + "|")
    for part, changes in PARTS.items():
        rows = scores(bundles, partial(Tracker, tuning=Tuning(**changes)))
        rendered, real = rows["rendered"], rows["real"]
        print(
            f"| {part} | {rendered['tracked_pct']:.1f}% | {rendered['mae_deg']:.2f}° | {rendered['jitter_deg']:.3f}° "
            f"| {rendered['jaw_corr']:.2f} | {real['tracked_pct']:.1f}% | {real['mae_deg']:.2f}° "
            f"| {rows['leave']['false_pct']:.1f}% |",
            flush=True,
        )


if __name__ == "__main__":
    main()
