"""Poses, status and health over MQTT, and commands back. docs/mqtt.md lists the topics."""

from collections import deque
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import MQTTMessage

from ..attention.calibration import failure
from ..core.errors import InputError
from ..core.pose import Event
from ..formats.commands import Command, PointError, parse_command
from ..formats.message import SCHEMA, Message, to_json
from ..links.broker import Broker, topic
from ..links.mqtt import MqttLink, Retained
from ..system.workers import Trouble
from . import home_assistant


def command_in(message: MQTTMessage) -> Command | None:
    """A retained one does not count: it would be obeyed again at every reconnection."""
    return None if message.retain else parse_command(bytes(message.payload).decode("ascii", "replace"))


class MqttSink:
    def __init__(self, broker: Broker, device: str, discoverable: bool, on_command: Callable[[Command], None]) -> None:
        self._device, self._pose_topic, self._on_command = device, topic(device, "pose"), on_command
        self._readings = home_assistant.Readings() if discoverable else None
        self._trouble = Trouble("ignoring a command")
        self._refusals: deque[Event] = deque(maxlen=1)
        self.dropped = 0
        status = topic(device, "status")
        self.link = MqttLink(
            broker,
            [topic(device, "command")],
            self._received,
            # A fixed id makes the broker end a dead connection, and fire its will, before the new one says "online".
            client_id=f"edgepose-{device}",
            greeting=[Retained(status, "online"), *(home_assistant.discovery(device) if discoverable else ())],
            will=Retained(status, "offline"),
        )

    def _received(self, message: MQTTMessage) -> None:
        try:
            if command := command_in(message):
                self._on_command(command)
        except InputError as error:
            self._trouble.report(error)
            if isinstance(error, PointError):  # its sender is waiting for an answer
                self._refusals.append(failure(error))

    def send(self, message: Message) -> None:
        self.dropped += not self.link.publish(self._pose_topic, message.json)
        for event in (*message.events, self._refusals.pop()) if self._refusals else message.events:
            record = {"schema": SCHEMA, "run": message.run, "t": message.pose.t, **message.event_record(event)}
            self.link.publish(topic(self._device, "event"), to_json(record))
        for leaf, payload in self._readings.due(message) if self._readings else ():
            self.link.publish(topic(self._device, leaf), payload)

    def send_health(self, health: dict[str, Any]) -> None:
        self.link.publish(topic(self._device, "health"), to_json(health))

    def close(self) -> None:
        self.link.close()
