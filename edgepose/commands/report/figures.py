"""Counts and times of visits, grouped by local time and by device."""

import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache
from statistics import fmean, median
from typing import NamedTuple

from .visits import Visit

UNDATED, UNNAMED = "undated", "(unnamed)"
_SLOT_S = 900  # every zone's hours begin, and its clocks change, on a quarter of an hour


class Figures(NamedTuple):
    """Dwell times are of the visits that ended, and look times of those with a look that did."""

    visits: int
    looked: int
    looked_pct: float | None
    dwell_median_s: float | None
    dwell_mean_s: float | None
    look_median_s: float | None
    look_mean_s: float | None
    unended: int


Groups = dict[tuple[str, ...], Figures]
_Label = tuple[float, str]  # with a number to sort by, where the text would not do


def dwells_s(visits: Sequence[Visit]) -> list[float]:
    return [visit.dwell_s for visit in visits if visit.dwell_s is not None]


def looks_s(visits: Sequence[Visit]) -> list[float]:
    return [visit.look_s for visit in visits if visit.look_s is not None]


def _averages(times_s: list[float]) -> tuple[float | None, float | None]:
    return (median(times_s), fmean(times_s)) if times_s else (None, None)


def figures_of(visits: Sequence[Visit]) -> Figures:
    count, looked, ended = len(visits), sum([visit.looked for visit in visits]), dwells_s(visits)
    share_pct = 100 * looked / count if count else None
    return Figures(count, looked, share_pct, *_averages(ended), *_averages(looks_s(visits)), count - len(ended))


def _label(column: str, slot: float | None, zone: tzinfo | None) -> _Label:
    if slot is None:
        return math.inf, UNDATED
    local = datetime.fromtimestamp(slot * _SLOT_S, UTC).astimezone(zone)
    if column == "hour":  # its offset tells apart the two that share a name when the clocks go back
        return slot * _SLOT_S - 60 * local.minute, f"{local:%Y-%m-%d %H}:00{local.isoformat()[19:]}"
    return 0, local.date().isoformat() if column == "day" else f"{local.hour:02}:00"


def grouped(visits: Sequence[Visit], by: Sequence[str], zone: tzinfo | None) -> Groups:
    """`by` holds any of day, hour, hour-of-day and device. Without a zone, time is this machine's."""

    periods: defaultdict[tuple[_Label, ...], defaultdict[str, list[Visit]]] = defaultdict(lambda: defaultdict(list))

    @cache
    def period(slot: float | None) -> defaultdict[str, list[Visit]]:
        return periods[tuple(_label(column, slot, zone) for column in by if column != "device")]

    apart = "device" in by
    for visit in visits:
        slot = None if visit.unix_time is None else visit.unix_time // _SLOT_S
        period(slot)[visit.device if apart else ""].append(visit)
    rows = []
    for labels, devices in periods.items():
        for device, group in devices.items():
            of_time = iter(labels)
            rows.append(([(0, device or UNNAMED) if column == "device" else next(of_time) for column in by], group))
    return {tuple(text for _, text in key): figures_of(group) for key, group in sorted(rows, key=lambda row: row[0])}
