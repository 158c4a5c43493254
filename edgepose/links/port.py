"""A serial port that is reopened when it is unplugged, and that never makes a writer wait."""

import errno
import os
import termios
import threading
import time
from collections.abc import Callable
from typing import Any

import serial

from ..formats.frames import Decoder
from ..system.workers import Reconnecting

DEFAULT_BAUD = 115200
_BITS_A_BYTE = 10  # 8N1
_MAX_BACKLOG_S = 0.01
_STUCK_BYTES = 256


def open_port(path: str, baud: int) -> serial.Serial:
    """Raises OSError with the reason and the remedy."""
    try:
        return serial.Serial(path, baud, timeout=0.1, exclusive=True)
    except (serial.SerialException, ValueError) as error:
        remedies = {
            errno.ENOENT: "not plugged in: `ls /dev/serial/by-id` lists USB ports; firmware_cfg/ enables the Pi's own",
            errno.EACCES: "no permission: add this user to the dialout group",
            errno.EAGAIN: "in use by another program",
        }
        raise OSError(remedies.get(getattr(error, "errno", 0), f"is not a serial port for {baud} baud")) from None


class SerialLink:
    def __init__(self, path: str, baud: int, on_frame: Callable[[dict[str, Any]], None]) -> None:
        self._path, self._baud, self._on_frame = path, baud, on_frame
        self._port: serial.Serial | None = None
        self._lock, self._tried = threading.Lock(), threading.Event()
        self._idle_at = 0.0  # when the line will have carried all that was written
        self._worker = Reconnecting(f"serial port {path}", self._serve)
        self._worker.start()

    def wait_for_first_try(self) -> None:
        self._tried.wait(2)

    def duration_s(self, data: bytes) -> float:
        return len(data) * _BITS_A_BYTE / self._baud

    @property
    def busy(self) -> bool:
        """Whether more data would wait behind the last. The driver's buffer holds seconds' worth, so ask this first."""
        return self._idle_at - time.monotonic() > _MAX_BACKLOG_S

    def write(self, data: bytes) -> bool:
        """False if it was dropped."""
        with self._lock:
            if self._port is None:
                return False
            try:
                if self._port.out_waiting > _STUCK_BYTES:
                    self._port.reset_output_buffer()
                try:
                    # pyserial's write spins or blocks on a full buffer; its descriptor does not.
                    whole = os.write(self._port.fileno(), data) == len(data)
                except BlockingIOError:
                    whole = False
                if not whole:  # nobody is reading: what waits is stale
                    self._port.reset_output_buffer()
            except (OSError, termios.error):  # unplugged; the reader notices too, and reopens it
                return False
            self._idle_at = max(self._idle_at, time.monotonic()) + self.duration_s(data)
            return whole

    def close(self) -> None:
        self._worker.close()

    def _serve(self) -> None:
        try:
            self._port = port = open_port(self._path, self._baud)
        finally:
            self._tried.set()
        self._worker.trouble.clear()
        decoder = Decoder()
        try:
            while not self._worker.closing.is_set():
                for frame in decoder.feed(port.read(max(port.in_waiting, 1))):
                    self._on_frame(frame)
        except OSError:
            raise OSError("was unplugged") from None
        finally:
            with self._lock:
                self._port = None
            port.close()
