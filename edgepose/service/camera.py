"""The source that a configuration names, and the state files that go with it."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from ..core.errors import InputError
from ..sources.address import identity, is_address, public_name
from ..sources.choose import camera_opener
from ..sources.files import Pictures, open_file
from ..sources.frame import Frame
from ..sources.live import LiveSource
from ..sources.playback import Playback, looped
from .config import Config
from .kept import inherited


def open_source(config: Config, source: str, stack: ExitStack) -> tuple[Iterable[Frame | None], float]:
    opener, fps = camera_opener(source, config.camera_settings), config.fps
    file = None if opener else open_file(Path(source), config.fps)
    if config.stills and not isinstance(file, Pictures):
        raise InputError("stills are a folder of pictures, or one picture")
    if file:
        fps = file.fps
        if not config.realtime:
            return looped(Path(source), config.fps, forever=True) if config.loop else file, fps
        next(iter(file))  # a file that cannot be decoded is a mistake, not a camera to wait for

    def play() -> Playback:
        return Playback(Path(source), config.fps, config.loop)

    return stack.enter_context(closing(LiveSource(f"camera {public_name(source)}", opener or play, fps))), fps


def state_file(config: Config, live: bool, kind: str) -> Path | None:
    """One for each camera. A file source has none, so that it gives the same poses on every run."""
    if not live:
        return None

    def named(camera: str) -> Path:
        return config.state_folder / f"{kind}-{hashlib.sha256(camera.encode(errors='replace')).hexdigest()[:12]}.json"

    source = config.source or ""
    if not is_address(source):
        return named(source)
    scheme, _, rest = source.partition("://")
    host = f"{scheme}://{re.split('[/?#]', rest.rpartition('@')[2])[0]}"  # all that release 0.1 named a stream by
    return inherited(named(f"stream {identity(source)}"), named(host))
