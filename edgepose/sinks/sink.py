"""What every output is."""

from typing import Protocol

from ..formats.message import Message


class Sink(Protocol):
    """An output. With a live source, `send` never waits."""

    @property
    def dropped(self) -> int: ...
    def send(self, message: Message) -> None: ...
    def close(self) -> None: ...
