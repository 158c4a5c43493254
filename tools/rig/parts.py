"""Real parts for the tests and benchmarks: a mosquitto on loopback, a serial line, and the running service."""

import getpass
import json
import os
import pty
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edgepose.formats.frames import Decoder

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
Result = TypeVar("Result")


def program(name: str) -> str:
    return str(Path(sys.executable).with_name(name))


def until(condition: Callable[[], Result], timeout_s: float = 20) -> Result:
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {timeout_s} s")
        time.sleep(0.01)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Mosquitto:
    """`settings` are lines of mosquitto.conf for the listener at `url`. A second, open one serves `Subscriber`."""

    def __init__(self, folder: Path, *settings: str) -> None:
        self.port, self.open_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._config = folder / "mosquitto.conf"
        lines = [f"user {getpass.getuser()}", "per_listener_settings true", "set_tcp_nodelay true"]
        lines += [f"listener {self.port} 127.0.0.1", *(settings or ["allow_anonymous true"])]
        lines += [f"listener {self.open_port} 127.0.0.1", "allow_anonymous true"]
        self._config.write_text("\n".join(lines) + "\n")
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen([str(MOSQUITTO), "-c", self._config], stderr=subprocess.DEVNULL)
        until(self._listening)

    def _listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.open_port)) == 0

    def stall(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


class Received(NamedTuple):
    topic: str
    payload: bytes
    at: float  # monotonic


class Subscriber:
    """Plain paho, which keeps all that it is sent."""

    def __init__(self, broker: Mosquitto, pattern: str = "#") -> None:
        self.received: list[Received] = []
        subscribed = threading.Event()
        self.client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe(pattern)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _c, _d, got: self.received.append(Received(got.topic, got.payload, time.monotonic()))
        client.reconnect_delay_set(0.05, 0.05)
        client.connect("127.0.0.1", broker.open_port)
        client.loop_start()
        until(subscribed.is_set)

    def payloads(self, leaf: str) -> list[bytes]:
        return [each.payload for each in self.received if each.topic.endswith(f"/{leaf}")]

    def records(self, leaf: str = "pose") -> list[dict[str, Any]]:
        return [json.loads(payload) for payload in self.payloads(leaf)]

    def close(self) -> None:
        self.client.disconnect()
        self.client.loop_stop()


class SerialLine:
    """A pty whose device end is at `path` while it is plugged in."""

    def __init__(self, path: Path) -> None:
        self.path, self.frames, self.bytes_read = path, [], 0
        self._decoder = Decoder()
        self.plug_in()

    def plug_in(self) -> None:
        self.far_end, self._device = pty.openpty()
        tty.setraw(self._device)
        os.set_blocking(self.far_end, False)
        self.path.symlink_to(os.ttyname(self._device))

    def read_bytes(self) -> bytes:
        data = b""
        with suppress(BlockingIOError):
            while True:
                data += os.read(self.far_end, 65536)
        self.bytes_read += len(data)
        return data

    def read(self, kind: str = "pose") -> list[dict[str, Any]]:
        """All the frames of a kind so far."""
        self.frames += self._decoder.feed(self.read_bytes())
        return [frame for frame in self.frames if frame["type"] == kind]

    def close(self) -> None:
        """Unplug it."""
        if self.path.is_symlink():
            self.path.unlink()
            os.close(self.far_end)
            os.close(self._device)


class Service:
    """`edgepose run`, with its log in `folder`, and its JSON lines if `logged`."""

    def __init__(
        self, folder: Path, *arguments: object, logged: bool = True, wrapper: Sequence[Any] = (), **environment: str
    ) -> None:
        self._lines, self._log = folder / "poses.jsonl", folder / "log"
        self._lines.write_bytes(b"")
        command = [*wrapper, program("edgepose"), "run", *["--jsonl", self._lines] * logged, *map(str, arguments)]
        with self._log.open("w") as log:
            environment = {**os.environ, "STATE_DIRECTORY": str(folder / "state"), **environment}
            self.process = subprocess.Popen(command, stderr=log, env=environment)

    @property
    def log(self) -> str:
        return self._log.read_text()

    def records(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._lines.read_text().split("\n")[:-1]]

    def reaches(self, state: str) -> dict[str, Any]:
        """The next record in that state."""
        seen = len(self.records())
        return until(lambda: [record for record in self.records()[seen:] if record["state"] == state])[0]

    def memory_mb(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(10)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
