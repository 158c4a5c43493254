"""The source that a configuration names, and the state files that go with it."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from ..sources.choose import camera_opener, public_name
from ..sources.files import open_file
from ..sources.frame import Frame
from ..sources.live import LiveSource
from ..sources.playback import Playback, looped
from .config import Config


def open_source(config: Config, source: str, stack: ExitStack) -> tuple[Iterable[Frame | None], float]:
    opener, fps = camera_opener(source, config.camera_settings), config.fps
    if opener is None:
        file = open_file(Path(source), config.fps)
        fps = file.fps
        if not config.realtime:
            return looped(Path(source), config.fps, forever=True) if config.loop else file, fps
        next(iter(file))  # a file that cannot be decoded is a mistake, not a camera to wait for

    def play() -> Playback:
        return Playback(Path(source), config.fps, config.loop)

    return stack.enter_context(closing(LiveSource(f"camera {public_name(source)}", opener or play, fps))), fps


def state_file(config: Config, live: bool, kind: str) -> Path | None:
    """One for each camera. A file source has none, so that it gives the same poses on every run."""
    source = public_name(config.source or "")
    name = f"{kind}-{hashlib.sha256(source.encode(errors='replace')).hexdigest()[:12]}.json"
    return config.state_folder / name if live else None
