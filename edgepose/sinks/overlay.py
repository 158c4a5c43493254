"""The overlay video."""

from pathlib import Path

from ..system.workers import Mailbox
from .drawing import Scene, annotate
from .video import VideoOut


class Overlay:
    """With a live source, drawing and encoding are done off the frame loop, and skip frames if they fall behind."""

    def __init__(self, path: Path, fps: float, live: bool) -> None:
        self._video = VideoOut(path, fps)
        self._mailbox = Mailbox(f"overlay {path}", self._draw, capacity=4) if live else None

    def add(self, scene: Scene) -> None:
        (self._mailbox.put if self._mailbox else self._draw)(scene)

    def _draw(self, scene: Scene) -> None:
        self._video.write(annotate(scene))

    def close(self) -> None:
        if self._mailbox:
            self._mailbox.close()
        self._video.close()
