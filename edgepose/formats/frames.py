"""The serial wire formats. docs/serial.md describes them; firmware_cfg/edgepose.h is the decoder in C."""

import struct
from binascii import crc_hqx
from collections.abc import Iterator
from typing import Any, NamedTuple

from cobs import cobs

from ..core.pose import STATES, Event, Expression, Pose

MAX_FRAME_BYTES = 128  # anything longer between two delimiters is noise
EVENTS = (
    "recentred",
    "reset",
    "arrived",
    "looking",
    "looked_away",
    "left",
    "nod",
    "shake",
)  # in the order of their codes
COMMANDS = ("recentre", "reset")


class Kind(NamedTuple):
    """A type of frame. `fields` maps each name to its struct code and its counts per unit, or to its list of words."""

    code: int
    name: str
    fields: dict[str, tuple[str, Any]]

    @property
    def layout(self) -> str:
        return "<B" + "".join(code for code, _ in self.fields.values())


_ANGLES, _LENGTHS = ("yaw_deg", "pitch_deg", "roll_deg"), ("x_m", "y_m", "z_m")
_STAMP = {"sequence": ("B", 1), "time_ms": ("I", 1)}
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
EVENT = Kind(3, "event", {**_STAMP, "event": ("B", EVENTS), "track": ("H", 1), "duration_s": ("H", 10)})
COMMAND = Kind(16, "command", {"command": ("B", COMMANDS)})
_KINDS = POSE, EXPRESSION, EVENT, COMMAND
_LAYOUTS = {kind.code: struct.Struct(kind.layout) for kind in _KINDS}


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


def event_counts(sequence: int, t: float, event: Event) -> tuple[int, ...]:
    return *_stamp(sequence, t), EVENTS.index(event.name), event.track & 0xFFFF, _saturated(event.duration_s, 10)


def _crc(data: bytes) -> int:
    return crc_hqx(data, 0xFFFF)


def binary_frame(kind: Kind, counts: tuple[int, ...]) -> bytes:
    """With a delimiter at both ends, so that noise before a frame does not spoil it."""
    body = _LAYOUTS[kind.code].pack(kind.code, *counts)
    return b"\0" + cobs.encode(body + _crc(body).to_bytes(2, "little")) + b"\0"


def _values(kind: Kind, counts: tuple[int, ...]) -> dict[str, Any]:
    return {
        name: scale[count] if isinstance(scale, tuple) else count if scale == 1 else count / scale
        for (name, (_, scale)), count in zip(kind.fields.items(), counts, strict=True)
    }


def text_frame(kind: Kind, counts: tuple[int, ...]) -> bytes:
    body = ",".join([kind.name, *map(str, _values(kind, counts).values())]).encode()
    return b"$%s*%04X\n" % (body, _crc(body))


def _from_binary(chunk: bytes) -> tuple[Kind, tuple[int, ...]]:
    data = cobs.decode(chunk)
    if len(data) < 3 or _crc(data[:-2]) != int.from_bytes(data[-2:], "little"):
        raise ValueError
    kind = {kind.code: kind for kind in _KINDS}[data[0]]
    return kind, _LAYOUTS[kind.code].unpack_from(data[:-2])[1:]  # later releases may add fields at the end


def _from_text(line: bytes) -> tuple[Kind, tuple[int, ...]]:
    if (word := line.decode("latin-1").strip().replace("center", "centre")) in COMMANDS:  # as typed at a terminal
        return COMMAND, (COMMANDS.index(word),)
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
                yield {"type": kind.name, **values}
