"""Run the real service on a fast stand-in camera while everything around it fails, and check all that it sends.

    python -m tools.check.soak [--frames 1000000]

It needs mosquitto, and `unshare` for a small disk of its own.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import cycle
from pathlib import Path
from statistics import median

import cv2
import numpy as np

from edgepose.cli.build import main as build
from edgepose.formats.frames import Decoder
from edgepose.links.handshake import KEEPALIVE_S
from tools.rig import parts, synthetic
from tools.rig.relay import Relay

STALE_S, RECOVERY_S, GROWTH_MB = 0.5, 3.0, 5.0
ROUND_TRIP_S, SLOW_SHARE = 1.0, 0.99  # and the share of poses that must arrive then
POSE_FIELDS = "quaternion", "position_m", "yaw_deg", "pitch_deg", "roll_deg", "expression"


def well_formed(record):
    values = [record[field] for field in POSE_FIELDS]
    if record["state"] != "tracking":
        return values == [None] * len(values)
    numbers = [*values[0], *values[1], *values[2:5], *values[5].values(), record["confidence"]]
    return all(map(math.isfinite, numbers)) and abs(math.hypot(*values[0]) - 1) < 1e-4


class Soak:
    def __init__(self, folder, stack):
        self.counts, self.frame, self.frame_id = Counter(), -1, "camera"
        self.fresh = {"mqtt": 0.0, "serial": 0.0}  # when the newest frame that each gave was captured
        self.visits = {"device": {}, "mqtt": {}, "serial": {}}  # arrivals and departures, by their numbers
        self.slow, self.slow_frames = (0, 0), []  # the last spell of a slow route, and the frames heard in each
        self.visitor = threading.Lock()  # held to keep them there
        self.blind, self.frozen_at = (0, 0), 0.0  # the last spell without a camera, and the broker's last stall
        self.clip, self.bundle, self.good = folder / "clip", folder / "me.epb", folder / "good.epb"
        self._film(folder / "portrait.png")
        self.broker = stack.enter_context(closing(parts.Mosquitto(folder)))
        self.line = stack.enter_context(closing(parts.SerialLine(folder / "tty")))
        self.subscriber = stack.enter_context(closing(parts.Subscriber(self.broker, "edgepose/+/pose")))
        self.subscriber.client.on_message = lambda _client, _data, message: self._heard(message.payload)
        self.counter = stack.enter_context(closing(parts.Subscriber(self.broker, "edgepose/+/event")))
        self.counter.client.on_message = lambda _client, _data, message: self._count(
            "mqtt", json.loads(message.payload)
        )
        self.route = stack.enter_context(closing(Relay(self.broker.port)))
        os.mkfifo(lines := folder / "lines")
        (state := folder / "state").mkdir()
        self.service = parts.Service(
            folder,
            *(self.bundle, "--source=picamera", "--device=soak", "--mqtt", self.route.url, "--serial", self.line.path),
            *("--jsonl", lines, "--remember-s=1"),
            logged=False,
            wrapper=["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64k none "$0" && exec "$@"', state],
            PYTHONPATH=os.pathsep.join([str(Path(parts.__file__).with_name("stand_in")), *sys.path]),
            PICTURE=str(self.clip),
            SPEED="200",
            EMPTY=str(folder / "empty"),
        )
        stack.enter_context(closing(self.service))
        self.state = Path(f"/proc/{self.service.process.pid}/root") / state.relative_to("/")
        for job in self._read_serial, lambda: self._read_lines(lines), lambda: self._come_and_go(folder / "empty"):
            threading.Thread(target=job, daemon=True).start()

    def _come_and_go(self, empty):
        rng = random.Random(0)
        while True:
            time.sleep(rng.uniform(1.5, 3))
            with self.visitor, suppress(OSError):
                empty.touch()
                time.sleep(rng.uniform(1.2, 2))
                empty.unlink()

    def _count(self, reader, event):
        if event["event"] in ("arrived", "left"):
            number = int(str(event["id"]).rpartition("-")[2]) % 2**16
            self.counts[f"repeated events over {reader}"] += number in self.visits[reader]
            self.visits[reader][number] = event["event"], event["track"] % 2**16

    def _read_lines(self, path):
        with path.open() as lines:
            for line in lines:
                for event in json.loads(line)["events"] if '"events"' in line else ():
                    self._count("device", event)

    def _film(self, portrait):
        cv2.imwrite(str(portrait), synthetic.portrait())
        assert build([str(portrait), "-o", str(self.good)]) == 0
        shutil.copy(self.good, self.bundle)
        self.clip.mkdir()
        puppet = synthetic.Puppet()
        for index, phase in enumerate(np.linspace(0, 2 * np.pi, 60, endpoint=False)):
            frame = puppet.render(35 * np.sin(phase), 12 * np.sin(2 * phase), jaw_open=max(np.sin(3 * phase), 0) / 2)
            cv2.imwrite(str(self.clip / f"{index:02}.png"), frame)

    def _heard(self, payload):
        now = time.monotonic()
        try:
            record = json.loads(payload)
            good = well_formed(record) and record["frame"] > self.frame
        except (ValueError, KeyError, TypeError):
            good = False
        self.counts["poses over MQTT" if good else "malformed"] += 1
        if not good:
            return
        self.frame, self.frame_id, t = record["frame"], record["frame_id"], record["t"]
        if self.slow_frames and self.frame > self.slow_frames[-1][-1] and t < self.slow[1] + 0.5:
            self.slow_frames[-1].append(self.frame)
        if now - t > STALE_S + ROUND_TRIP_S / 2 * (self.slow[0] - 1 < t < self.slow[1] + 2):
            # A frozen broker has these in its socket already, and no sender can take them back.
            held = self.frozen_at - STALE_S < t < self.frozen_at + 2 * KEEPALIVE_S + 0.3
            self.counts["held by the frozen broker itself" if held else "stale"] += 1
        elif record["state"] != "no_camera":
            self.counts["stale"] += self.blind[0] + 0.1 < t < self.blind[1] - 0.1
            self.fresh["mqtt"] = t

    def _read_serial(self):
        decoder = Decoder()
        while True:
            time.sleep(0.01)
            with suppress(OSError):  # unplugged
                for frame in decoder.feed(self.line.read_bytes()):
                    age_s = (round(1000 * time.monotonic()) - frame["time_ms"]) % 2**32 / 1000
                    if frame["type"] == "pose":
                        self.counts["poses over serial" if age_s < STALE_S else "stale"] += 1
                    if frame["type"] == "event":
                        self._count("serial", frame)
                    if frame.get("state", "no_camera") != "no_camera":
                        self.fresh["serial"] = time.monotonic() - age_s

    def recentre(self):
        before = self.frame_id
        with self.visitor:
            self.subscriber.client.publish("edgepose/soak/command", "recentre")
            parts.until(lambda: self.frame_id != before, RECOVERY_S)
        time.sleep(0.3)

    def swap_in(self, data, logged):
        before = self.service.log.count(logged)
        self.bundle.write_bytes(data)
        self.service.process.send_signal(signal.SIGHUP)
        parts.until(lambda: self.service.log.count(logged) > before)

    def recovery_s(self):
        ended_at = time.monotonic()
        parts.until(lambda: min(self.fresh.values()) > ended_at)
        return time.monotonic() - ended_at


@contextmanager
def broker_killed(soak):
    soak.broker.close()
    yield
    soak.broker.start()


@contextmanager
def broker_stalled(soak):
    soak.frozen_at = time.monotonic()
    soak.broker.stall()
    yield
    soak.broker.resume()


@contextmanager
def slow_route(soak):
    soak.slow_frames.append([soak.frame])
    soak.route.round_trip_s, soak.slow = ROUND_TRIP_S, (time.monotonic(), math.inf)
    yield
    time.sleep(2 * ROUND_TRIP_S)
    soak.route.round_trip_s, soak.slow = 0, (soak.slow[0], time.monotonic())


@contextmanager
def camera_unplugged(soak):
    away = soak.clip.rename(soak.clip.with_name("away"))
    soak.blind = time.monotonic(), math.inf
    yield
    soak.blind = soak.blind[0], time.monotonic()
    away.rename(soak.clip)


@contextmanager
def serial_unplugged(soak):
    soak.line.close()
    yield
    soak.line.plug_in()


@contextmanager
def bad_bundle_then_good(soak):
    data = soak.good.read_bytes()
    soak.swap_in(data[: len(data) // 2], "keeping the old bundle")
    assert soak.recovery_s() < RECOVERY_S
    yield
    soak.swap_in(data, "reloaded")


@contextmanager
def disk_full(soak):
    soak.recentre()
    (kept,) = soak.state.iterdir()
    before = kept.read_bytes()
    with suppress(OSError):
        (soak.state / "filler").write_bytes(bytes(1 << 20))
    soak.recentre()
    assert "No space left" in soak.service.log and kept.read_bytes() == before
    yield
    (soak.state / "filler").unlink()


@contextmanager
def command_flood(soak):
    for _ in range(5000):
        soak.subscriber.client.publish("edgepose/soak/command", "recentre")
    soak.subscriber.client.publish("edgepose/soak/command", bytes(20 << 20))
    yield


FAULTS = (
    broker_killed,
    broker_stalled,
    slow_route,
    camera_unplugged,
    serial_unplugged,
    bad_bundle_then_good,
    disk_full,
    command_flood,
)


def main(frames):
    recoveries_s, memory_mb, started_at = defaultdict(list), [], time.monotonic()
    with ExitStack() as stack:
        soak = Soak(Path(stack.enter_context(tempfile.TemporaryDirectory())), stack)
        stack.push(lambda kind, *_: print(soak.service.log[-3000:]) if kind else None)
        soak.recovery_s()
        for length_s in cycle((1.2, 7.5, 0.3)):
            time.sleep(5)
            memory_mb.append(median(time.sleep(0.05) or soak.service.memory_mb() for _ in range(20)))
            print(f"{soak.frame} frames, {memory_mb[-1]:.1f} MB", file=sys.stderr)
            if soak.frame >= frames and recoveries_s:
                break
            for fault in FAULTS:
                with fault(soak):
                    time.sleep(length_s)
                recoveries_s[fault.__name__].append(soak.recovery_s())
                time.sleep(1)
        status, log = soak.service.stop(), soak.service.log
        time.sleep(0.5)
    print(f"{soak.frame + 1} frames in {time.monotonic() - started_at:.0f} s; exit status {status}")
    print(*(f"{what}: {count}" for what, count in {"stale": 0, "malformed": 0, **soak.counts}.items()), sep="\n")
    for name, times_s in recoveries_s.items():
        print(f"{name.replace('_', ' ')}: {len(times_s)} times, back within {max(times_s):.2f} s")
    print(
        f"memory: {memory_mb[0]:.1f} MB before any fault, then {min(memory_mb[1:]):.1f} to {max(memory_mb[1:]):.1f} MB"
    )
    own = list(soak.visits["device"].items())
    arrived = [track for _, (name, track) in own if name == "arrived"]
    whole = sorted(set(arrived)) == arrived == sorted(track for _, (name, track) in own if name == "left")
    print(f"{len(arrived)} visits; each has one arrival and one departure: {whole}")
    differ = [reader for reader, heard in soak.visits.items() if list(heard.items()) != own]
    print("readers whose visits, in order, differ from the device's own:", *differ or ["none"])
    share = sum(map(len, soak.slow_frames)) / sum(frames[-1] - frames[0] + 1 for frames in soak.slow_frames)
    print(f"poses that arrived over a round trip of {ROUND_TRIP_S} s: {share:.2%}")
    failed = (
        differ
        or not whole
        or share < SLOW_SHARE
        or status
        or "Traceback" in log
        or soak.counts["stale"]
        or soak.counts["malformed"]
    )
    return bool(
        failed or max(map(max, recoveries_s.values())) > RECOVERY_S or max(memory_mb) > memory_mb[0] + GROWTH_MB
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=1_000_000)
    sys.exit(main(parser.parse_args().frames))
