"""Faces tracked here, in an image topic."""

import logging
import secrets
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from ..core.camera import Camera
from ..core.errors import InputError
from ..formats.bundle import Bundle
from ..sources.lens import Lens
from ..system.workers import Trouble
from ..tracking.tracker import Tracker
from .faces import View, faces_of
from .mount import Mount, in_camera_frame
from .pictures import calibration_of, picture_of
from .settings import Settings
from .stamps import nanoseconds

_NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)  # it hears reliable publishers too
_log = logging.getLogger(__name__)


class ImageSource:
    def __init__(self, node: Node, settings: Settings, mount: Mount, publish: Callable[[View], None]) -> None:
        assert settings.bundle is not None
        self._node, self._settings, self._mount, self._publish = node, settings, mount, publish
        self._bundle = Bundle.load(settings.bundle)
        # Bad settings are refused now, and not at the first picture.
        self._start(Lens(fov_deg=settings.fov_deg).camera(640, 480)[0])
        self._camera: Camera | None = None
        self._info: CameraInfo | None = None
        topic = node.create_subscription(Image, settings.image, self._received, _NEWEST).topic_name
        folder, _, leaf = topic.rpartition("/")
        self._rectified, self._trouble = "rect" in leaf.split("_"), Trouble(topic)
        self._info_topic = node.create_subscription(
            CameraInfo, f"{folder}/camera_info", self._described, _NEWEST
        ).topic_name

    def _start(self, camera: Camera) -> None:
        settings, self._run = self._settings, secrets.token_hex(6)
        self._tracker = Tracker(
            self._bundle, camera, max_faces=settings.max_faces, remember_s=settings.remember_s, background=True
        )

    def _described(self, info: CameraInfo) -> None:
        self._info = info

    def _received(self, image: Image) -> None:
        try:
            view = self._view(image)
        except InputError as error:
            self._trouble.report(error)
        else:
            self._trouble.clear()
            self._publish(view)

    def _view(self, image: Image) -> View:
        picture, size_px = picture_of(image), (image.width, image.height)
        self._suit_lens(*size_px)
        stamp_ns = nanoseconds(image.header.stamp) or self._node.get_clock().now().nanoseconds
        parent = self._settings.camera_frame or image.header.frame_id
        if not parent:
            raise InputError("the images have no frame_id: set camera_frame")
        mount_deg = self._mount.degrees(parent, stamp_ns)
        pose = self._tracker.update(picture, stamp_ns / 1e9, mount_deg=mount_deg)
        faces = faces_of(in_camera_frame(pose, mount_deg) if mount_deg else pose, self._run)
        return View(stamp_ns, parent, faces, pose.state == "tracking", size_px, picture)

    def _suit_lens(self, width: int, height: int) -> None:
        if self._settings.fov_deg is not None:
            lens = Lens(fov_deg=self._settings.fov_deg)
        elif self._info is not None:
            lens = Lens(calibration=calibration_of(self._info, self._rectified))
        else:
            raise InputError(f"waiting for {self._info_topic}; if there is none, set fov_deg")
        camera, origin = lens.camera(width, height)
        if camera != self._camera:
            self._start(camera)
            self._camera = camera
            origin = "assumed; calibrate the camera, or set fov_deg" if lens == Lens() else origin
            _log.info("%dx%d, focal length %.0f px (%s)", width, height, camera.focal_px, origin)
