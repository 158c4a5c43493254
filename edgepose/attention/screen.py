"""Where on a screen somebody looks."""

from dataclasses import dataclass, field

from ..core.geometry import rotate
from ..core.pose import Pose
from ..core.reference import Reference


@dataclass(frozen=True)
class Screen:
    """An upright screen in the plane z = 0 of `mount`'s frame.

    `camera_at_m` is where that frame's origin lies: right of and below the top left corner, as a viewer sees it.
    """

    width_m: float
    height_m: float
    camera_at_m: tuple[float, float] | None = None  # the middle of the top edge
    mount: Reference = field(default_factory=Reference)

    def pointed_at(self, pose: Pose) -> tuple[float, float] | None:
        """Where the nose points, from (0, 0) at the top left to (1, 1). `pose` is in the camera's frame."""
        pose = self.mount.apply(pose)
        if pose.quaternion is None or pose.position_m is None:
            return None
        (x, y, z), (dx, dy, dz) = pose.position_m, rotate(pose.quaternion, (0, 0, -1))
        if dz > -0.05 or z <= 0:
            return None
        right_m, down_m = self.camera_at_m or (self.width_m / 2, 0)
        # The camera's right is the viewer's left.
        return (right_m - (x - dx * z / dz)) / self.width_m, (down_m + y - dy * z / dz) / self.height_m
