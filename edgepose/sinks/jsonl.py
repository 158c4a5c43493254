"""JSON lines, to a file or to standard output."""

import sys
from io import FileIO
from pathlib import Path

from ..formats.message import Message
from ..links.outbox import CAPACITY
from ..system.workers import Mailbox


class JsonLines:
    """Every line, however slow the reader: for file sources, where nothing is gained by dropping one."""

    dropped = lost_events = 0

    def __init__(self, path: Path | None, mode: str = "wb") -> None:
        self._path, self._mode = path, mode
        self._file: FileIO | None = None
        self._torn = False  # by a full disk: the next line must not join what is left of that one

    def send(self, message: Message) -> None:
        self.write(message.json)

    def write(self, line: bytes) -> None:
        if self._file is None:  # only now, so that a run that cannot start leaves an old file alone
            self._file = FileIO(self._path or sys.stdout.fileno(), self._mode, closefd=self._path is not None)
        data = b"\n" * self._torn + line + b"\n"
        while data:
            data = data[self._file.write(data) :]
            self._torn = bool(data)

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


class LiveJsonLines:
    """A slow reader loses old lines, but not their events. A file is appended to, so a restart loses nothing."""

    def __init__(self, path: Path | None, only_output: bool) -> None:
        self._lines, self._only_output = JsonLines(path, "ab"), only_output
        on_disk = path is not None and (path.is_file() or not path.exists())
        # A log can ride out a slow memory card; a program at the end of a pipe wants what is new.
        self._mailbox = Mailbox(str(path or "standard output"), self._lines.write, 1000 if on_disk else 2, CAPACITY)

    @property
    def dropped(self) -> int:
        return self._mailbox.dropped

    @property
    def lost_events(self) -> int:
        return self._mailbox.lost

    def send(self, message: Message) -> None:
        if self._only_output and isinstance(self._mailbox.error, BrokenPipeError):
            raise self._mailbox.error
        self._mailbox.put(message.json, len(message.events))

    def close(self) -> None:
        self._mailbox.close()
        self._lines.close()
