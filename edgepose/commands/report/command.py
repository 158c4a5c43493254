"""Read the recordings, and write what was asked for."""

import gc
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ...core.errors import InputError
from ...system.files import refuse_overwriting
from .events import read_events
from .figures import figures_of, grouped
from .page import page
from .tables import csv_text, terminal_text
from .visits import visits_in


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"the time zone {name!r} is unknown: give one such as Europe/Berlin (on Windows, pip install tzdata)"
        ) from None


def report(files: Sequence[Path], by: Sequence[str], timezone: str | None, csv: Path | None, html: Path | None) -> None:
    refuse_overwriting([csv, html], files)
    zone, by = None if timezone is None else _zone(timezone), list(dict.fromkeys(by))
    gc.disable()  # it would search millions of events, again and again, for cycles that they do not have
    visits = visits_in(chain.from_iterable(map(read_events, files)))
    groups, total = grouped(visits, by, zone), figures_of(visits)
    if csv:
        csv.write_bytes(csv_text(by, groups).encode(errors="backslashreplace"))
    if html:
        html.write_bytes(page(visits, total, zone).encode(errors="backslashreplace"))
    print(terminal_text(by, groups, total))
