"""A stand-in for picamera2 with a Camera Module 2, written from the source of picamera2 0.3.38.

It shows the picture at $PICTURE, or that folder's pictures in turn, at $SPEED times the frame rate, and stalls while
they are missing. It has the real one's traps: padded rows, a zoomed-in default mode, few buffers, frames thrown away
at the start, a timed-out capture that stays queued, and a pipe that a failed opening leaves open.
"""

import os
import time
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

STRIDE = 768
STARTUP_FRAMES = 7
CONTROLS = "FrameDurationLimits ExposureTime AnalogueGain ExposureValue AeFlickerMode AeFlickerPeriod"
PROPERTIES = {"Model": "imx219", "PixelArraySize": (3280, 2464)}
MODES = [
    {"size": (640, 480), "bit_depth": 10, "fps": 103.33, "crop_limits": (1000, 752, 1280, 960)},
    {"size": (1640, 1232), "bit_depth": 10, "fps": 41.85, "crop_limits": (0, 0, 3280, 2464)},
    {"size": (1920, 1080), "bit_depth": 10, "fps": 47.57, "crop_limits": (680, 692, 1920, 1080)},
    {"size": (3280, 2464), "bit_depth": 10, "fps": 21.19, "crop_limits": (0, 0, 3280, 2464)},
]


@cache
def _pictures(name):
    pictures = [cv2.imread(str(path)) for path in sorted(Path(name).glob("*.png")) or [name]]
    padded = (np.pad(picture, ((0, 0), (0, STRIDE - picture.shape[1]), (0, 0))) for picture in pictures)
    return cycle([cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420) for picture in padded])


@contextmanager
def MappedArray(request, stream, reshape=True, write=True):
    yield SimpleNamespace(array=request.planes)


class Picamera2:
    in_use = False
    sensor_modes = MODES
    camera_properties = PROPERTIES

    @staticmethod
    def global_camera_info():
        return [{"Model": "imx219", "Num": 0}]

    def __init__(self, camera_num=0):
        reading, self.notifyme_w = os.pipe()
        self.notifymeread, self.is_open = os.fdopen(reading, "rb"), False
        if Picamera2.in_use:
            cause = RuntimeError("Failed to acquire camera: Device or resource busy")
            raise RuntimeError("Camera __init__ sequence did not complete.") from cause
        Picamera2.in_use, self.is_open, self.held, self.job_queued = True, True, 0, False
        self.frames_to_wait, self.noise = STARTUP_FRAMES + 1, np.random.default_rng(0)
        self.camera_controls = dict.fromkeys(CONTROLS.split())

    def create_video_configuration(self, main, buffer_count, controls, sensor):
        return {
            "main": {**main, "stride": STRIDE},
            "buffer_count": buffer_count,
            "controls": controls,
            "sensor": sensor,
        }

    def configure(self, camera_config):
        if unknown := set(camera_config["controls"]) - set(self.camera_controls):
            raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
        self.config = camera_config
        self.mode = next(mode for mode in self.sensor_modes if mode["size"] == camera_config["sensor"]["output_size"])

    def camera_configuration(self):
        return self.config

    def start(self):
        assert self.config["main"]["format"] == "YUV420"

    def capture_request(self, wait):
        controls = self.config["controls"]
        due_s, self.frames_to_wait = self.frames_to_wait * controls["FrameDurationLimits"][0] / 1e6, 1
        time.sleep(due_s / float(os.environ.get("SPEED", 1)))
        if due_s > wait or self.held >= self.config["buffer_count"] or not Path(os.environ["PICTURE"]).exists():
            self.job_queued = True
            time.sleep(wait)
            raise TimeoutError
        planes = next(_pictures(os.environ["PICTURE"])).copy()
        if "EMPTY" in os.environ and Path(os.environ["EMPTY"]).exists():  # while it does, nobody is there
            planes[:] = 128
        planes[0] ^= self.noise.integers(2, size=STRIDE, dtype=np.uint8)  # one row of it is quick to make
        metadata = {
            "SensorTimestamp": time.monotonic_ns() - 20_000_000,
            "ExposureTime": controls.get("ExposureTime", 10_000),
            "ScalerCrop": self.mode["crop_limits"],
        }
        self.held += 1

        def release():
            self.held -= 1
            planes.fill(0)

        return SimpleNamespace(planes=planes, get_metadata=lambda: metadata, release=release)

    def cancel_all_and_flush(self):
        self.job_queued = False

    def close(self):
        while self.job_queued:
            time.sleep(1)
        Picamera2.in_use = self.is_open = False
        self.notifymeread.close()
        os.close(self.notifyme_w)
