"""What a camera turned towards a face would see: off to the side of a wide lens, a plain crop is stretched."""

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera


def aimed_crop(
    picture: Image, camera: Camera, camera_from_crop: Floats, focal_px: float, side_px: int, most_samples: int = 4
) -> Image:
    oversample = min(max(round(camera.focal_px / focal_px), 1), most_samples)
    side = side_px * oversample
    middle = (side - 1) / 2
    fine_px = focal_px * oversample
    if any(camera.distortion):
        crop_matrix = np.array([[fine_px, 0, middle], [0, fine_px, middle], [0, 0, 1]])
        xs, ys = cv2.initUndistortRectifyMap(
            camera.matrix, np.array(camera.distortion), camera_from_crop.T, crop_matrix, (side, side), cv2.CV_32FC1
        )
        crop = cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    else:
        picture_from_crop = camera.matrix @ camera_from_crop @ ((1, 0, -middle), (0, 1, -middle), (0, 0, fine_px))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        crop = cv2.warpPerspective(picture, picture_from_crop, (side, side), None, flags, cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (side_px, side_px), interpolation=cv2.INTER_AREA) if oversample > 1 else crop


def mean_luma(picture: Image) -> float:
    return sum(cv2.mean(picture)) / (1 if picture.ndim == 2 else picture.shape[2])
