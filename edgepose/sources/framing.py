"""Turn, mirror and crop a camera's pictures without copying them, and its lens to match."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.errors import InputError
from ..core.pose import Pose


@dataclass(frozen=True)
class Framing:
    """Applied in this order."""

    rotate_deg: int = 0  # clockwise
    mirror: bool = False
    roi_px: tuple[int, int, int, int] | None = None  # left, top, width, height

    def image(self, image: Image) -> Image:
        if self.rotate_deg:
            image = np.rot90(image, -self.rotate_deg // 90)
        if self.mirror:
            image = image[:, ::-1]
        if self.roi_px:
            left, top, width, height = self.roi_px
            image = image[top : top + height, left : left + width]
        return image

    def upright_px(self, image: Image) -> tuple[int, int]:
        """Width and height, before the crop."""
        height, width = image.shape[:2]
        return (height, width) if self.rotate_deg % 180 else (width, height)

    def uncropped(self, pose: Pose) -> Pose:
        """With each box in the whole upright picture."""
        if self.roi_px is None:
            return pose
        box_px = pose.box_px and (pose.box_px[0] + self.roi_px[0], pose.box_px[1] + self.roi_px[1], *pose.box_px[2:])
        return pose._replace(box_px=box_px, others=tuple(map(self.uncropped, pose.others)))

    def camera(self, camera: Camera) -> Camera:
        width, height = camera.width, camera.height
        fx, fy, cx, cy = camera.intrinsics_px
        p1, p2 = camera.distortion[2:4] or (0, 0)
        for _ in range(self.rotate_deg // 90):
            width, height, fx, fy, cx, cy, p1, p2 = height, width, fy, fx, height - 1 - cy, cx, p2, -p1
        if self.mirror:
            cx, p2 = width - 1 - cx, -p2
        if self.roi_px:
            left, top, roi_width, roi_height = self.roi_px
            if left + roi_width > width or top + roi_height > height:
                raise InputError(f"the region of interest {list(self.roi_px)} leaves the {width}x{height} picture")
            width, height, cx, cy = roi_width, roi_height, cx - left, cy - top
        distortion = camera.distortion and (*camera.distortion[:2], p1, p2, *camera.distortion[4:])
        return Camera(width, height, fx, fy, (cx, cy), distortion)
