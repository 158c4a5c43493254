import csv
import json
import os
import random
import re
import subprocess
from datetime import datetime
from html.parser import HTMLParser
from zoneinfo import ZoneInfo

import pytest

from edgepose.client import MqttClient
from edgepose.commands.report.events import read_events
from edgepose.commands.report.figures import Figures, figures_of, grouped
from edgepose.commands.report.page import page
from edgepose.commands.report.visits import Visit, visits_in
from edgepose.core.errors import InputError
from edgepose.core.pose import Event, Pose
from edgepose.formats import frames
from edgepose.formats.message import Message
from tests.support import records, refusal, succeeds
from tools.rig.parts import Subscriber, program, until

NOON = datetime.fromisoformat("2026-06-01T12:00Z").timestamp()


def visit(track, t, dwell_s, looks_s=(), run="a", device="door"):
    """Its events as a broker passes them on."""
    steps = [("arrived", 0, 0)]
    for index, look_s in enumerate(looks_s):
        steps += [("looking", index + 0.25, 0), ("looked_away", index + 0.75, look_s)]
    steps.append(("left", dwell_s + 3, dwell_s))
    return [
        {"run": run, "t": t + after_s, "event": name, "track": track, "duration_s": duration_s, "device": device}
        | {"id": f"{run}-{track}{index}", "unix_time": NOON + t + after_s, "type": "event"}
        for index, (name, after_s, duration_s) in enumerate(steps)
    ]


def without(events, *fields):
    return [{name: value for name, value in event.items() if name not in fields} for event in events]


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


EVENTS = visit(1, 0, 10, [2, 3]) + visit(2, 5, 4) + visit(1, 86400, 7, [1], "b", "hall")
VISITS = [Visit("door", NOON, 10, True, 5), Visit("door", NOON + 5, 4), Visit("hall", NOON + 86400, 7, True, 1)]


@pytest.fixture
def read(tmp_path):
    def read(*contents):
        for index, content in enumerate(contents):
            text = lines(content) if isinstance(content, list) else content
            (tmp_path / f"{index}.jsonl").write_bytes(text.encode() if isinstance(text, str) else text)
        return visits_in(event for index in range(len(contents)) for event in read_events(tmp_path / f"{index}.jsonl"))

    return read


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.tips = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.tips += [value for name, value in attributes if name == "title"]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_figures_of_known_visits(read):
    assert read(EVENTS) == VISITS
    assert figures_of(VISITS) == Figures(3, 2, pytest.approx(66.67, abs=0.01), 7, 7, 3, 3, 0)
    assert figures_of(read("")) == Figures(0, 0, None, None, None, None, None, 0)


@pytest.mark.parametrize("seed", range(20))
def test_order_repeats_and_other_events_change_nothing(read, seed):
    rng, events, truth = random.Random(seed), [], []
    for device, run in ("door", "a"), ("door", "b"), ("hall", "c"):
        for track in range(rng.randrange(1, 9)):
            t, dwell_s, looks_s = rng.randrange(10**6), rng.randrange(4, 99), rng.sample(range(1, 9), rng.randrange(4))
            ended = rng.random() < 0.8
            events += visit(track, t, dwell_s, looks_s, run, device)[: None if ended else -1]
            truth.append(Visit(device, NOON + t, dwell_s if ended else None, bool(looks_s), sum(looks_s) or None))
    events += rng.choices(events, k=20) + without(rng.choices(events, k=20), "id", "unix_time", "device")
    events += [events[0] | {"event": name, "track": 99} for name in ("blink", "came_near", "not_yet_invented")]
    rng.shuffle(events)
    cut = rng.randrange(len(events))
    assert sorted(read(events[:cut], events[cut:]), key=lambda each: each.unix_time) == sorted(
        truth, key=lambda each: each.unix_time
    )


def test_a_recording_that_begins_during_a_visit(read):
    assert read(visit(1, 0, 10, [2])[2:]) == [Visit("door", NOON - 1.25, 10, True, 2)]
    assert read(visit(1, 0, 10)[1:]) == [Visit("door", NOON + 3, 10)]


