"""Home Assistant discovery. Its entities read a slow summary: it records every change, and would drown in poses."""

from ..core.pose import Pose
from ..formats.message import to_json
from ..links.broker import topic
from ..links.mqtt import Retained

SUMMARY_EVERY_S = 1.0
_ANGLES = ("yaw", "pitch", "roll")


def summary(pose: Pose) -> str:
    angles = pose.yaw_deg, pose.pitch_deg, pose.roll_deg
    rounded = {f"{name}_deg": angle and round(angle) for name, angle in zip(_ANGLES, angles, strict=True)}
    return to_json({"state": pose.state, **rounded})


def discovery(device: str) -> list[Retained]:
    def reading(template: str, **more: str) -> dict[str, str]:
        return {"state_topic": topic(device, "summary"), "value_template": "{{ " + template + " }}", **more}

    present = reading("'ON' if value_json.state == 'tracking' else 'OFF'", device_class="occupancy")
    entities = [
        ("binary_sensor", "face", present),
        ("sensor", "state", reading("value_json.state")),
        *(("sensor", name, reading(f"value_json.{name}_deg", unit_of_measurement="°")) for name in _ANGLES),
        ("button", "recentre", {"command_topic": topic(device, "command"), "payload_press": "recentre"}),
    ]
    shared = {
        "availability_topic": topic(device, "status"),
        "device": {"identifiers": [f"edgepose_{device}"], "name": f"edgepose {device}"},
    }
    return [
        Retained(
            f"homeassistant/{component}/edgepose_{device}/{name}/config",
            to_json({"name": name.capitalize(), "unique_id": f"edgepose_{device}_{name}", **shared, **config}),
        )
        for component, name, config in entities
    ]
