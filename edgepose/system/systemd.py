"""Tell systemd that the service is ready, and that its frame loop still turns."""

import os
import socket
import time
from contextlib import suppress


class Notifier:
    """Does nothing when systemd is not listening."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) if address else None
        self._every_s = min(int(os.environ.get("WATCHDOG_USEC", 4_000_000)) / 4e6, 1.0)
        self._due = 0.0

    def send(self, text: str) -> None:
        if self._socket is not None:
            with suppress(OSError):  # a missed ping is systemd's to judge
                self._socket.sendto(text.encode(), socket.MSG_DONTWAIT, self._address)

    def turn(self, state: str) -> None:
        """Call from the frame loop, and from nowhere else: a hung loop must starve the watchdog."""
        if (now := time.monotonic()) >= self._due:
            self._due = now + self._every_s
            self.send(f"WATCHDOG=1\nSTATUS={state}")

    def close(self) -> None:
        self.send("STOPPING=1")
        if self._socket is not None:
            self._socket.close()
