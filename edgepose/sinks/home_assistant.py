"""Home Assistant discovery. Its entities read a slow summary: it records every change, and would drown in poses."""

import time
from collections.abc import Iterator
from typing import Any

from ..core.pose import Pose
from ..formats.message import Message, to_json
from ..links.broker import topic
from ..links.handshake import Retained

SUMMARY_EVERY_S = 1.0
_ANGLES = ("yaw", "pitch", "roll")
_FLAGS = ("looking", "speaking", "eyes_shut")
_GESTURES = ("nod", "shake")


class Readings:
    """What the entities read. Blinks are left out: there are a thousand in an hour."""

    def __init__(self) -> None:
        self._summary_due = 0.0
        self._kept_shut: set[int] = set()  # by the events, since a sample of `eyes` would catch blinks

    def due(self, message: Message) -> Iterator[tuple[str, str]]:
        """The last part of a topic, and its payload."""
        for event, record in zip(message.events, message.event_records, strict=True):
            if event.name == "eyes_shut":
                self._kept_shut.add(event.track)
            elif event.name == "eyes_opened":
                self._kept_shut.discard(event.track)
            elif event.name in _GESTURES:
                yield "gesture", to_json({"event_type": event.name, **record})
        if (now := time.monotonic()) >= self._summary_due:
            self._summary_due = now + SUMMARY_EVERY_S
            yield "summary", self._summary(message.pose)

    def _summary(self, pose: Pose) -> str:
        angles = pose.yaw_deg, pose.pitch_deg, pose.roll_deg
        rounded = {f"{name}_deg": angle and round(angle) for name, angle in zip(_ANGLES, angles, strict=True)}
        flags = bool(pose.looking), bool(pose.speaking), pose.track in self._kept_shut
        return to_json({"state": pose.state, **rounded, **dict(zip(_FLAGS, flags, strict=True))})


def discovery(device: str) -> list[Retained]:
    def reading(template: str, **more: str) -> dict[str, str]:
        return {"state_topic": topic(device, "summary"), "value_template": "{{ " + template + " }}", **more}

    present = reading("'ON' if value_json.state == 'tracking' else 'OFF'", device_class="occupancy")
    entities: list[tuple[str, str, dict[str, Any]]] = [
        ("binary_sensor", "face", present),
        ("sensor", "state", reading("value_json.state")),
        *(("sensor", name, reading(f"value_json.{name}_deg", unit_of_measurement="°")) for name in _ANGLES),
        *(("binary_sensor", name, reading(f"'ON' if value_json.{name} else 'OFF'")) for name in _FLAGS),
        ("event", "gesture", {"state_topic": topic(device, "gesture"), "event_types": _GESTURES}),
        ("button", "recentre", {"command_topic": topic(device, "command"), "payload_press": "recentre"}),
    ]
    shared = {
        "availability_topic": topic(device, "status"),
        "device": {"identifiers": [f"edgepose_{device}"], "name": f"edgepose {device}"},
    }
    return [
        Retained(
            f"homeassistant/{component}/edgepose_{device}/{name}/config",
            to_json(
                {
                    "name": name.replace("_", " ").capitalize(),
                    "unique_id": f"edgepose_{device}_{name}",
                    **shared,
                    **config,
                }
            ),
        )
        for component, name, config in entities
    ]
