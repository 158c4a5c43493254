"""Head pose from one camera, by sparse representation of synthesized views. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.errors import InputError
from .core.pose import Event, Expression, Pose

# These load OpenCV, which `edgepose.client` must not, so each is imported when it is first used.
_HOMES = {
    "Attention": ".attention.visits",
    "Bundle": ".formats.bundle",
    "Camera": ".core.camera",
    "Screen": ".attention.screen",
    "Tracker": ".tracking.tracker",
    "Zones": ".attention.zones",
}
__all__ = ["Attention", "Bundle", "Camera", "Event", "Expression", "InputError", "Pose", "Screen", "Tracker", "Zones"]

if TYPE_CHECKING:
    from .attention.screen import Screen
    from .attention.visits import Attention
    from .attention.zones import Zones
    from .core.camera import Camera
    from .formats.bundle import Bundle
    from .tracking.tracker import Tracker
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
