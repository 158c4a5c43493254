"""Raspberry Pi camera modules, through picamera2."""

import logging
import os
import time
from typing import Any

import cv2

from ..core.camera import Camera
from .frame import REPEAT_LIMIT_S, CameraSettings, Frame, StuckCameraError

_MANUAL_FOCUS, _MANUAL_FLICKER = 0, 1
# The official modules' nominal focal lengths, in sensor pixels. The HQ and global-shutter ones take any lens.
_FOCAL_PX = {"ov5647": 2571, "imx219": 2714, "imx708": 3386, "imx708_wide": 1964, "imx500": 3058}


def widest_mode(modes: list[dict[str, Any]], settings: CameraSettings) -> dict[str, Any]:
    """Of the sensor modes that are fast enough, the one that sees most: left alone, a small picture zooms in."""
    fps = min(settings.fps, max(mode["fps"] for mode in modes))

    def merit(mode: dict[str, Any]) -> tuple[float, ...]:
        width, height = mode["size"]
        large_enough = width >= settings.width and height >= settings.height
        return mode["crop_limits"][2] * mode["crop_limits"][3], large_enough, -width * height, mode["bit_depth"]

    return max((mode for mode in modes if mode["fps"] >= fps), key=merit)


def _controls(settings: CameraSettings, offered: dict[str, Any]) -> dict[str, Any]:
    frame_us = round(1e6 / settings.fps)
    wanted = {
        "FrameDurationLimits": (frame_us, frame_us),
        "ExposureTime": settings.exposure_ms and round(1000 * settings.exposure_ms),
        "AnalogueGain": settings.gain,
        "ExposureValue": settings.exposure_stops,
        "AeFlickerMode": settings.mains_hz and _MANUAL_FLICKER,
        "AeFlickerPeriod": settings.mains_hz and round(1e6 / (2 * settings.mains_hz)),  # lamps peak twice a cycle
        "AfMode": _MANUAL_FOCUS,  # autofocus hunts, and changes the focal length as it does
        "LensPosition": 1 / settings.focus_m,
    }
    return {name: value for name, value in wanted.items() if value is not None and name in offered}


def _opened(camera_class: Any, number: int) -> Any:
    # libcamera lists the cameras once in a process, so one that was late is never found.
    if number >= len(camera_class.global_camera_info()):
        raise StuckCameraError(
            "not found: check the ribbon cable with the power off, then `rpicam-hello --list-cameras`"
        )
    camera = camera_class.__new__(camera_class)  # in two steps, to reach the pipe that a failed one leaves open
    try:
        camera.__init__(number)
    except RuntimeError as error:
        if not getattr(camera, "is_open", False):
            camera.notifymeread.close()
            os.close(camera.notifyme_w)
        cause: BaseException = error  # picamera2's own message is the same for every cause
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        raise StuckCameraError(f"cannot be opened ({cause}): is another program using it?") from None
    return camera


class PiCapture:
    repeat_limit_s = REPEAT_LIMIT_S

    def __init__(self, number: int, settings: CameraSettings) -> None:
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "ERROR")
        try:
            import picamera2
        except (ImportError, ValueError) as error:  # ValueError: it was compiled for another numpy
            raise OSError(f"picamera2 does not load ({error}): run `edgepose doctor`") from error
        logging.getLogger("picamera2").setLevel(logging.CRITICAL)  # it logs what it raises, at every retry
        self._timeout_s = settings.timeout_s  # without one, a capture blocks for ever once libcamera has given up
        self._mapped_array, self._camera = picamera2.MappedArray, _opened(picamera2.Picamera2, number)
        try:
            self._start(settings)
        except BaseException:
            self.close()
            raise

    def _start(self, settings: CameraSettings) -> None:
        camera = self._camera
        modes = [mode for mode in camera.sensor_modes if "crop_limits" in mode]  # reading them reconfigures it
        if not modes:
            raise OSError("is a USB camera: give its /dev/v4l/by-id path as the source")
        mode = widest_mode(modes, settings)
        camera.configure(
            camera.create_video_configuration(
                main={"format": "YUV420", "size": (settings.width, settings.height)},
                sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
                buffer_count=4,
                controls=_controls(settings, camera.camera_controls),
            )
        )
        self._width, self._height = camera.camera_configuration()["main"]["size"]
        self._focal_px = _FOCAL_PX.get(camera.camera_properties["Model"].removesuffix("_noir"))
        self._sensor_px = camera.camera_properties["PixelArraySize"]
        camera.start()

    def _lens(self, crop: tuple[int, int, int, int] | None) -> Camera | None:
        if self._focal_px is None or crop is None:
            return None
        left, top, width, height = crop
        centre_px = self._sensor_px[0] / 2 - left - 0.5, self._sensor_px[1] / 2 - top - 0.5
        return Camera(width, height, self._focal_px, centre_px=centre_px).resized(self._width, self._height)

    def read(self) -> Frame:
        try:
            request = self._camera.capture_request(wait=self._timeout_s)
        except TimeoutError:
            raise StuckCameraError("has stalled: check the ribbon cable") from None
        try:
            metadata = request.get_metadata()
            with self._mapped_array(request, "main", write=False) as mapped:
                planes = mapped.array.copy()  # rows of the camera's stride: luma, then the two chroma planes
        finally:
            request.release()
        now, width = time.monotonic(), self._width
        # The stamp marks the end of the first row's exposure.
        t = metadata.get("SensorTimestamp", 0) / 1e9 - metadata.get("ExposureTime", 0) / 2e6
        return Frame(
            planes[: self._height, :width],
            t if 0 <= now - t < self._timeout_s else now,
            self._lens(metadata.get("ScalerCrop")),
            lambda: cv2.cvtColor(planes, cv2.COLOR_YUV2BGR_I420)[:, :width],
        )

    def close(self) -> None:
        self._camera.cancel_all_and_flush()  # a capture that timed out is still queued, and would hold up the stop
        self._camera.close()
