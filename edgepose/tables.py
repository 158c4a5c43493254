"""Reading the small CSV files that users write."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import InputError

MAX_TABLE_BYTES = 32 << 20


class Row(NamedTuple):
    where: str
    cells: dict[str, str]

    def number(self, column: str) -> float:
        text = self.cells.get(column, "")
        try:
            if math.isfinite(value := float(text)):
                return value
        except ValueError:
            pass
        raise InputError(f"{self.where}: {column} is {text!r}, not a number such as -12.5")


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the first line that names all `columns`, with commas, semicolons or tabs between them."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TABLE_BYTES >> 20} MiB for a table")
    try:
        lines = path.read_text("utf-8-sig").split("\n")
        for delimiter in ",;\t":
            rows = [
                [cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            ]
            for start, header in enumerate([cell.lower() for cell in row] for row in rows[:20]):
                if set(columns) <= set(header):
                    return [
                        _row(f"{path}, line {n + 1}", header, row)
                        for n, row in enumerate(rows)
                        if n > start and any(row)
                    ]
    except (UnicodeError, csv.Error):
        raise InputError(f"{path} is not a CSV file in UTF-8: save it as that") from None
    raise InputError(f"{path} needs a header line with the columns {', '.join(columns)}")


def _row(where: str, header: list[str], cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise InputError(f"{where} has more values than the header has columns: is there a decimal comma?")
    return Row(where, dict(zip(header, cells, strict=False)))
