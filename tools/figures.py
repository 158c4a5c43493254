"""Draw the manual's two pictures from the demo portrait.

python -m tools.figures
"""

import tempfile
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np

from edgepose import Bundle, Camera, Tracker
from edgepose.cli.build import main as build
from edgepose.sinks.drawing import Scene, annotate
from tools.rig.synthetic import Puppet, portrait, rotation

DOCS = Path(__file__).parent.parent / "docs"
CLOSE = Camera(400, 400, focal_px=900)
AXIS_COLOURS = "#d62728", "#2a9d2a", "#1f6fe0"


def tracked(bundle, camera, frames):
    tracker = Tracker(bundle, camera, raw=True)
    poses = [tracker.update(frame, index / 30) for index, frame in enumerate(frames)]
    return annotate(Scene(frames[-1], camera, poses[-1], tracker.landmarks()))


def overlay(puppet, folder):
    photo = cv2.resize(portrait()[10:250, 105:345], (400, 400), interpolation=cv2.INTER_CUBIC)
    cv2.imwrite(str(folder / "photo.png"), photo)
    build([str(folder / "photo.png"), "--focal=900", f"--output={folder / 'me.epb'}"])
    bundle, panels = Bundle.load(folder / "me.epb"), []
    for angles_deg in (-35, -10, 0), (30, 15, 12):
        frames = [puppet.render(*turn, camera=CLOSE) for turn in np.linspace(0, angles_deg, 15)]
        panels.append(tracked(bundle, CLOSE, frames))
    cv2.imwrite(str(DOCS / "overlay.jpg"), np.hstack([tracked(bundle, CLOSE, [photo] * 3), *panels]))


def _axis(panel, start_px, end_px, label, colour):
    """An arrow, or a dot if it points at the viewer."""
    if (length_px := np.linalg.norm(end_px - start_px)) > 1:
        panel.annotate("", end_px, start_px, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 2.5, "shrinkA": 0})
        x, y = (end_px - start_px) / length_px
        place_px = end_px + 24 * np.array([y, -x])
    else:
        panel.plot(*end_px, "o", color=colour, markersize=9)
        place_px = end_px - (28, 0)
    panel.text(*place_px, label, color=colour, fontsize=15, weight="bold", ha="center", va="center")


def axes(puppet):
    turns_deg = {"identity": (0, 0, 0), "yaw +30°": (30, 0, 0), "pitch +25°": (0, 25, 0), "roll +25°": (0, 0, 25)}
    figure, panels = plt.subplots(1, 4, figsize=(12, 3.3), layout="constrained")
    for panel, (title, turn_deg) in zip(panels, turns_deg.items(), strict=True):
        white = np.full((400, 400, 3), 255, np.uint8)
        panel.imshow(puppet.render(*turn_deg, (0, 0, 0.8), CLOSE, white)[..., ::-1], alpha=0.6)
        points_mm = rotation(*turn_deg).apply([[0, 0, 0], [140, 0, 0], [0, 140, 0], [0, 0, -110]])
        centre_px, *tips_px = CLOSE.project(points_mm + np.array([0, 0, 800]))
        for tip_px, label, colour in zip(tips_px, ("x", "y", "-z"), AXIS_COLOURS, strict=True):
            _axis(panel, centre_px, tip_px, label, colour)
        panel.set(title=title, xticks=[], yticks=[])
    figure.savefig(DOCS / "axes.png", dpi=80)


with tempfile.TemporaryDirectory() as scratch:
    overlay(puppet := Puppet(), Path(scratch))
axes(puppet)
