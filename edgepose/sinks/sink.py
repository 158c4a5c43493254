"""What every output is."""

from typing import Protocol, runtime_checkable

from ..formats.message import Message


class Sink(Protocol):
    """An output. With a live source, `send` never waits."""

    @property
    def dropped(self) -> int: ...
    def send(self, message: Message) -> None: ...
    def close(self) -> None: ...


@runtime_checkable
class EventSink(Protocol):
    """An output that carries events too."""

    @property
    def lost_events(self) -> int: ...
