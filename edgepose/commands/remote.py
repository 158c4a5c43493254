"""`edgepose listen`, `recentre` and `calibrate`: the consumer's end."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from ..attention import calibration
from ..client import MqttClient, SerialClient
from ..core.errors import InputError
from ..formats.commands import Calibrate, checked_point
from ..formats.message import to_json
from ..service import centring
from ..service.config import Config
from ..system.files import refuse_overwriting
from .report import recording

_ROUND_TRIPS_S = 2.5  # ours to the broker and the device's, on a slow route


def _client(config: Config, own_device: bool, poses: bool = True) -> MqttClient | SerialClient:
    """`own_device` says that `config` is the service's, whose end of the serial line is not for reading."""
    if config.mqtt:
        return MqttClient(
            config.mqtt,
            config.device_name if own_device else config.device,
            password_file=config.mqtt_password_file,
            ca=config.mqtt_ca,
            certificate=config.mqtt_certificate,
            poses=poses,
        )
    if config.serial and not own_device:
        return SerialClient(config.serial, config.serial_baud)
    raise InputError("give --mqtt URL or --serial PORT, or a --config file that names a broker")


def listen(config: Config, own_device: bool, count: int | None) -> None:
    with _client(config, own_device) as client:
        for number, record in enumerate(client, 1):
            print(to_json(record), flush=True)
            if number == count:
                return


def record_visits(config: Config, config_file: Path | None, count: int | None, path: Path) -> None:
    refuse_overwriting([path], [config_file, config.mqtt_password_file, config.mqtt_ca, config.mqtt_certificate])
    with _client(config, config_file is not None, poses=False) as client:
        recording.prepare(path)
        logging.info("recording visits in %s", path)
        for number, record in enumerate(recording.needed(client, config.device), 1):
            recording.append(path, record)
            if number == count:
                return


def _carry_out(config: Config, own_device: bool, command: str, patience_s: float, done: str, failed: str = "") -> int:
    """Send a command, and wait for the event that says how it went."""
    reason = "the device did not confirm: check that it is running and that it is tracking a face"
    with _client(config, own_device) as client:
        deadline = time.monotonic() + patience_s + _ROUND_TRIPS_S
        sent = client.send(command)
        while sent and (left_s := deadline - time.monotonic()) > 0:
            record = client.get(left_s) or {}
            if record.get("event") == done:
                return 0
            if record.get("event") == failed:
                reason = f"the device refused: {record.get('reason', 'its log says why')}"
                break
    logging.error("%s", reason)
    return 1


def recentre(config: Config, own_device: bool, reset: bool) -> int:
    command, done = ("reset", "reset") if reset else ("recentre", "recentred")
    return _carry_out(config, own_device, command, centring.PATIENCE_S, done)


def calibrate(config: Config, own_device: bool, screen_xy: Sequence[str], reset: bool) -> int:
    if reset and screen_xy:
        raise InputError("give a point or --reset, not both")
    command = Calibrate("screen", *checked_point(screen_xy)) if screen_xy else Calibrate("reset" if reset else "camera")
    done = "calibration_reset" if reset else "calibrated"
    return _carry_out(config, own_device, str(command), calibration.PATIENCE_S, done, "calibration_failed")
