"""The serial wire formats. docs/serial.md describes them; firmware_cfg/edgepose.h is the decoder in C."""

import math
import struct
from binascii import crc_hqx
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from cobs import cobs

from ..core.errors import InputError
from ..core.pose import STATES, Event, Expression, Pose
from .commands import RECENTRES, TARGETS, Calibrate, Command, Mount, parse_command

MAX_FRAME_BYTES = 128  # anything longer between two delimiters is noise
# In the order of their codes. Released decoders expect no other event in its frame, so the later ones travel as cues.
EVENTS = "recentred", "reset", "arrived", "looking", "looked_away", "left", "nod", "shake"
CUES = (
    *EVENTS,
    *("blink", "eyes_shut", "eyes_opened", "speaking", "stopped_speaking"),
    *("calibrated", "calibration_failed", "calibration_reset"),
    *("came_near", "went_away"),
)


class Kind(NamedTuple):
    """A type of frame. `fields` maps each name to its struct code and its counts per unit, or to its list of words."""

    code: int
    name: str
    fields: dict[str, tuple[str, Any]]
    optional: int = 0  # how many of the last fields may be left out


_ANGLES, _LENGTHS = ("yaw_deg", "pitch_deg", "roll_deg"), ("x_m", "y_m", "z_m")
_STAMP = {"sequence": ("B", 1), "time_ms": ("I", 1)}
_IDENTITY = {"id": ("H", 1), "unix_time": ("I", 1)}
POSE = Kind(
    1,
    "pose",
    {
        **_STAMP,
        "state": ("B", STATES),
        "track": ("H", 1),
        "confidence": ("B", 250),
        **dict.fromkeys(_ANGLES, ("h", 100)),
        **dict.fromkeys(_LENGTHS, ("h", 1000)),
    },
)
EXPRESSION = Kind(2, "expression", {**_STAMP, **dict.fromkeys(Expression._fields, ("b", 50))})
EVENT = Kind(
    3,
    "event",
    {**_STAMP, "event": ("B", EVENTS), "track": ("H", 1), "duration_s": ("H", 10), "strength": ("B", 250), **_IDENTITY},
    3,
)
# What each bit of a gaze frame's `known` vouches for.
_GAZE_PARTS = ("gaze_x", "gaze_y", "gaze_z"), ("gaze_screen_x", "gaze_screen_y"), ("left_eye", "right_eye")
GAZE = Kind(
    4,
    "gaze",
    {
        **_STAMP,
        **dict.fromkeys(("looking", "speaking", "known"), ("B", 1)),
        **dict.fromkeys(_GAZE_PARTS[0], ("h", 10000)),
        **dict.fromkeys(_GAZE_PARTS[1], ("h", 1000)),
        **dict.fromkeys(_GAZE_PARTS[2], ("b", 50)),
    },
)
CUE = Kind(5, "cue", {**_STAMP, "event": ("B", CUES), "track": ("H", 1), "duration_s": ("I", 1000), **_IDENTITY})
COMMAND = Kind(16, "command", {"command": ("B", RECENTRES)})
CALIBRATE = Kind(17, "calibrate", {"target": ("B", TARGETS), "x": ("H", 10000), "y": ("H", 10000)})
MOUNT = Kind(18, "mount", dict.fromkeys(_ANGLES, ("h", 100)))
_KINDS = POSE, EXPRESSION, EVENT, GAZE, CUE, COMMAND, CALIBRATE, MOUNT
_LAYOUTS = {  # by the number of fields, the most first
    kind.code: {
        count: struct.Struct("<B" + "".join(code for code, _ in kind.fields.values())[:count])
        for count in range(len(kind.fields), len(kind.fields) - kind.optional - 1, -1)
    }
    for kind in _KINDS
}
Frame = tuple[Kind, tuple[int, ...]]


def _saturated(value: float | None, counts: int) -> int:
    return max(min(round((value or 0) * counts), 32767), -32767)


def _stamp(sequence: int, t: float) -> tuple[int, int]:
    return sequence & 0xFF, round(1000 * t) & 0xFFFFFFFF


def pose_counts(sequence: int, pose: Pose) -> tuple[int, ...]:
    """Unless tracking, the angles and the position are zero."""
    return (
        *_stamp(sequence, pose.t),
        STATES.index(pose.state),
        pose.track & 0xFFFF,
        round(250 * pose.confidence),
        *[_saturated(angle, 100) for angle in (pose.yaw_deg, pose.pitch_deg, pose.roll_deg)],
        *[_saturated(length, 1000) for length in pose.position_m or (0, 0, 0)],
    )


def expression_counts(sequence: int, t: float, expression: Expression) -> tuple[int, ...]:
    return *_stamp(sequence, t), *[round(50 * value) for value in expression]


