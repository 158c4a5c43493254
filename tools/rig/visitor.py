"""Render somebody at the example kiosk, who walks up, refuses the espresso, takes the tea, and goes.

python -m tools.rig.visitor CLIP.mp4
"""

import sys
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from edgepose import Screen
from edgepose.attention.rays import BETWEEN_EYES_M
from edgepose.sinks.video import VideoOut
from tools.rig.synthetic import FPS, Puppet, backdrop

SCREEN = Screen(0.53, 0.3)
SECONDS = 13
_DISTANCE = (0.5, 2, 10.5, 12), (1.7, 0.6, 0.6, 1.7)  # seconds, and metres
_ACROSS = (2, 2.4, 5.8, 6.3, 10.5, 11), (0.5, 0.15, 0.15, 0.85, 0.85, 0.5)  # seconds, and where on the screen
_SHAKE_S, _NOD_S, _SWINGS_HZ = 3.8, 8.6, 2.5
_HEAD_SHARE, _EYEBALL_MM = 0.6, 12


def _swings(t: float) -> float:
    return float(np.sin(2 * np.pi * _SWINGS_HZ * t)) if 0 < t < 2.5 / _SWINGS_HZ else 0.0


def write_visit(puppet: Puppet, path: Path) -> None:
    eyed, room = cache(puppet.eyed), backdrop()
    with closing(VideoOut(path, FPS)) as video:
        for t in np.arange(0, SECONDS, 1 / FPS):
            if not _DISTANCE[0][0] <= t <= _DISTANCE[0][-1]:
                video.write(room)
                continue
            position_m = 0.004 * np.sin(2 * t), 0.1, np.interp(t, *_DISTANCE)
            x, y, z = np.subtract(SCREEN.point_m((np.interp(t, *_ACROSS), 0.5)), np.add(position_m, BETWEEN_EYES_M))
            gaze_deg = np.degrees(np.arctan2((x, y), -z))
            head_deg = _HEAD_SHARE * gaze_deg + (9 * _swings(t - _SHAKE_S), 7 * _swings(t - _NOD_S))
            iris_mm = np.round(2 * _EYEBALL_MM * np.sin(np.radians(gaze_deg - head_deg))) / 2
            video.write(eyed(*iris_mm).render(*head_deg, position_m=position_m, onto=room))


if __name__ == "__main__":
    write_visit(Puppet(), Path(sys.argv[1]))
