"""Each visit is counted once, and ends, however the run does."""

import signal
import subprocess

import pytest

from edgepose import Attention, Bundle, Pose
from edgepose.service.numbering import Numbering
from tests.attention.timelines import face
from tests.support import records, succeeds
from tools.rig.parts import Subscriber, program, until


def visits(lines):
    events = [event for record in lines for event in record.get("events", [])]
    return [(event["event"], event["track"]) for event in events if event["event"] in ("arrived", "left")]


def test_the_end_of_a_file(bundle_file, clip_file):
    lines = records(succeeds("edgepose", "run", bundle_file, "--source", clip_file).stdout)
    assert [line["frame"] for line in lines] == list(range(30))
    assert visits(lines) == [("arrived", 1), ("left", 1)]
    assert lines[-1]["events"][-1]["duration_s"] > 0.7


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_file_that_is_cut_short(bundle_file, living_folder, number, status):
    # A shell starts a background job with SIGINT ignored.
    command = ["env", "--default-signal", program("edgepose"), "run", bundle_file, "--source", living_folder, "--loop"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        text = "".join(process.stdout.readline() for _ in range(60))
        process.send_signal(number)
        text += process.stdout.read(10**7)
    assert (visits(records(text)), process.returncode) == ([("arrived", 1), ("left", 1)], status)


def test_a_reload_and_then_a_stop(serve, networks, broker, keep, tmp_path):
    Bundle((), networks).save(kiosk := tmp_path / "kiosk.epb")
    seen, service = keep(Subscriber(broker)), serve("--mqtt", broker.url, "--remember-s", 1, bundle=kiosk)
    until(lambda: seen.records("event"))
    service.process.send_signal(signal.SIGHUP)
    until(lambda: "reloaded" in service.log)
    reloaded_t = service.reaches("tracking")["t"]
    until(lambda: service.records()[-1]["t"] > reloaded_t + 2)
    assert service.stop() == 0
    assert visits(service.records()) == [("arrived", 1), ("left", 1)]
    until(lambda: visits([{"events": seen.records("event")}]) == [("arrived", 1), ("left", 1)])
    assert service.records()[-1]["state"] == "no_camera"


def test_a_new_tracker_keeps_the_numbers_of_those_who_stay_and_of_nobody_else():
    def seen(t, *faces):
        first, *others = (
            Pose(0, t, "tracking", track, 1, position_m=(x_m, 0, 1), name=name) for track, x_m, name in faces
        )
        return [each.track for each in numbering.apply(first._replace(others=tuple(others))).faces]

    numbering = Numbering(3)
    assert seen(0, (1, -0.5, None), (2, 0, None), (3, 0.5, "Ada")) == [1, 2, 3]
    numbering.restart()
    assert seen(0.1, (1, 0.02, None), (2, 0.5, "Grace"), (3, 1.5, None)) == [2, 5, 6]
    assert seen(4, (4, -0.5, None)) == [7]


@pytest.mark.parametrize("back_s", [0.017, 0.05, 3600])
def test_a_clock_that_steps_back_ends_no_visit(back_s):
    attention, events = Attention(), []
    for index in range(60):
        t = 5000 + index / 100 - back_s * (index >= 45)
        pose, happened = attention.update(face()._replace(t=t))
        events += happened
        assert pose.t == t
    assert [event.name for event in (*events, *attention.close())] == ["arrived", "looking", "looked_away", "left"]
    assert attention.close() == ()
