"""The tracker that a bundle and a configuration call for."""

from typing import Protocol

from ..core.arrays import Floats, Image
from ..core.camera import Camera
from ..core.errors import InputError
from ..core.pose import Pose
from ..formats.bundle import Bundle
from ..tracking.tracker import Tracker
from .config import Config


class AnyTracker(Protocol):
    camera: Camera

    def update(self, frame: Image, t: float) -> Pose: ...
    def landmarks(self) -> Floats: ...


def new_tracker(config: Config, bundle: Bundle, camera: Camera, live: bool) -> AnyTracker:
    if "tran2013" in bundle.sections:
        from ..papers.tran import PaperTracker

        return PaperTracker(bundle, camera, config.energy or "l1")
    if config.energy:
        raise InputError("--energy goes with a bundle made with --preset tran2013")
    return Tracker(
        bundle, camera, raw=config.raw, max_faces=config.max_faces, remember_s=config.remember_s, background=live
    )
