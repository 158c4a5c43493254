"""Ground truth as head-to-camera rotations: the BU set's .dat files, Biwi's pose files, or a CSV of quaternions."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from ..core.errors import InputError
from ..formats.tables import read_table

BU_FOCAL_PX = 500.0  # the set gives none
_QUATERNION = "qx", "qy", "qz", "qw"


class Sequence(NamedTuple):
    source: Path
    truth: Path
    focal_px: float


def _biwi_calibration(folder: Path) -> list[float]:
    """The colour camera's matrix (9 numbers), distortion (4), and rotation from the depth camera (9)."""
    return [float(word) for word in (folder / "rgb.cal").read_text().split()]


def read_truth(path: Path) -> Rotation:
    try:
        if path.is_dir():
            poses = [
                np.array(file.read_text().split()[:9], float).reshape(3, 3)
                for file in sorted(path.glob("frame_*_pose.txt"))
            ]
            return Rotation.from_matrix(np.reshape(_biwi_calibration(path)[13:22], (3, 3)) @ np.array(poses))
        if path.suffix.lower() == ".dat":
            roll, yaw, pitch = np.loadtxt(path, ndmin=2)[:, 4:7].T  # after the frame and the position
            return Rotation.from_euler("XYZ", np.column_stack([pitch, -yaw, -roll]), degrees=True)
        return Rotation.from_quat([[row.number(name) for name in _QUATERNION] for row in read_table(path, _QUATERNION)])
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{path} is not a BU .dat file, a Biwi sequence's folder, or a CSV of quaternions") from None


def find_sequences(folder: Path) -> list[Sequence]:
    """The BU set's videos beside their .dat files, or Biwi's numbered folders."""
    found = [
        Sequence(video, truth, BU_FOCAL_PX)
        for truth in sorted(folder.rglob("*.dat"))
        for video in [
            truth.with_suffix(suffix) for suffix in (".avi", ".mpg", ".mp4") if truth.with_suffix(suffix).exists()
        ][:1]
    ]
    found += [
        Sequence(file.parent, file.parent, _biwi_calibration(file.parent)[0])
        for file in sorted(folder.rglob("rgb.cal"))
    ]
    if not found:
        raise InputError(f"{folder} holds neither videos beside .dat files (BU) nor folders with rgb.cal (Biwi)")
    return found