def gaze_counts(sequence: int, pose: Pose) -> tuple[int, ...]:
    parts = pose.gaze, pose.gaze_xy, pose.eyes
    return (
        *_stamp(sequence, pose.t),
        int(bool(pose.looking)),
        int(bool(pose.speaking)),
        sum((part is not None) << bit for bit, part in enumerate(parts)),
        *[
            _saturated(value, GAZE.fields[names[0]][1])
            for part, names in zip(parts, _GAZE_PARTS, strict=True)
            for value in part or (0,) * len(names)
        ],
    )


def event_frame(sequence: int, t: float, event: Event, number: int, unix_time: float) -> Frame:
    start = *_stamp(sequence, t), CUES.index(event.name), event.track & 0xFFFF
    identity = number & 0xFFFF, int(unix_time) & 0xFFFFFFFF
    if event.name not in EVENTS:
        return CUE, (*start, min(round(1000 * event.duration_s), 0xFFFFFFFF), *identity)
    return EVENT, (*start, _saturated(event.duration_s, 10), round(250 * (event.strength or 0)), *identity)


def command_frame(command: Command) -> Frame:
    if isinstance(command, Calibrate):
        return CALIBRATE, (TARGETS.index(command.target), round(10000 * command.x), round(10000 * command.y))
    if isinstance(command, Mount):
        return MOUNT, tuple(round(100 * math.remainder(angle_deg, 360)) for angle_deg in command)
    return COMMAND, (RECENTRES.index(command),)


def command_in(frame: dict[str, Any]) -> Command | None:
    """Of a decoded frame."""
    if frame["type"] == MOUNT.name:
        return Mount(*(frame[name] for name in _ANGLES))
    return (
        Calibrate(frame["target"], frame["x"], frame["y"]) if frame["type"] == CALIBRATE.name else frame.get("command")
    )


def _crc(data: bytes) -> int:
    return crc_hqx(data, 0xFFFF)


def binary_frame(kind: Kind, counts: tuple[int, ...]) -> bytes:
    """With a delimiter at both ends, so that noise before a frame does not spoil it."""
    body = _LAYOUTS[kind.code][len(counts)].pack(kind.code, *counts)
    return b"\0" + cobs.encode(body + _crc(body).to_bytes(2, "little")) + b"\0"


def _values(kind: Kind, counts: tuple[int, ...]) -> dict[str, Any]:
    if len(counts) not in _LAYOUTS[kind.code]:
        raise ValueError
    return {
        name: scale[count] if isinstance(scale, tuple) else count if scale == 1 else count / scale
        for (name, (_, scale)), count in zip(kind.fields.items(), counts, strict=False)
    }


def text_frame(kind: Kind, counts: tuple[int, ...]) -> bytes:
    body = ",".join([kind.name, *map(str, _values(kind, counts).values())]).encode()
    return b"$%s*%04X\n" % (body, _crc(body))


def _from_binary(chunk: bytes) -> Frame:
    data = cobs.decode(chunk)
    if len(data) < 3 or _crc(data[:-2]) != int.from_bytes(data[-2:], "little"):
        raise ValueError
    kind = {kind.code: kind for kind in _KINDS}[data[0]]
    fitting = [layout for layout in _LAYOUTS[kind.code].values() if layout.size <= len(data) - 2]
    return kind, fitting[0].unpack_from(data)[1:]  # later releases may add fields at the end


def _from_text(line: bytes) -> Frame:
    with suppress(InputError):  # as typed at a terminal
        return command_frame(parse_command(line.decode("latin-1")))
    body, _, checksum = line.rpartition(b"$")[2].partition(b"*")
    if _crc(body) != int(checksum, 16):
        raise ValueError
    name, *words = body.decode().split(",")
    kind = {kind.name: kind for kind in _KINDS}[name]
    return kind, tuple(
        scale.index(word) if isinstance(scale, tuple) else round(float(word) * scale)
        for (_, scale), word in zip(kind.fields.values(), words, strict=False)
    )


class Decoder:
    """Finds whole frames of either format in a stream of bytes, and passes over everything else."""

    def __init__(self) -> None:
        self._rests = [b"", b""]

    def feed(self, data: bytes) -> Iterator[dict[str, Any]]:
        """Each frame as its fields in real units, with its `type`."""
        streams = (data, b"\0", _from_binary), (data.replace(b"\r", b"\n"), b"\n", _from_text)
        for index, (stream, delimiter, parse) in enumerate(streams):
            *chunks, rest = (self._rests[index] + stream).split(delimiter)
            self._rests[index] = rest[-MAX_FRAME_BYTES:]
            for chunk in filter(None, chunks):
                try:
                    kind, counts = parse(chunk[-MAX_FRAME_BYTES:])
                    values = _values(kind, counts)
                except (cobs.DecodeError, struct.error, LookupError, ValueError, OverflowError):
                    continue
                if values.get("state", "tracking") != "tracking":
                    values.update(dict.fromkeys(_ANGLES + _LENGTHS))
                for bit, names in enumerate(_GAZE_PARTS if kind is GAZE else ()):
                    if not values["known"] >> bit & 1:
                        values.update(dict.fromkeys(names))
                yield {"type": kind.name, **values}
