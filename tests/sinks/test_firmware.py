"""The C decoder and the sketch, compiled and fed the real encoder's bytes."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from edgepose import Expression, Pose
from edgepose.core.pose import Event
from edgepose.formats import frames
from tests.support import ROOT

HERE = Path(__file__).parent
STRICT = "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"


def compiled(folder, *command):
    subprocess.run([*command, *STRICT, f"-I{ROOT}/firmware_cfg", f"-I{HERE}", "-o", folder / "program"], check=True)
    return lambda data: subprocess.run([folder / "program"], input=data, capture_output=True, check=True)


@pytest.fixture(scope="module")
def decode(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("c"), "gcc", "-std=c99", "-pedantic", "-Wconversion", HERE / "decode.c")


def random_frames(rng, count):
    for sequence in range(count):
        t, track = rng.uniform(0, 5e6), int(rng.integers(0, 70000))
        pose = Pose(
            0, t, "tracking", track, rng.random(), None, tuple(rng.normal(0, 20, 3)), *rng.uniform(-180, 180, 3)
        )
        yield frames.POSE, frames.pose_counts(sequence, pose if sequence % 4 else Pose(0, t, "dark", 0, 0))
        yield frames.EXPRESSION, frames.expression_counts(sequence, t, Expression(*rng.uniform(-1.5, 1.5, 6)))
        parts = {"gaze": rng.uniform(-1, 1, 3), "gaze_xy": rng.normal(0, 30, 2), "eyes": rng.random(2)}
        known = {name: tuple(part) for name, part in parts.items() if rng.random() < 0.7}
        yield frames.GAZE, frames.gaze_counts(sequence, pose._replace(looking=track % 2, speaking=track % 3, **known))
        name = rng.choice(frames.CUES)
        strength = rng.uniform(0.1, 1) if name in ("nod", "shake") else None
        yield frames.event_frame(sequence, t, Event(name, track, rng.uniform(0, 99), strength), track + 7, 1.8e9 + t)


@pytest.mark.parametrize("seed", range(3))
def test_both_decoders_get_every_frame_through_noise(decode, seed):
    rng = np.random.default_rng(seed)
    sent = list(random_frames(rng, 300))
    encoded = [frames.binary_frame(*frame) for frame in sent]
    stream = b"".join(rng.bytes(rng.choice([0, 3, 40, 400])) + data for data in encoded)
    assert max(map(len, encoded)) <= 28
    assert [tuple(map(int, row.split())) for row in decode(stream).stdout.splitlines()] == [
        (kind.code, *counts) for kind, counts in sent
    ]
    decoder = frames.Decoder()
    decoded = [frame for start in range(0, len(stream), 37) for frame in decoder.feed(stream[start : start + 37])]
    assert [(frame["type"], frame["time_ms"]) for frame in decoded] == [(kind.name, counts[1]) for kind, counts in sent]


def test_the_released_decoder_reads_what_it_did_and_passes_over_the_rest(tmp_path):
    released = compiled(tmp_path, "gcc", f'-DRELEASED_HEADER="{ROOT}/tests/stored/edgepose-0.1.h"', HERE / "decode.c")
    sent = list(random_frames(np.random.default_rng(0), 300))
    rows = released(b"".join(frames.binary_frame(*frame) for frame in sent)).stdout.splitlines()
    fields = {1: 11, 2: 8, 3: 5}
    assert [tuple(map(int, row.split())) for row in rows] == [
        (kind.code, *counts[: fields[kind.code]]) for kind, counts in sent if kind.code in fields
    ]
    assert {counts[2] for kind, counts in sent if kind is frames.EVENT} == set(range(8))


def test_the_header_numbers_the_events_alike():
    names = re.search(r"enum {\s*(EDGEPOSE_RECENTRED.*?)}", (ROOT / "firmware_cfg/edgepose.h").read_text(), re.DOTALL)[
        1
    ]
    assert [name.lower() for name in re.findall(r"EDGEPOSE_(\w+)(?=,|\n)", names)] == list(frames.CUES)


def test_no_flipped_bit_gets_through(decode):
    data = np.frombuffer(frames.binary_frame(*list(random_frames(np.random.default_rng(0), 2))[4]), np.uint8)
    flips = np.packbits(np.eye(8 * len(data), dtype=np.uint8), axis=1)[8:-8]
    stream = (data ^ flips).tobytes()
    assert (decode(stream).stdout, list(frames.Decoder().feed(stream))) == (b"", [])


def test_text_and_binary_carry_the_same():
    for frame in random_frames(np.random.default_rng(0), 50):
        binary, text = (
            list(frames.Decoder().feed(encode(*frame))) for encode in (frames.binary_frame, frames.text_frame)
        )
        assert binary == text != []


def test_the_headers_commands_are_understood(decode):
    assert [frame["command"] for frame in frames.Decoder().feed(decode(b"").stderr)] == ["recentre", "reset"]


def test_the_sketch_follows_and_stops_when_poses_stop(tmp_path):
    run = compiled(tmp_path, "g++", HERE / "run_sketch.cpp")

    def pan_deg(*poses):
        done = run(b"".join(frames.binary_frame(frames.POSE, frames.pose_counts(0, pose)) for pose in poses))
        told = list(map(frames.command_in, frames.Decoder().feed(done.stderr)))
        assert len(told) == len(done.stderr) / 12
        assert told[-1].yaw_deg == pytest.approx(int(done.stdout) - 90, abs=0.5)
        assert told[-1].pitch_deg < 0
        return int(done.stdout) - 90

    up_and_left = Pose(0, 0, "tracking", 1, 1, None, (-1, -0.2, 1), 0, 0, 0)
    assert pan_deg(*[up_and_left] * 60) == 45
    assert 0 < pan_deg(up_and_left) < 25  # on its way when the stream ended
    assert pan_deg(*[up_and_left] * 60, *[Pose(0, 0, "searching", 1, 0)] * 30) == 45
