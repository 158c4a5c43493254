"""Many simulated devices, each with the service's own MQTT output, through one mosquitto to one wildcard subscriber.

python -m tools.check.fleet [--devices 200] [--seconds 60]
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np

from edgepose import Expression, Pose
from edgepose.client import MqttClient
from edgepose.formats.message import Message
from edgepose.links.broker import Broker, default_device
from edgepose.sinks.mqtt import MqttSink
from tools.rig.parts import Mosquitto

FPS = 30
STILL = Pose(0, 0, "tracking", 1, 1.0, (0, 0, 0, 1), (0, 0, 0.6), 0, 0, 0, Expression(*[0] * 6), None, 0)


def publish(url, folder, devices, seconds):
    """The boards are flashed from one image, so only their serial numbers differ."""
    sinks = []
    for number in range(devices):
        (serial := folder / "serial-number").write_text(f"{0x10000000AB000000 + number:x}\0")
        sinks.append(MqttSink(Broker.from_url(url), default_device((serial,)), False, lambda command: None))
    for sink in sinks:
        sink.link.wait_for_first_try()
    start = time.monotonic()
    for turn in range(round(seconds * FPS) * devices):
        if (wait_s := start + turn / devices / FPS - time.monotonic()) > 0:
            time.sleep(wait_s)
        frame, number = divmod(turn, devices)
        sinks[number].send(Message(STILL._replace(frame=frame, t=time.monotonic()), "camera", "run", live=True))
    time.sleep(0.5)


def run(devices, seconds):
    """The poses that came from each device, their delays in ms, and the rate at which each sent."""
    with tempfile.TemporaryDirectory() as scratch, closing(Mosquitto(Path(scratch))) as broker:
        arguments = broker.url, Path(scratch), devices, seconds
        publisher = multiprocessing.get_context("spawn").Process(target=publish, args=arguments)
        counts, captured_at, delays_ms = Counter(), [], []
        with MqttClient(broker.url) as client:
            publisher.start()
            while (record := client.get(0.5)) or publisher.is_alive():
                if record:
                    counts[record["device"]] += 1
                    captured_at.append(record["t"])
                    delays_ms.append(1000 * (time.monotonic() - record["t"]))
    return counts, delays_ms, seconds * FPS / np.ptp(captured_at)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--devices", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    flags = parser.parse_args()
    counts, delays_ms, rate_hz = run(flags.devices, flags.seconds)
    each = round(flags.seconds * FPS)
    print(f"{len(counts)} distinct default names, each at {rate_hz:.1f} Hz")
    print(f"{counts.total()} of {each * flags.devices} poses read; {min(counts.values())} from the worst device")
    print("delay: median {:.1f} ms, p99 {:.1f} ms, worst {:.0f} ms".format(*np.percentile(delays_ms, [50, 99, 100])))
    sys.exit(not (len(counts) == flags.devices and min(counts.values()) >= 0.99 * each and rate_hz > 0.99 * FPS))
