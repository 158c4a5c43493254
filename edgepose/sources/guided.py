"""Talk a person through a head turn in front of a camera."""

import logging
import sys
import time
from collections.abc import Iterator

from ..core.errors import InputError
from .frame import Frame
from .live import LiveSource

READY_S = 4.0  # also lets the exposure settle
STEPS = (
    ("look at the camera, with a relaxed face", 2.0),
    ("turn slowly to your left, as far as is comfortable", 2.5),
    ("turn slowly to your right", 4.0),
    ("back to the middle, and look up", 3.0),
    ("look down", 2.5),
    ("look at the camera again", 1.5),
)
_PATIENCE_S = 10.0
_log = logging.getLogger(__name__)


def _until(frames: Iterator[Frame | None], seconds: float) -> Iterator[Frame]:
    end = time.monotonic() + seconds
    for frame in frames:
        if frame is None:
            raise InputError("the camera stopped during the recording: check its cable and try again")
        yield frame
        if time.monotonic() >= end:
            return


def guided_turn(source: LiveSource) -> Iterator[Frame]:
    frames, give_up_at = iter(source), time.monotonic() + _PATIENCE_S
    while next(frames, None) is None:
        if source.fault and time.monotonic() > give_up_at:  # without one, it is waiting for a key frame
            raise InputError("the camera gives no picture: `edgepose doctor --source ...` tells why")
    # All of it first, since nobody can read the screen with their head turned away.
    _log.info("sit at arm's length. At each beep, move on: camera, left, right, up, down, camera")
    for _ in _until(frames, READY_S):
        pass
    for number, (instruction, seconds) in enumerate(STEPS, 1):
        _log.info("%d of %d: %s%s", number, len(STEPS), instruction, "\a" * sys.stderr.isatty())
        yield from _until(frames, seconds)