@pytest.mark.parametrize("live", [False, True])
def test_the_records_of_a_run_and_the_brokers_copy_of_them(read, live):
    happened = {
        1.0000005: (Event("arrived", 1), Event("looking", 1)),
        2.0: (),
        9.1234567: (Event("looked_away", 1, 8), Event("left", 1, 8.4)),
    }
    messages = [
        Message(Pose(frame, t, "searching", 1, 0.0), "camera", "a", live, events, 2 * frame)
        for frame, (t, events) in enumerate(happened.items())
    ]
    own = b"\n".join(message.json for message in messages)
    copy = [
        {"run": "a", "t": each.pose.t, "device": "door"} | event for each in messages for event in each.event_records
    ]
    began = pytest.approx(messages[0].unix_time, abs=0.001, rel=0)
    assert read(own, own) == [Visit("", began if live else None, 8.4, True, 8)]
    assert read(own, copy) == [Visit("door", began, 8.4, True, 8)]


def test_the_first_releases_events_are_dated_only_by_a_record_that_holds_them(read):
    events = without(visit(1, 0, 10, [2]), "id", "unix_time")
    assert read(events, events) == [Visit("door", None, 10, True, 2)]
    held = [{"event": "looking", "track": 1, "duration_s": 0}]
    pose = {"run": "a", "t": 0.25, "state": "tracking", "unix_time": NOON + 0.25, "device": "door", "events": held}
    assert read([*events, pose]) == [Visit("door", NOON, 10, True, 2)]


def serial_frames(*steps):
    return b"".join(frames.binary_frame(*frames.event_frame(0, *step)) for step in steps)


def test_serial_ids_tracks_and_times_start_again_with_the_device(read):
    sent = serial_frames(
        (5, Event("arrived", 1), 1, NOON),  # then the power fails
        *[(5, Event("arrived", 1), 1, NOON + 60), (12, Event("left", 1, 4), 2, NOON + 67)] * 2,
    )
    assert read(list(frames.Decoder().feed(sent))[::-1]) == [Visit("", NOON), Visit("", NOON + 60, 4)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(read, encoding, caplog):
    assert read(f"\n{lines(EVENTS)} \n".replace("\n", "\r\n").encode(encoding)) == VISITS
    assert not caplog.text


def test_a_file_that_went_through_a_table_of_floats_and_nulls(read):
    events = [event | {"track": float(event["track"]), "device": None, "strength": None} for event in visit(2, 5, 4)]
    assert read(events, visit(2, 5, 4)) == VISITS[1:2]


def test_lines_that_are_cut_short(read, caplog):
    last = json.dumps(visit(7, 0, 1)[0])
    for length in range(1, len(last), 7):
        assert read(f"{lines(EVENTS[:3])}{last[:length]}\0\0\n{lines(EVENTS[3:])}{last[:length]}") == VISITS
        assert "line 4 and 1 more" in caplog.messages[-1]
    assert read(last[:30]) == []


@pytest.mark.parametrize("content", ["a,b\n1,2\n", b"\x1f\x8b\x08\xff", json.dumps(EVENTS, indent=1), '{"size": 1}'])
def test_a_file_of_another_kind_is_refused(read, content):
    with pytest.raises(InputError, match=r"0\.jsonl holds no records"):
        read(content)


@pytest.mark.parametrize("field", ["event", "track", "t", "unix_time", "duration_s", "run", "device"])
def test_a_wrong_field_is_refused_with_its_line(read, field):
    wrong = [[1], {"a": 1}] + ([] if field == "event" else [float("nan"), float("inf")])
    for value in wrong:
        with pytest.raises(InputError, match=rf"line 2: .*\b{field} {re.escape(json.dumps(value))}"):
            read([EVENTS[0], EVENTS[-1] | {field: value}])


@pytest.mark.parametrize(
    ("zone", "first", "hours"),
    [
        ("Europe/Berlin", "2026-10-25T00:30Z", ["2026-10-25 02:00+02:00", "2026-10-25 02:00+01:00"]),
        ("Europe/Berlin", "2026-03-29T00:30Z", ["2026-03-29 01:00+01:00", "2026-03-29 03:00+02:00"]),
        ("Asia/Kathmandu", "2026-06-01T18:14Z", ["2026-06-01 23:00+05:45", "2026-06-02 00:00+05:45"]),
    ],
)
def test_hours_and_days_are_local(zone, first, hours):
    began = datetime.fromisoformat(first).timestamp()
    visits = [Visit("door"), Visit("door", began + 3600), Visit("door", began), Visit("hall", began - 840)]
    groups = grouped(visits, ["hour", "day", "hour-of-day"], ZoneInfo(zone))
    assert list(groups) == [*((hour, hour[:10], hour[11:16]) for hour in hours), ("undated",) * 3]
    assert [figures.visits for figures in groups.values()] == [2, 1, 1]


def test_the_plots_show_quiet_days_but_not_the_years_since_an_unset_clock():
    visits = [Visit("door", 60), *VISITS[:2], Visit("door", NOON + 2 * 86400), Visit("door")]
    tips = Parsed(page(visits, figures_of(visits), ZoneInfo("UTC"))).tips
    assert tips[:4] == ["1 Jan\nAll: 1\nLooked: 0", "1 Jun\nAll: 2\nLooked: 1", "2 Jun", "3 Jun\nAll: 1\nLooked: 0"]
    assert {"12:00\nAll: 3\nLooked: 1", "1 Jun\nDwell: 7.0\nLook: 5", "5-10\nDwell: 0\nLook: 1"} <= set(tips)
    assert not Parsed(page([], figures_of([]), None)).tips


def test_the_command_keeps_names_as_text_and_uses_this_machines_zone(tmp_path):
    name = '=1+1,"<script src=x>\x1b'
    (tmp_path / "in").write_text(lines(EVENTS + visit(1, 0, 2, run="c", device=name)))
    flags, environment = ("--csv", "out.csv", "--html", "out.html"), os.environ | {"TZ": "Pacific/Auckland"}
    table = succeeds("edgepose", "report", "in", *flags, cwd=tmp_path, env=environment).stdout
    assert " ".join(table.splitlines()[-1].split()) == "total 4 2 50.0 5.5 5.8 3.0 3.0 0"
    assert "\x1b" not in table
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[:4] for row in csv.reader(file)] == [
            ["day", "device", "visits", "looked"],
            ["2026-06-02", f"'{name}", "1", "0"],
            ["2026-06-02", "door", "2", "1"],
            ["2026-06-03", "hall", "1", "1"],
        ]
    parsed = Parsed((tmp_path / "out.html").read_text())
    assert name in parsed.texts
    assert not parsed.tags & {"script", "link", "img"}


