"""JSON lines, to a file or to standard output."""

import sys
from io import FileIO
from pathlib import Path

from ..formats.message import Message
from ..system.workers import Mailbox


class JsonLines:
    """Every line, however slow the reader: for file sources, where nothing is gained by dropping one."""

    dropped = 0

    def __init__(self, path: Path | None, mode: str = "wb") -> None:
        self._path, self._mode = path, mode
        self._file: FileIO | None = None

    def send(self, message: Message) -> None:
        self.write(message.json)

    def write(self, line: bytes) -> None:
        if self._file is None:  # only now, so that a run that cannot start leaves an old file alone
            self._file = FileIO(self._path or sys.stdout.fileno(), self._mode, closefd=self._path is not None)
        data = line + b"\n"
        while data:
            data = data[self._file.write(data) :]

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


class LiveJsonLines:
    """Drops old lines when the reader is slow. A file is appended to, so that a restart loses nothing."""

    def __init__(self, path: Path | None, only_output: bool) -> None:
        self._lines, self._only_output = JsonLines(path, "ab"), only_output
        on_disk = path is not None and (path.is_file() or not path.exists())
        # A log can ride out a slow memory card; a program at the end of a pipe wants what is new.
        self._mailbox = Mailbox(str(path or "standard output"), self._lines.write, capacity=1000 if on_disk else 2)

    @property
    def dropped(self) -> int:
        return self._mailbox.dropped

    def send(self, message: Message) -> None:
        if self._only_output and isinstance(self._mailbox.error, BrokenPipeError):
            raise self._mailbox.error
        self._mailbox.put(message.json)

    def close(self) -> None:
        self._mailbox.close()
        self._lines.close()
