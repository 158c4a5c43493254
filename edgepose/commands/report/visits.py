"""Visits from events, which may come in any order, more than once, or not at all."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .events import ARRIVED, LEFT, LOOKED_AWAY, LOOKING, Event, Track


@dataclass(slots=True)
class Visit:
    device: str
    unix_time: float | None = None  # of its start
    dwell_s: float | None = None  # None if it never ended
    looked: bool = False
    look_s: float | None = None  # the sum of the looks that ended


def _visits_of_track(device: str, events: Iterable[Event]) -> Iterator[Visit]:
    """A track's number can return: by serial after every restart.

    Events with one id share their run, track, time and name. Merging by those also finds repeats that have no id.
    """
    visit, last = None, None
    for epoch_s, t, step, unix_time, duration_s in sorted(events):
        if (epoch_s, t, step) == last:
            continue
        last = epoch_s, t, step
        if visit and step == ARRIVED:
            yield visit
            visit = None
        if visit is None:
            visit, began_t, arrived = Visit(device), t, step == ARRIVED
        if not arrived and t - duration_s < began_t:  # the recording began during the visit
            began_t = t - duration_s
        if unix_time < math.inf and (visit.unix_time is None or not arrived):
            visit.unix_time = max(unix_time - (t - began_t), 0)
        visit.looked |= step in (LOOKING, LOOKED_AWAY)
        if step == LOOKED_AWAY:
            visit.look_s = (visit.look_s or 0) + duration_s
        elif step == LEFT:
            visit.dwell_s = duration_s
            yield visit
            visit = None
    if visit:
        yield visit


def visits_in(events: Iterable[tuple[Track, Event]]) -> list[Visit]:
    tracks: defaultdict[Track, list[Event]] = defaultdict(list)
    for track, event in events:
        tracks[track].append(event)
    # A device's own file does not name it, but a broker's copy of the same run does.
    device_of_run = {run: device for device, run, _ in tracks if device and run}
    for device, run, number in list(tracks):
        if not device and run in device_of_run:
            tracks[device_of_run[run], run, number] += tracks.pop((device, run, number))
    return [visit for (device, _, _), of_track in tracks.items() for visit in _visits_of_track(device, of_track)]
