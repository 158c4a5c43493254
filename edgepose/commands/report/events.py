"""The events that tell of a visit, from the JSON lines of any output and release."""

import io
import json
import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...core.errors import InputError

ARRIVED, LOOKING, LOOKED_AWAY, LEFT = range(4)  # in the order that they take within one frame
STEPS = {"arrived": ARRIVED, "looking": LOOKING, "looked_away": LOOKED_AWAY, "left": LEFT}
_FIELDS = "event", "device", "run", "track", "t", "time_ms", "unix_time", "duration_s"
_MAX_S = 2.0**32  # the year 2106, where a serial frame's time ends too
_PADDING = " \t\n\0\ufeff"  # a power cut leaves zeros, and joined files a byte order mark each
_decode = json.JSONDecoder().raw_decode

# Plain tuples, since naming a million of each takes seconds.
# The device, the run and the track's number. A device's own records do not name it, and serial frames have no run.
Track = tuple[str, str, int]
# epoch_s, t, step, unix_time or infinity, and duration_s: so they sort as they happened, and a dated copy first.
# Without a run, `t` may start again, so epoch_s is then the wall clock; else it is 0.
Event = tuple[float, float, int, float, float]


def visit_event(event: Any, record: dict[str, Any]) -> tuple[Track, Event] | None:
    """None for an event that a report does not need. `record` holds the event, or is the event."""
    try:
        if (step := STEPS.get(event["event"])) is None:
            return None
        device, run, number = record.get("device") or "", record.get("run") or "", event["track"]
        # A record has its time to the microsecond, and the same event on its own topic has it in full.
        t = record["time_ms"] / 1000 if "time_ms" in record else round(record["t"], 6)
        stamp, duration_s = event.get("unix_time") or record.get("unix_time") or 0.0, 0.0
        if step >= LOOKED_AWAY:
            duration_s = event["duration_s"]
        in_range = -_MAX_S < t < _MAX_S and 0.0 <= stamp < _MAX_S and 0.0 <= duration_s < _MAX_S
        if in_range and number == int(number) and type(device) is type(run) is str:
            unix_time = stamp or math.inf
            return (device, run, number), (0 if run else unix_time, t, step, unix_time, duration_s)
    except KeyError as error:
        raise InputError(f"an event lacks its {error}") from None
    except (TypeError, ValueError, OverflowError):
        pass
    given = record | event if type(event) is dict else {"event": event}
    shown = ", ".join(f"{name} {json.dumps(given[name]):.30}" for name in _FIELDS if name in given)
    raise InputError(f"an event needs text for names, a whole number for its track, and seconds for times: {shown}")


def _opened(path: Path) -> io.TextIOWrapper:
    file = path.open("rb")
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")  # PowerShell's > writes UTF-16


def _record(line: str) -> dict[str, Any] | None:
    try:
        record, end = _decode(line)
    except (ValueError, RecursionError):
        return None
    whole = end == len(line) and type(record) is dict
    return record if whole and ("event" in record or "state" in record or "time_ms" in record) else None


def read_events(path: Path) -> Iterator[tuple[Track, Event]]:
    """A line that was cut short may be anywhere, since a recording goes on after a crash."""
    recognised, unread, first_unread = False, 0, (0, "")
    with _opened(path) as lines:
        for number, padded in enumerate(lines, 1):
            line = padded.strip(_PADDING)
            if not line or (recognised and '"event' not in line and line[-1] == "}"):  # most poses need no parsing
                continue
            if (record := _record(line)) is None:
                unread, first_unread = unread + 1, first_unread if unread else (number, line)
                continue
            recognised = True
            events = record if "event" in record else record.get("events") or []
            try:
                for event in events if type(events) is list else (events,):
                    if found := visit_event(event, record):
                        yield found
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
    number, line = first_unread
    only_cut_short = unread == 1 and line.startswith('{"') and not line.endswith("}")
    if unread and not (recognised or only_cut_short):
        raise InputError(f"{path} holds no records: give the JSON lines of edgepose listen or edgepose run, unpacked")
    if unread:
        others = f" and {unread - 1} more" if unread > 1 else ""
        logging.warning("%s: passed over line %d%s: cut short, or not a record", path, number, others)
    elif not recognised:
        logging.warning("%s is empty", path)
