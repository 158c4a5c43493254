"""The report as one HTML page, which loads nothing and runs nothing."""

import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from html import escape
from itertools import pairwise
from zoneinfo import ZoneInfo

from . import plots
from .figures import UNDATED, Figures, dwells_s, grouped, looks_s
from .tables import cells
from .visits import Visit

_BIN_EDGES_S = 2, 5, 10, 20, 60, 120, 300
_MAX_GAP_DAYS = 31  # a longer one is closed up, so that a device with its clock unset does not flatten the plot
_HEADINGS = (
    *("Visits", "Looked", "Looked, %", "Median dwell, s", "Mean dwell, s"),
    *("Median look, s", "Mean look, s", "Unended"),
)
_STYLE = """
:root { color-scheme: light dark; --page: #f4f6f8; --card: #fff; --text: #1b2430; --faint: #5c6877; --line: #e3e8ee;
  --all: #a9bbd0; --looked: #0b7f86; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #11151b; --card: #1a2029; --text: #e6ebf1; --faint: #97a3b3; --line: #2a333f;
    --all: #51647d; --looked: #3fd0c9; }
}
body { max-width: 68rem; margin: 0 auto; padding: 2rem 1rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; print-color-adjust: exact; }
h1 { margin: 0; font-size: 1.9rem; }
h2 { margin: 2.2rem 0 .8rem; font-size: 1.15rem; }
p { margin: .2rem 0 1.2rem; color: var(--faint); }
footer { margin-top: 2rem; font-size: .85rem; }
.card { padding: 1rem 1.2rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card);
  break-inside: avoid; }
.tiles, .plots { display: grid; gap: .8rem; }
.tiles { grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); color: var(--faint); }
.tiles b { display: block; color: var(--text); font-size: 1.9rem; font-weight: 600; }
.plots { grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }
.plots > :first-child { grid-column: 1 / -1; }
summary { margin: .6rem 0; color: var(--faint); cursor: pointer; }
.table { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { padding: .35rem .6rem; text-align: right; white-space: nowrap; }
th { color: var(--faint); font-weight: 500; }
td { border-top: 1px solid var(--line); }
tr > :first-child { text-align: left; }
"""
Rows = dict[str, Figures]


def _table(heading: str, rows: Rows) -> str:
    head = "".join(f"<th>{text}</th>" for text in (heading, *_HEADINGS))
    body = "".join(
        "<tr>" + "".join(f"<td>{escape(text)}</td>" for text in (label, *cells(figures, "-"))) + "</tr>"
        for label, figures in rows.items()
    )
    return f'<div class="card table"><table><tr>{head}</tr>{body}</table></div>'


def _tiles(total: Figures) -> str:
    tiles = {
        "Visits": (total.visits, "{:,}"),
        "Looked": (total.looked_pct, "{:.0f}%"),
        "Median dwell": (total.dwell_median_s, "{:.1f} s"),
        "Median look": (total.look_median_s, "{:.1f} s"),
    }
    return "".join(
        f'<div class="card">{name}<b>{"-" if value is None else form.format(value)}</b></div>'
        for name, (value, form) in tiles.items()
    )


def _period(heading: str, ticks: dict[str, str], rows: Rows) -> str:
    """`ticks` has each bar's short label, by its row's."""

    def values(field: str) -> list[float | None]:
        return [getattr(rows.get(label), field, None) for label in ticks]

    labels = list(ticks.values())
    counts = {("All", "all"): values("visits"), ("Looked", "looked"): values("looked")}
    times_s = {("Dwell", "all"): values("dwell_median_s"), ("Look", "looked"): values("look_median_s")}
    charts = (
        plots.bar_chart("Visits", labels, counts),
        plots.bar_chart("Share who looked, %", labels, {("Looked", "looked"): values("looked_pct")}, percent=True),
        plots.bar_chart("Median times, s", labels, times_s, apart=True),
    )
    return (
        f'<h2>By {heading.lower()}</h2><div class="plots">{"".join(charts)}</div>'
        f"<details><summary>The figures</summary>{_table(heading, rows)}</details>"
    )


def _with_quiet_days(days: Sequence[str]) -> dict[str, str]:
    dates = [date.fromisoformat(day) for day in days]
    filled = []
    for day, following in pairwise(dates):
        gap_days = (following - day).days
        filled += [day + timedelta(later) for later in range(gap_days if gap_days <= _MAX_GAP_DAYS else 1)]
    return {day.isoformat(): f"{day.day} {day:%b}" for day in (*filled, dates[-1])}


def _lengths(visits: Sequence[Visit]) -> str:
    labels = [*(f"{low}-{high}" for low, high in pairwise((0, *_BIN_EDGES_S))), f"{_BIN_EDGES_S[-1]}+"]

    def counts(times_s: list[float]) -> list[int]:
        bins = Counter([bisect_right(_BIN_EDGES_S, time_s) for time_s in times_s])
        return [bins[index] for index in range(len(labels))]

    series = {("Dwell", "all"): counts(dwells_s(visits)), ("Look", "looked"): counts(looks_s(visits))}
    return "<h2>How long</h2>" + plots.bar_chart("Visits, by time in seconds", labels, series, apart=True)


def page(visits: Sequence[Visit], total: Figures, zone: ZoneInfo | None) -> str:
    by_day, by_hour, by_device = (
        {label: figures for (label,), figures in grouped(visits, [column], zone).items()}
        for column in ("day", "hour-of-day", "device")
    )
    notes, sections = [], []
    if days := [day for day in by_day if day != UNDATED]:
        zone_name = zone.key if zone else "/".join(dict.fromkeys(time.tzname))
        notes.append(f"{' to '.join(dict.fromkeys((days[0], days[-1])))}, in {zone_name} time.")
        sections.append(_period("Day", _with_quiet_days(days), by_day))
        sections.append(_period("Hour of the day", {f"{hour:02}:00": f"{hour}:00" for hour in range(24)}, by_hour))
    if UNDATED in by_day:
        notes.append(f"Visits without a date, and so in no day or hour: {by_day[UNDATED].visits:,}.")
    if total.unended:
        notes.append(f"Visits whose end was not recorded: {total.unended:,}.")
    if visits:
        sections += [_lengths(visits), "<h2>By device</h2>" + _table("Device", by_device)]
    body = "\n".join(sections)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Visits</title>
<style>{_STYLE}{plots.STYLE}</style>
<h1>Visits</h1>
<p>{escape(" ".join(notes))}</p>
<div class="tiles">{_tiles(total)}</div>
{body}
<footer><p>A visit counts in the day and hour in which it began. Dwell time is how long the face stayed.
Look time is the sum of a visit's looks, among those who looked. Made by edgepose.</p></footer>
</html>
"""
