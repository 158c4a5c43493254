"""Text in a table that a spreadsheet will open."""

import csv
import io
from collections.abc import Iterable

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel garbles names that are not ASCII


def text_cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r") else text


def csv_rows(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()
