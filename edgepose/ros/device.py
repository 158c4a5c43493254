"""Faces from a device's stream on MQTT."""

import threading
from collections import deque
from collections.abc import Callable

from rclpy.node import Node

from ..client import MqttClient, Record
from ..core.errors import InputError
from ..formats import commands
from ..system.workers import Trouble
from .faces import View, faces_of
from .mount import Mount, in_camera_frame
from .records import read
from .settings import Settings
from .stamps import DeviceClock

_MOUNT_PERIOD_S = 0.02  # sent even if unchanged, since a device that restarts has forgotten it
_POLL_S = 0.1


class DeviceSource:
    def __init__(self, node: Node, settings: Settings, mount: Mount, publish: Callable[[View], None]) -> None:
        self._node, self._mount, self._publish, self._device = node, mount, publish, settings.device
        self._camera_frame = settings.camera_frame or self._own_frame("camera")
        self._clock, self._trouble = DeviceClock(), Trouble(settings.device)
        self._client = MqttClient(
            settings.mqtt,
            settings.device,
            password_file=settings.mqtt_password_file,
            ca=settings.mqtt_ca,
            certificate=settings.mqtt_certificate,
        )
        self._newest: deque[tuple[Record, int]] = deque(maxlen=1)
        self._waiting = node.create_guard_condition(self._take)  # so all the work stays on the executor's thread
        if settings.robot_frame:
            node.create_timer(_MOUNT_PERIOD_S, self._send_mount)
        self._closing, self._reader = threading.Event(), threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _own_frame(self, frame_id: str) -> str:
        return f"{self._node.get_name()}_{frame_id}_optical"

    def _now_ns(self) -> int:
        return self._node.get_clock().now().nanoseconds

    def _read(self) -> None:
        while not self._closing.is_set():
            if (record := self._client.get(_POLL_S)) and record["type"] == "pose":
                self._newest.append((record, self._now_ns()))
                self._waiting.trigger()

    def _take(self) -> None:
        if not self._newest:
            return
        record, came_ns = self._newest.pop()
        try:
            pose, run, frame_id, latency_ms, picture_px = read(record)
        except InputError as error:
            self._trouble.report(error)
            return
        stamp_ns = self._clock.stamp_ns(run, pose.t, latency_ms, came_ns)
        if frame_id == "mount" and (mount_deg := self._mount.degrees(self._camera_frame, stamp_ns)):
            pose, frame_id = in_camera_frame(pose, mount_deg), "camera"
        parent = self._camera_frame if frame_id == "camera" else self._own_frame(frame_id)
        self._publish(View(stamp_ns, parent, faces_of(pose, self._device + run), pose.state == "tracking", picture_px))

    def _send_mount(self) -> None:
        if mount_deg := self._mount.degrees(self._camera_frame, self._now_ns()):
            self._client.send(str(commands.Mount(*mount_deg)))

    def close(self) -> None:
        self._closing.set()
        self._reader.join()
        self._client.close()
