"""Reading the small CSV files that users write."""

import csv
import io
import math
import re
import unicodedata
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

    def text(self, column: str) -> str:
        if not (text := self.cells.get(column)):
            raise InputError(f"{self.where}: {column} is empty")
        return text

    def file(self, column: str, folder: Path) -> Path:
        """Windows writes backslashes, and macOS writes an accent apart from its letter, in tables or on the disk."""
        name = self.text(column)
        for spelling in name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name):
            if (path := folder / spelling.replace("\\", "/")).is_file():
                return path
        raise InputError(f"{self.where}: there is no file {name!r}; names are relative to the table's folder")

    def number(self, column: str) -> float:
        text = self.text(column)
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
    if not (rows := _rows(path, columns)):
        raise InputError(f"{path} has no rows under its header")
    return rows


def _rows(path: Path, columns: Sequence[str]) -> list[Row]:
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
