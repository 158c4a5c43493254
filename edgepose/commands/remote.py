"""`edgepose listen` and `edgepose recentre`: the consumer's end."""

import logging
import time

from ..client import MqttClient, SerialClient
from ..core.errors import InputError
from ..formats.message import to_json
from ..service.centring import PATIENCE_S
from ..service.config import Config


def _client(config: Config, own_device: bool) -> MqttClient | SerialClient:
    """`own_device` says that `config` is the service's, whose end of the serial line is not for reading."""
    if config.mqtt:
        return MqttClient(
            config.mqtt,
            config.device_name if own_device else config.device,
            password_file=config.mqtt_password_file,
            ca=config.mqtt_ca,
            certificate=config.mqtt_certificate,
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


def recentre(config: Config, own_device: bool, reset: bool) -> int:
    with _client(config, own_device) as client:
        deadline = time.monotonic() + PATIENCE_S + 1
        if client.send("reset" if reset else "recentre"):
            while (left_s := deadline - time.monotonic()) > 0:
                record = client.get(left_s) or {}
                if record.get("event") == ("reset" if reset else "recentred"):
                    return 0
    logging.error("the device did not confirm: check that it is running and that it is tracking a face")
    return 1
