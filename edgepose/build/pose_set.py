"""`edgepose-build --pose-set`: a dictionary of labelled pictures."""

import logging
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..formats.bundle import Bundle, Networks
from ..papers import yu


def build_pose_set(labels: Path, networks: Networks, pixels: bool) -> Bundle:
    samples, cut = yu.read_samples(labels, ("yaw_deg", "pitch_deg")), yu.Cutter(networks)
    if len(samples) > yu.MAX_EXAMPLES:
        raise InputError(f"{labels} is over the limit of {yu.MAX_EXAMPLES} pictures: use a sample of them")
    labels_deg = np.array([(row.number("yaw_deg"), row.number("pitch_deg")) for _, row in samples])
    if np.abs(labels_deg).max() > 180:
        raise InputError(f"{labels} has an angle outside -180 to 180 degrees")
    logging.info("reading %d pictures", len(samples))
    thumbnails = {index: found for index, (sample, _) in enumerate(samples) if (found := cut(sample)) is not None}
    if missed := len(samples) - len(thumbnails):
        logging.warning("left out %d pictures in which no face was found: give x, y, width and height for them", missed)
    labels_deg = labels_deg[list(thumbnails)]
    if len(np.unique(labels_deg, axis=0)) < 2:
        raise InputError(f"{labels} needs faces in at least two different poses")
    return Bundle((), networks, {yu.SECTION: yu.train(thumbnails.values(), labels_deg, pixels)})
