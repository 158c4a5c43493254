"""Time from a frame being in hand to its pose reaching a subscriber, through mosquitto on loopback.

python -m tools.bench.latency BUNDLE CLIP [--seconds 30] [flags of edgepose run]
"""

import argparse
import json
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from tools.rig.parts import Mosquitto, Service, Subscriber, until

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("bundle")
parser.add_argument("clip")
parser.add_argument("--seconds", type=float, default=30)
flags, run_flags = parser.parse_known_args()

with ExitStack() as stack:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    broker = stack.enter_context(closing(Mosquitto(folder)))
    subscriber = stack.enter_context(closing(Subscriber(broker, "edgepose/+/pose")))
    arguments = flags.bundle, "--source", flags.clip, "--realtime", "--loop", "--mqtt", broker.url, *run_flags
    stack.enter_context(closing(Service(folder, *arguments)))
    until(lambda: subscriber.received)
    time.sleep(flags.seconds)
    # A played frame's `t` is when it came to hand, on the same monotonic clock as the subscriber's.
    delays_ms = [1000 * (each.at - json.loads(each.payload)["t"]) for each in subscriber.received[1:]]

median, p99, worst = np.percentile(delays_ms, [50, 99, 100])
print(f"{len(delays_ms)} poses: median {median:.2f} ms, p99 {p99:.2f} ms, worst {worst:.2f} ms")
