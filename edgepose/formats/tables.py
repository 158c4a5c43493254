"""Reading the small CSV files that users write."""

import csv
import io
import math
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError
from ..system.files import read_text

MAX_TABLE_BYTES = 32 << 20
_TITLE_LINES = 20


class Row(NamedTuple):
    where: str
    cells: dict[str, str]
    decimal_comma: bool

    def number(self, column: str) -> float:
        text = self.cells.get(column, "")
        plain = text.replace("\N{MINUS SIGN}", "-")
        try:
            if math.isfinite(value := float(plain.replace(",", ".") if self.decimal_comma else plain)):
                return value
        except ValueError:
            pass
        raise InputError(f"{self.where}: {column} is {text!r}, not a number such as -12.5")


def _column_name(heading: str) -> str:
    """So that Yaw (deg) is yaw_deg."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower()))


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the first line that names all `columns`, with commas, semicolons or tabs between them."""
    text = read_text(path, MAX_TABLE_BYTES)
    try:
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for headings in islice(reader, _TITLE_LINES):
                if set(columns) <= set(header := [*map(_column_name, headings)]):
                    # Spreadsheets write semicolons where the comma is the decimal mark.
                    rows = ([cell.strip() for cell in row] for row in reader)
                    return [
                        _row(f"{path}, line {reader.line_num}", header, row, delimiter == ";")
                        for row in rows
                        if any(row)
                    ]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; save it as CSV") from None
    raise InputError(f"{path} needs a header line with the columns {', '.join(columns)}")


def _row(where: str, header: list[str], cells: list[str], decimal_comma: bool) -> Row:
    if any(cells[len(header) :]):
        raise InputError(f"{where} has more values than the header has columns: is there a decimal comma?")
    return Row(where, dict(zip(header, cells, strict=False)), decimal_comma)
