"""The papers' figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..core.arrays import Floats
from ..core.errors import InputError
from ..system.files import replacing
from .yu import Verdict

MAX_PANELS = 12


def _save(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"cannot write a plot named {path}: end the name with .png, .svg or .pdf")
    with replacing(path) as scratch:
        figure.savefig(scratch)


def plot_verdicts(path: Path, verdicts: dict[str, Verdict], classes_deg: Floats) -> None:
    """Yu and Liu's figures 3 and 4, for the first pictures."""
    shown = list(verdicts.items())[:MAX_PANELS]
    columns = 1 + any(verdict.weights is not None for _, verdict in shown)
    figure = Figure((6 * columns, 2.6 * max(len(shown), 1)), layout="constrained")
    for axes, (name, verdict) in zip(figure.subplots(max(len(shown), 1), columns, squeeze=False), shown, strict=False):
        if verdict.weights is not None:
            axes[0].vlines(np.arange(len(verdict.weights)), 0, verdict.weights)
            axes[0].set(xlabel="example, in class order", ylabel="weight")
        axes[-1].plot(verdict.residuals, ".-")
        ticks = np.unique(np.linspace(0, len(classes_deg) - 1, 7).astype(int))
        axes[-1].set_xticks(ticks, [f"{yaw:g}, {pitch:g}" for yaw, pitch in classes_deg[ticks]])
        axes[-1].set(xlabel="class: yaw, pitch", ylabel="residual")
        axes[0].set_title(f"{name}: yaw {verdict.yaw_deg:g}, pitch {verdict.pitch_deg:g}", parse_math=False, loc="left")
    _save(figure, path)


def plot_angles(path: Path, found_deg: Floats, true_deg: Floats) -> None:
    """Tran et al.'s figure 3."""
    figure = Figure((10, 7), layout="constrained")
    for axes, name, found, true in zip(
        figure.subplots(3, sharex=True), ("pan", "tilt", "roll"), found_deg.T, true_deg.T, strict=True
    ):
        axes.plot(true, "k--", label="truth")
        axes.plot(found, label="estimate")
        axes.set_ylabel(f"{name}, degrees")
    axes.set_xlabel("frame")
    axes.legend()
    _save(figure, path)
