"""`edgepose info`: what a bundle holds."""

import json
from pathlib import Path
from typing import Any

from ..core.sizes import CORNERS, NEGATIVES, PATCH
from ..formats.bundle import VERSION, Bundle


def describe(path: Path) -> dict[str, Any]:
    bundle = Bundle.load(path)
    people = []
    for codebook, enrolment, name, _ in bundle.people:
        pitches, yaws, landmarks = codebook.visibility.shape
        people.append(
            {
                "name": name,
                "enrolment": enrolment,
                "landmarks": landmarks,
                "views": pitches * yaws,
                "max_yaw_deg": codebook.step_deg * (yaws - 1) / 2,
                "max_pitch_deg": codebook.step_deg * (pitches - 1) / 2,
                "patch_px": PATCH,
                "mm_per_px": codebook.mm_per_px,
                "positive_atoms": CORNERS,
                "negative_atoms": NEGATIVES,
            }
        )
    return {
        "file": str(path),
        "bytes": path.stat().st_size,
        "format_version": VERSION,
        "people": people,
        "sections": list(bundle.sections),
    }


def summary(path: Path) -> str:
    """Whatever text the bundle brings is escaped, so that it cannot steer a terminal."""
    facts = describe(path)
    lines = [
        f"{facts['file']}: {facts['bytes'] / 1e6:.1f} MB, format {facts['format_version']}, checksums correct",
        "networks: MediaPipe's face detector and face landmarks (Apache-2.0)",
        *(f"holds the dictionary of a published method: {json.dumps(section)}" for section in facts["sections"]),
    ]
    if not (facts["people"] or facts["sections"]):
        lines.append("walk-up: it holds no face, and enrols whoever steps up")
    for person in facts["people"]:
        lines.append(
            "{title}: {landmarks} landmarks in {views} views, to {max_yaw_deg:g} degrees of yaw and {max_pitch_deg:g} "
            "of pitch\n  codebooks: {positive_atoms} positive and {negative_atoms} negative atoms at a time, "
            "{patch_px}x{patch_px} pixels of {mm_per_px:g} mm".format(title=person["name"] or "person", **person)
        )
        lines += [f"  {json.dumps(name)[1:-1]}: {json.dumps(value)}" for name, value in person["enrolment"].items()]
    return "\n".join(lines)
