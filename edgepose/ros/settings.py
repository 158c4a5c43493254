"""The node's parameters. docs/ros.md lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from types import NoneType
from typing import Self, get_args
from urllib.parse import urlsplit

from ..core.errors import InputError
from ..core.tuning import REMEMBER_S


@dataclass(frozen=True)
class Settings:
    mqtt: str = ""
    device: str = ""
    mqtt_password_file: Path | None = None
    mqtt_ca: Path | None = None
    mqtt_certificate: Path | None = None
    bundle: Path | None = None
    image: str = "image"
    fov_deg: float | None = None
    max_faces: int = 4
    remember_s: float = REMEMBER_S
    camera_frame: str = ""
    robot_frame: str = ""

    def __post_init__(self) -> None:
        if bool(self.mqtt) == bool(self.bundle) or bool(self.mqtt) != bool(self.device):
            raise InputError(
                "set mqtt and device to read a device, or else bundle to track an image topic: "
                "--ros-args -p mqtt:=mqtt://broker -p device:=door"
            )
        try:
            password = urlsplit(self.mqtt).password
        except ValueError:
            raise InputError("mqtt must be a URL such as mqtt://broker") from None
        if password:
            raise InputError("every node can read a parameter, so give the password in mqtt_password_file")

    @classmethod
    def of(cls, parameters: Mapping[str, object]) -> Self:
        """ROS guesses a value's type from its text, so a device may come as a number, and 70 as an integer."""
        values = {}
        for field in fields(cls):
            if (value := parameters.get(field.name)) not in (None, ""):
                kind = next(each for each in (*get_args(field.type), field.type) if each is not NoneType)
                assert callable(kind)
                try:
                    values[field.name] = kind(str(value))
                except ValueError:
                    raise InputError(f"{field.name} must be a {'whole ' * (kind is int)}number") from None
        return cls(**values)
