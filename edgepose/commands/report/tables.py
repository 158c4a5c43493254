"""Figures as rows of text, for a terminal and for a spreadsheet."""

from collections.abc import Sequence

from ...formats.cells import BYTE_ORDER_MARK, csv_rows, text_cell
from .figures import Figures, Groups


def cells(figures: Figures, missing: str) -> list[str]:
    return [
        missing if value is None else f"{value:.1f}" if name.endswith(("_s", "_pct")) else str(value)
        for name, value in zip(Figures._fields, figures, strict=True)
    ]


def _header(by: Sequence[str]) -> list[str]:
    return [*(column.replace("-", "_") for column in by), *Figures._fields]


def csv_text(by: Sequence[str], groups: Groups) -> str:
    """It has no total, so that a column can be summed."""
    rows = [[*map(text_cell, labels), *cells(figures, "")] for labels, figures in groups.items()]
    return BYTE_ORDER_MARK + csv_rows([_header(by), *rows])


def terminal_text(by: Sequence[str], groups: Groups, total: Figures) -> str:
    rows = [_header(by)]
    for labels, figures in [*groups.items(), (("total", *[""] * (len(by) - 1)), total)]:
        # A terminal would obey control characters in a name.
        rows.append([*(label if label.isprintable() else ascii(label) for label in labels), *cells(figures, "-")])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    template = "  ".join(f"{{:{'<' if index < len(by) else '>'}{width}}}" for index, width in enumerate(widths))
    return "\n".join(template.format(*row) for row in rows)
