"""A route to a broker on loopback, which can be made slow, or made to speak only MQTT 3.1.1."""

import math
import queue
import socket
import threading
import time
from contextlib import suppress

_UNKNOWN_VERSION = b"\x20\x02\x00\x01"


class Relay:
    """An `old` one answers MQTT 5 as older brokers do: with "refuse", or with "hang up"."""

    def __init__(self, port: int, old: str | None = None) -> None:
        self._port, self._old, self.round_trip_s = port, old, 0.0
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"mqtt://127.0.0.1:{self._server.getsockname()[1]}"
        self._links: list[socket.socket] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._join, args=self._server.accept()[:1], daemon=True).start()

    def _join(self, near: socket.socket) -> None:
        with near, suppress(OSError), socket.create_connection(("127.0.0.1", self._port)) as far:
            if self._old and b"MQTT\x05" in near.recv(1024, socket.MSG_PEEK):
                near.recv(1024)
                near.sendall(_UNKNOWN_VERSION * (self._old == "refuse"))
                return
            self._links = [near, far]
            back = threading.Thread(target=self._carry, args=(far, near), daemon=True)
            back.start()
            self._carry(near, far)
            back.join()

    def _carry(self, source: socket.socket, target: socket.socket) -> None:
        on_the_way: queue.Queue[tuple[float, bytes]] = queue.Queue()
        sending_since = math.inf

        def hand_over() -> None:
            nonlocal sending_since
            data = b"?"
            while data:
                due, data = on_the_way.get()
                time.sleep(max(due - time.monotonic(), 0))
                sending_since = time.monotonic()
                with suppress(OSError):
                    target.sendall(data) if data else target.shutdown(socket.SHUT_RDWR)
                sending_since = math.inf

        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        (thread := threading.Thread(target=hand_over, daemon=True)).start()
        with suppress(OSError):
            while data := source.recv(65536):
                on_the_way.put((time.monotonic() + self.round_trip_s / 2, data))
                while time.monotonic() > sending_since + 0.2:  # a full far end holds the near one up
                    time.sleep(0.001)
        on_the_way.put((0, b""))
        thread.join()

    def cut(self) -> None:
        """Break the latest connection."""
        for link in self._links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.cut()
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
