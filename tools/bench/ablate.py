"""Print, as a Markdown table, what the tracker scores with each of its parts switched off."""

import logging
from functools import partial
from multiprocessing import Pool

from edgepose import Tracker
from edgepose.core.tuning import Tuning

PARTS = {
    "Nothing": {},
    "Learning the shape": {"learn_shape": False},
    "The L1 solve": {"l1_iterations": 0},
    "Its error as pixel weights": {"occlusion_error": 1e3},
    "Its error freeing an expression": {"strain_mm": 0},
    "Its error discounting covered landmarks": {"distrust": 0},
    "Its error calling the network": {"novel_error": 1e3},
    "Both simplexes": {"coarse_evaluations": 0, "fine_evaluations": 0},
    "The last frame's patches, in a poor fit": {"recent_share": 0},
    "The robust energy": {"outlier_sigmas": 1e3},
    "The velocity in the prediction": {"momentum": 0},
    "The network's correction of a poor fit": {"pull_share": 0},
    "Enrolling again": {"renews": False},
}


def row(part: str) -> str:
    from tools.bench import reference_data as data  # needs the reference clips

    make = partial(Tracker, tuning=Tuning(**PARTS[part]))
    clips, people, emerge_pct = (
        data.scores(data.bundles_by_clip("walk-up"), make),
        data.people(make),
        data.emerge_pct(make),
    )
    rendered, real = clips["rendered"], clips["real"]
    return (
        f"| {part} | {rendered['mae_deg']:.2f}° | {real['tracked_pct']:.1f}% | {real['mae_deg']:.2f}° "
        f"| {people['tracked_pct']:.1f}% | {people['wrong_pct']:.2f}% | {people['phantoms']:.0f} | {emerge_pct:.0f}% |"
    )


if __name__ == "__main__":
    logging.disable(logging.INFO)
    print("| Switched off | Rendered: MAE | Real: tracked | MAE | People: tracked | wrong | phantoms | `emerge` |")
    print("|---" * 8 + "|")
    with Pool() as pool:
        for line in pool.imap(row, PARTS):
            print(line, flush=True)
