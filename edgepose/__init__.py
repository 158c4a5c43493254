"""Head pose from one camera, by sparse representation of synthesized views."""

from .bundle import Bundle
from .camera import Camera
from .errors import InputError
from .pose import Expression, Pose
from .tracking.tracker import Tracker

__all__ = ["Bundle", "Camera", "Expression", "InputError", "Pose", "Tracker"]
