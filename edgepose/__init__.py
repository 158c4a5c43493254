"""Head pose from one camera, by sparse representation of synthesized views."""

from .attention import Attention, Screen
from .bundle import Bundle
from .camera import Camera
from .errors import InputError
from .pose import Event, Expression, Pose
from .tracking.tracker import Tracker

__all__ = ["Attention", "Bundle", "Camera", "Event", "Expression", "InputError", "Pose", "Screen", "Tracker"]
