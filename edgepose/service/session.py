"""From a source's frames to numbered poses, through changes of picture size and of bundle."""

import logging
import time
from pathlib import Path

from ..arrays import Image
from ..bundle import Bundle
from ..camera import Camera
from ..errors import InputError
from ..pose import Pose
from ..sources.frame import Frame
from ..tracking.tracker import Tracker
from .config import Config

_log = logging.getLogger(__name__)


class Session:
    def __init__(self, config: Config, bundle_path: Path) -> None:
        self._config, self._bundle_path = config, bundle_path
        self._lens, self._framing = config.lens(), config.framing
        self._bundle = Bundle.load(bundle_path)
        self._reloaded: tuple[Bundle, Tracker] | None = None
        self.tracker: Tracker | None = None
        self._optics: tuple[tuple[int, ...], Camera | None] | None = None
        self._first_camera: Camera | None = None
        self._frame, self._track, self._earlier_tracks = -1, 0, 0
        self._searching = True

    def reload(self) -> None:
        """Read the bundle again. It is slow, so call it off the frame loop, which takes up the result."""
        try:
            bundle = Bundle.load(self._bundle_path)
            camera = self.tracker.camera if self.tracker else Camera.assumed(*self._config.size)
            self._reloaded = bundle, self._new_tracker(bundle, camera)
        except (InputError, OSError) as error:
            _log.error("keeping the old bundle: %s", error)
        else:
            _log.info("reloaded %s", self._bundle_path)

    def picture(self, frame: Frame, in_colour: bool) -> Image:
        return self._framing.image(frame.colour() if in_colour and frame.colour else frame.image)

    def pose(self, frame: Frame | None) -> Pose:
        """In the camera's frame. No frame means no camera."""
        self._frame += 1
        if frame is None:
            return Pose(self._frame, time.monotonic(), "no_camera", self._track, 0.0)
        if self._reloaded is not None:
            (self._bundle, tracker), self._reloaded = self._reloaded, None
            if self.tracker is not None:
                same = tracker.camera == self.tracker.camera
                self._switch(tracker if same else self._new_tracker(self._bundle, self.tracker.camera))
        if (frame.image.shape[:2], frame.camera) != self._optics:
            self._optics = frame.image.shape[:2], frame.camera
            self._switch(self._new_tracker(self._bundle, self._framing.camera(self._camera_of(frame))))
        assert self.tracker is not None
        # The detector finds more faces in colour; tracking needs only luma.
        pose = self.tracker.update(self.picture(frame, in_colour=self._searching), frame.t)
        self._searching, self._track = pose.state != "tracking", self._earlier_tracks + pose.track
        if (pose.frame, pose.track) == (self._frame, self._track):
            return pose
        return pose._replace(frame=self._frame, track=self._track)

    def _new_tracker(self, bundle: Bundle, camera: Camera) -> Tracker:
        return Tracker(bundle, camera, raw=self._config.raw)

    def _switch(self, tracker: Tracker) -> None:
        self.tracker, self._earlier_tracks = tracker, self._track

    def _camera_of(self, frame: Frame) -> Camera:
        height, width = frame.image.shape[:2]
        first = self._first_camera
        if first and self._lens.focal_px and first.has_shape_of(width, height):
            camera, origin = first.resized(width, height), "rescaled"  # the focal length was given for the first size
        else:
            camera, origin = self._lens.camera(width, height, frame.camera)
        self._first_camera = first or camera
        _log.info("%dx%d, focal length %.0f px (%s)", width, height, camera.focal_px, origin)
        return camera
