"""Print two tables: Tran et al.'s trackers on the BU clip ssm9, and Yu and Liu's classifiers on Pointing'04."""

import argparse
import time

import numpy as np

from edgepose import Bundle
from edgepose.build.networks import load_networks
from edgepose.papers import yu
from edgepose.papers.evaluate import compare, enrol_and_run, measures
from edgepose.papers.truth import BU_FOCAL_PX, read_truth
from tools.bench.reference_data import CLIPS, SHARED

PAPER = ["--preset=tran2013", f"--face-model={SHARED}/candide3/candide3.wfm"]
TRACKERS = {
    "Mahalanobis distance": (PAPER, ["--energy=mahalanobis"]),
    "PCA and Mahalanobis distance": (PAPER, ["--energy=pca"]),
    "`tran2013`": (PAPER, []),
    "edgepose with Candide-3": (PAPER[1:], []),
    "edgepose": ([], []),
}


def trackers():
    clip, truth = CLIPS / "real/buft_ssm/ssm9.mpg", read_truth(CLIPS / "real/buft_ssm/ssm9.truth.csv")
    print("| Tracker | P_s, % | Pan | Tilt | Roll | Mean | ms a frame |\n" + "|---" * 7 + "|")
    for name, flags in TRACKERS.items():
        figures = measures([compare(enrol_and_run(clip, BU_FOCAL_PX, *flags), truth)])
        print(f"| {name} |", " | ".join(map(str, list(figures.values())[1:])), "|", flush=True)


def classifiers():
    """Leaving one person out at a time, with the given boxes."""
    networks, samples = load_networks(), yu.read_samples(SHARED / "pointing04/labels.csv")
    thumbnails = np.array([yu.Cutter(networks)(sample) for sample, _ in samples])
    labels_deg = np.array([(row.number("yaw_deg"), row.number("pitch_deg")) for _, row in samples])
    people = np.array([row.number("person") for _, row in samples])
    print("| Features | Method | Yaw | Pitch | Mean | ms a picture |\n" + "|---" * 6 + "|")
    for features in ("edges", "pixels"):
        errors_deg, times_ms = {"sparse": [], "dense": []}, {"sparse": [], "dense": []}
        for person in np.unique(people):
            section = yu.train(thumbnails[people != person], labels_deg[people != person], features == "pixels")
            poses = yu.PoseSet(Bundle((), networks, {yu.SECTION: section}))
            for method in errors_deg:
                for cuts, label_deg in zip(thumbnails[people == person], labels_deg[people == person], strict=True):
                    start = time.perf_counter()
                    errors_deg[method].append(np.abs(poses.classify(cuts, method)[:2] - label_deg))
                    times_ms[method].append(1000 * (time.perf_counter() - start))
        for method, errors in errors_deg.items():
            figures = *np.mean(errors, axis=0), np.mean(errors), np.median(times_ms[method])
            print(f"| {features} | {method} |", " | ".join(f"{each:.1f}" for each in figures), "|", flush=True)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", choices=["trackers", "classifiers"])
only = parser.parse_args().only
for table in (trackers, classifiers):
    if only in (None, table.__name__):
        table()