def test_the_command_refuses_to_overwrite_an_input_or_to_guess_a_zone(tmp_path):
    (path := tmp_path / "in").write_text(lines(EVENTS))
    (tmp_path / "link").symlink_to(path)
    assert "would overwrite" in refusal("edgepose", "report", path, "--html", tmp_path / "link")
    assert "such as Europe/Berlin" in refusal("edgepose", "report", path, "--timezone", "Europe")
    assert records(path.read_text()) == EVENTS


@pytest.fixture
def recorder(tmp_path):
    processes = []

    def start(*flags):
        words = program("edgepose"), "listen", "--record", tmp_path / "visits.jsonl", *flags
        processes.append(subprocess.Popen(words, stderr=subprocess.PIPE))
        assert any(b"recording visits" in message for message in processes[-1].stderr)
        return tmp_path / "visits.jsonl"

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_listen_records_only_visits_after_a_crash_and_through_a_rotation(recorder, broker, keep, tmp_path):
    (tmp_path / "visits.jsonl").write_text('{"run":"a","t')
    path, client = recorder("--mqtt", broker.url), keep(Subscriber(broker)).client
    events = visit(1, 0.5, 10, [2])

    def publish(record, leaf="event"):
        client.publish(f"edgepose/door/{leaf}", json.dumps(record), qos=1).wait_for_publish(5)

    until(lambda: publish(events[0]) or "arrived" in path.read_text())
    older = path.rename(tmp_path / "older.jsonl")
    publish({"t": 1.0, "state": "tracking", "events": events[1:2]}, "pose")
    for event in events[0] | {"event": "blink", "id": "x"}, events[0] | {"track": "one", "id": "y"}, *events:
        publish(event)
    until(lambda: path.exists() and "left" in path.read_text())
    assert records(path.read_text()) == events[1:]
    assert visits_in([*read_events(path), *read_events(older)]) == [Visit("door", NOON + 0.5, 10, True, 2)]


def test_a_client_can_do_without_poses(broker, keep):
    client, sender = keep(MqttClient(broker.url, poses=False)), keep(Subscriber(broker)).client

    def heard():
        for leaf in "pose", "event":
            sender.publish(f"edgepose/door/{leaf}", '{"t": 1.0}', qos=1).wait_for_publish(5)
        return [record["type"] for record in iter(lambda: client.get(0.1), None)]

    until(heard)
    assert set(until(heard)) == {"event"}


def test_listen_gives_serial_events_the_devices_name(recorder, line):
    path = recorder("--serial", line.path, "--device", "door")
    os.write(line.far_end, serial_frames((5, Event("arrived", 1), 1, NOON), (12, Event("left", 1, 4), 2, NOON + 7)))
    until(lambda: "left" in path.read_text())
    assert visits_in(read_events(path)) == [Visit("door", NOON, 4)]
