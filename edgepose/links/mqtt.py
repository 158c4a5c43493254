"""A connection to an MQTT broker that mends itself and never queues.

paho's own network thread queues without bound while a broker is stalled. Here the caller writes straight to the
non-blocking socket, and only while the broker is keeping up.
"""

import random
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from ..system.workers import Reconnecting
from .broker import Broker

KEEPALIVE_S = 5
CONNECT_S = 3.0
PROBE_EVERY_S = 0.2
STALLED_S = 0.4  # a probe unanswered for this long stops publishing, so that old poses do not pile up in the kernel
GIVE_UP_S = 3.0
MAX_MESSAGE_BYTES = 1 << 16


class Retained(NamedTuple):
    topic: str
    payload: str


class _FrugalClient(Client):
    """MQTT 3 cannot decline a message, and paho would gather up to 256 MB of one. Cut short, it is ignored."""

    def _sock_recv(self, bufsize: int) -> bytes:
        del self._in_packet["packet"][MAX_MESSAGE_BYTES:]
        return super()._sock_recv(min(bufsize, MAX_MESSAGE_BYTES))


def connect(broker: Broker, client_id: str = "", will: Retained | None = None) -> Client:
    """A client that the broker has accepted. Raises OSError with the reason and the remedy."""
    answers: list[Any] = []
    client = _FrugalClient(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
    client.on_connect = lambda _client, _data, _flags, reason, _properties: answers.append(reason)
    client.connect_timeout = CONNECT_S
    if broker.user:
        client.username_pw_set(broker.user, broker.password)
    if broker.tls:
        client.tls_set_context(broker.tls)
    if will:
        client.will_set(*will, qos=1, retain=True)
    try:
        client.connect(broker.host, broker.port, KEEPALIVE_S)
    except ssl.SSLCertVerificationError as error:
        raise OSError(
            f"its certificate is not trusted ({error.verify_message}): check --mqtt-ca and the name"
        ) from None
    except OSError as error:
        raise OSError(f"{error.strerror or error}: check the address, and that the broker is running") from None
    link: Any = client.socket()
    deadline = time.monotonic() + CONNECT_S
    while not answers and time.monotonic() < deadline and not client.loop(0.1):
        pass
    if not answers or answers[0].is_failure:
        if link is not None:
            link.close()
        if answers:
            raise OSError(f"refused us ({answers[0]}): check the user and the password")
        raise OSError("did not answer: check the port, and whether it needs mqtts:// or a client certificate")
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 32768)
    return client


class MqttLink:
    """`greeting` is published on every connection. `will` is published when it ends, cleanly or not."""

    def __init__(
        self,
        broker: Broker,
        subscriptions: Sequence[str],
        on_message: Callable[[MQTTMessage], None],
        client_id: str = "",
        greeting: Sequence[Retained] = (),
        will: Retained | None = None,
    ) -> None:
        self._broker, self._subscriptions, self._on_message = broker, subscriptions, on_message
        self._client_id, self._greeting, self._will = client_id, greeting, will
        self._client: Client | None = None
        self._lock = threading.Lock()  # held only for calls that do not wait
        self._probed_at: float | None = None
        self._tried = threading.Event()
        # Uneven pauses keep a fleet from returning to a restarted broker all at once.
        self._worker = Reconnecting(str(broker), self._serve, lambda: random.uniform(0.3, 1.0))
        self._worker.start()

    def wait_for_first_try(self) -> None:
        self._tried.wait(2 * CONNECT_S)

    def publish(self, topic: str, payload: bytes | str) -> bool:
        """At most once. False if it was dropped."""
        with self._lock:
            client = self._client
            if client is None or client.want_write() or self._unanswered_s() > STALLED_S:
                return False
            return not client.publish(topic, payload).rc

    def close(self) -> None:
        self._worker.close()

    def _unanswered_s(self) -> float:
        return 0 if self._probed_at is None else time.monotonic() - self._probed_at

    def _answered(self, *_: Any) -> None:
        self._probed_at = None

    def _serve(self) -> None:
        try:
            client = connect(self._broker, self._client_id, self._will)
            client.on_message = lambda _client, _data, message: self._on_message(message)
            client.on_unsubscribe = self._answered
            for pattern in self._subscriptions:
                client.subscribe(pattern)
            for message in self._greeting:
                client.publish(*message, qos=1, retain=True)
            self._client, self._probed_at = client, None
        finally:
            self._tried.set()
        link: Any = client.socket()
        self._worker.trouble.clear()
        try:
            while not self._worker.closing.is_set():
                self._pump(client, link)
            with self._lock:
                if self._will:  # a clean disconnection does not fire it
                    client.publish(*self._will, qos=1, retain=True)
            self._pump(client, link)  # leaving unread data would reset the connection, and could lose the last word
            with self._lock:
                client.disconnect()
        finally:
            with self._lock:
                self._client = None
                if link is not None:
                    link.close()

    def _pump(self, client: Client, link: Any) -> None:
        """Serve the socket for one probe's time."""
        with self._lock:
            if self._probed_at is None:
                # paho has no public ping. A broker must answer this, and it needs no permission.
                self._probed_at = time.monotonic()
                client.unsubscribe("edgepose/probe")
        deadline = time.monotonic() + PROBE_EVERY_S
        while (left_s := deadline - time.monotonic()) > 0:
            if client.socket() is None:
                raise OSError("the connection was lost")
            if not (self._broker.tls and link.pending()):
                select.select([link], [link] if client.want_write() else [], [], left_s)
            with self._lock:
                if client.loop_read() or client.loop_write() or client.loop_misc():
                    raise OSError("the connection was lost")
        if self._unanswered_s() > GIVE_UP_S:
            raise OSError("stopped answering")
