"""Opening a connection to an MQTT broker, and finding out what it allows."""

import socket
import ssl
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from .broker import Broker

KEEPALIVE_S = 3  # a broker that is silent for twice this is given up
CONNECT_S = 3.0
MAX_MESSAGE_BYTES = 1 << 16
IN_FLIGHT = 10  # the fewest unanswered messages that a common broker, HiveMQ, allows
_UNSENT_BYTES = 1 << 14
V5, V3 = MQTTProtocolVersion.MQTTv5, MQTTProtocolVersion.MQTTv311


class Retained(NamedTuple):
    topic: str
    payload: str


def properties(packet: int, **values: int) -> Properties:
    made = Properties(packet)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(made, name, value)
    return made


def _serve_until(client: Client, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + CONNECT_S
    while not condition() and time.monotonic() < deadline and not client.loop(0.1):
        pass


def _attempt(
    broker: Broker, version: MQTTProtocolVersion, client_id: str, will: Retained | None, session_s: int
) -> tuple[Client, Any]:
    """A client, and the broker's answer if it gave one."""
    answers: list[Any] = []
    client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=version, reconnect_on_failure=False)
    client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.append(reason)
    client.connect_timeout, client.max_inflight_messages = CONNECT_S, IN_FLIGHT
    if broker.user:
        client.username_pw_set(broker.user, broker.password)
    if broker.tls:
        client.tls_set_context(broker.tls)
    if will:
        client.will_set(*will, qos=1, retain=True)
    terms = properties(PacketTypes.CONNECT, MaximumPacketSize=MAX_MESSAGE_BYTES, SessionExpiryInterval=session_s)
    options: dict[str, Any] = {"clean_start": not session_s, "properties": terms} if version == V5 else {}
    try:
        client.connect(broker.host, broker.port, KEEPALIVE_S, **options)
    except ssl.SSLCertVerificationError as error:
        raise OSError(
            f"its certificate is not trusted ({error.verify_message}): check --mqtt-ca and the name"
        ) from None
    except OSError as error:
        raise OSError(f"{error.strerror or error}: check the address, and that the broker is running") from None
    link: Any = client.socket()
    _serve_until(client, lambda: answers)
    if link is not None and (not answers or answers[0].is_failure):
        link.close()
    return client, answers[0] if answers else None


def connect(broker: Broker, client_id: str = "", will: Retained | None = None, session_s: int = 0) -> Client:
    """A client that the broker has accepted. Raises OSError with the reason and the remedy.

    Over MQTT 5, the broker keeps its messages for `session_s` after a break.
    """
    client, answer = _attempt(broker, V5, client_id, will, session_s)
    # An older broker says that it does not know the version, or just hangs up.
    if answer == "Unsupported protocol version" if answer else client.socket() is None:
        client, answer = _attempt(broker, V3, client_id, will, session_s)
    if answer is None:
        raise OSError("did not answer: check the port, and whether it needs mqtts:// or a client certificate")
    if answer.is_failure:
        raise OSError(f"refused us ({answer}): check the user and the password")
    link: Any = client.socket()
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):  # bounds what waits in the kernel, but not what is on a long way
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _UNSENT_BYTES)
    return client


def refusal(action: str, topic: str) -> str:
    return f"does not let us {action} {topic}: allow that in its ACL"


def refusals(client: Client, written: list[str], read: str) -> list[str]:
    """What the broker refuses, by an empty message on each topic. MQTT 3.1.1 reports no refused publication."""
    answers: dict[int | None, bool] = {}
    heard: list[object] = []
    client.on_publish = lambda _c, _d, mid, reason, _p: answers.__setitem__(mid, reason.is_failure)
    client.on_subscribe = lambda _c, _d, mid, reasons, _p: answers.__setitem__(mid, reasons[0].is_failure)
    client.on_message = lambda _c, _d, message: heard.append(message)
    subscription = client.subscribe(read)[1]
    echo, *mids = (client.publish(topic, qos=1).mid for topic in (read, *written))
    _serve_until(client, lambda: len(answers) == len(mids) + 2 and (heard or answers[echo] or answers[subscription]))
    # mosquitto grants any subscription, and then passes on nothing.
    deaf = answers.get(subscription) or (client.protocol == V5 and answers.get(echo) is False and not heard)
    refused = [refusal("write", topic) for topic, mid in zip(written, mids, strict=True) if answers.get(mid)]
    return refused + [refusal("read", read)] * bool(deaf)
