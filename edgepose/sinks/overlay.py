"""The overlay video."""

from pathlib import Path

from ..arrays import Floats, Image
from ..camera import Camera
from ..drawing import annotate
from ..pose import Pose
from ..tracking.tracker import Tracker
from ..workers import Mailbox
from .video import VideoOut


class Overlay:
    """With a live source, drawing and encoding are done off the frame loop, and skip frames if they fall behind."""

    def __init__(self, path: Path, fps: float, live: bool) -> None:
        self._video = VideoOut(path, fps)
        self._mailbox = Mailbox(f"overlay {path}", self._draw, capacity=4) if live else None

    def add(self, picture: Image, tracker: Tracker, pose: Pose) -> None:
        (self._mailbox.put if self._mailbox else self._draw)((picture, tracker.camera, pose, tracker.landmarks()))

    def _draw(self, scene: tuple[Image, Camera, Pose, Floats]) -> None:
        self._video.write(annotate(*scene))

    def close(self) -> None:
        if self._mailbox:
            self._mailbox.close()
        self._video.close()
