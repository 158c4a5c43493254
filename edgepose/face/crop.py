"""What a camera turned towards a face would see: off to the side of a wide lens, a plain crop is stretched."""

import cv2
import numpy as np

from ..core.arrays import Floats, Image
from ..core.camera import Camera


def aimed_crop(picture: Image, camera: Camera, camera_from_crop: Floats, focal_px: float, side_px: int) -> Image:
    oversample = min(max(round(camera.focal_px / focal_px), 1), 4)
    side = side_px * oversample
    middle = (side - 1) / 2
    crop_matrix = np.array([[focal_px * oversample, 0, middle], [0, focal_px * oversample, middle], [0, 0, 1]])
    xs, ys = cv2.initUndistortRectifyMap(
        camera.matrix, np.array(camera.distortion), camera_from_crop.T, crop_matrix, (side, side), cv2.CV_32FC1
    )
    crop = cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (side_px, side_px), interpolation=cv2.INTER_AREA)
