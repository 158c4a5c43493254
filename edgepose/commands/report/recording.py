"""Keep the events that a report needs, in a file that grows for months."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...formats.message import to_json
from ...system.workers import Trouble
from .events import visit_event


def needed(records: Iterable[dict[str, Any]], device: str | None) -> Iterator[dict[str, Any]]:
    """`device` is the name for those that have none, as by serial."""
    trouble = Trouble("not recording an event")
    for record in records:
        try:
            if record["type"] == "event" and visit_event(record, record):
                yield {"device": device, **record} if device else record
        except InputError as error:  # anyone may publish on a topic, and a report would refuse the whole file
            trouble.report(error)


def prepare(path: Path) -> None:
    """Fail now if it cannot be written, and end a line that a crash cut short."""
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read() != b"\n":
                file.write(b"\n")


def append(path: Path, record: dict[str, Any]) -> None:
    """Opened for each line, so that the file may be moved away at any time."""
    with path.open("ab") as file:
        file.write(f"{to_json(record)}\n".encode())
