"""Poses, status and health over MQTT, and commands back. docs/mqtt.md lists the topics."""

import math
import time
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import MQTTMessage

from ..formats.message import COMMANDS, SCHEMA, Command, Message, to_json
from ..links.broker import Broker, topic
from ..links.mqtt import MqttLink, Retained
from . import home_assistant


def command_in(message: MQTTMessage) -> Command | None:
    """A retained one does not count: it would be obeyed again at every reconnection."""
    return None if message.retain else COMMANDS.get(bytes(message.payload).strip().lower())


class MqttSink:
    def __init__(self, broker: Broker, device: str, discoverable: bool, on_command: Callable[[Command], None]) -> None:
        self._device, self._pose_topic, self._on_command = device, topic(device, "pose"), on_command
        self._summary_due = 0 if discoverable else math.inf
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
        if command := command_in(message):
            self._on_command(command)

    def send(self, message: Message) -> None:
        self.dropped += not self.link.publish(self._pose_topic, message.json)
        for event in message.events:
            record = {"schema": SCHEMA, "run": message.run, "t": message.pose.t, **message.event_record(event)}
            self.link.publish(topic(self._device, "event"), to_json(record))
        if (now := time.monotonic()) >= self._summary_due:
            self._summary_due = now + home_assistant.SUMMARY_EVERY_S
            self.link.publish(topic(self._device, "summary"), home_assistant.summary(message.pose))

    def send_health(self, health: dict[str, Any]) -> None:
        self.link.publish(topic(self._device, "health"), to_json(health))

    def close(self) -> None:
        self.link.close()
