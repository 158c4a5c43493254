"""The few ONNX messages that our networks need, by their field numbers in onnx.proto.

The `onnx` package is too heavy for a device, and does not promise the same bytes from release to release. A bundle's
networks are accepted by their checksums, so their bytes must never change.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Value = int | str | bytes
FLOAT = 1
_TYPES = {"float32": FLOAT, "int64": 7, "float16": 10}


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, value: Value) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _message(fields: dict[int, Value | Iterable[Value]]) -> bytes:
    return b"".join(
        _field(number, value)
        for number, values in sorted(fields.items())
        for value in ([values] if isinstance(values, Value) else values)
    )


def _fields(data: bytes) -> dict[int, Any]:
    """The inverse of `_message`, with every value in a list. It trusts `data`."""
    fields, at = defaultdict(list), 0

    def number() -> int:
        nonlocal at
        byte, at = data[at], at + 1
        return byte if byte < 128 else byte & 127 | number() << 7

    while at < len(data):
        key, value = number(), number()
        fields[key >> 3].append(data[at : (at := at + value)] if key & 2 else value)
    return fields


def node(kind: str, inputs: Iterable[Value], output: Value, **attributes: int | str | Iterable[int]) -> bytes:
    def attribute(name: str, value: int | str | Iterable[int]) -> bytes:
        field, code = (3, 2) if isinstance(value, int) else (4, 3) if isinstance(value, str) else (8, 7)
        return _message({1: name, field: value, 20: code})

    return _message({1: inputs, 2: output, 4: kind, 5: [attribute(*pair) for pair in sorted(attributes.items())]})


def weight(name: Value, values: NDArray[Any]) -> bytes:
    return _message({1: values.shape, 2: _TYPES[values.dtype.name], 8: name, 9: values.tobytes()})


def port(name: str, shape: Iterable[int]) -> bytes:
    """An input or output of floats."""
    sizes = _message({1: [_message({1: size}) for size in shape]})
    return _message({1: name, 2: _message({1: _message({1: FLOAT, 2: sizes})})})


def model(nodes: list[bytes], weights: list[bytes], inputs: list[bytes], outputs: list[bytes]) -> bytes:
    graph = _message({1: nodes, 2: "network", 5: weights, 11: inputs, 12: outputs})
    return _message({1: 7, 7: graph, 8: _message({1: "", 2: 13})})


def in_convolutions(data: bytes) -> bytes:
    """The same network with convolutions for PRelu and Pad, which onnxruntime cannot run in its fast layout."""
    graph = _fields(_fields(data)[7][0])
    stored = {_fields(each)[8][0]: each for each in graph[5]}
    channels = {name: _fields(each)[1][0] for name, each in stored.items()}
    nodes, kernels = [], []

    def convolve(x: bytes, kernel: NDArray[Any], out: bytes, group: int) -> None:
        kernels.append(weight(out + b"k", kernel.astype(np.float32).reshape(len(kernel), -1, 1, 1)))
        nodes.append(node("Conv", [x, out + b"k"], out, group=group))

    for each in graph[1]:
        fields = _fields(each)
        (kind,), (x, *rest), (out,) = fields[4], fields[1], fields[2]
        count = channels[out] = channels.get(rest[0] if kind == b"Conv" else x, 0)
        if kind == b"PRelu":  # x + (1 - slopes)·Relu(-x), which is fused into two steps
            slopes = np.frombuffer(_fields(stored.pop(rest[0]))[9][0], np.float32)
            convolve(x, -np.ones(count), out + b"n", count)
            nodes.append(node("Relu", [out + b"n"], out + b"r"))
            convolve(out + b"r", 1 - slopes, out + b"s", count)
            nodes.append(node("Add", [out + b"s", x], out))
        elif kind == b"Pad":  # ours only append channels
            channels[out] += np.frombuffer(_fields(stored.pop(rest[0]))[9][0], np.int64).item(5)
            convolve(x, np.eye(channels[out], count), out, 1)
        else:
            nodes.append(each)
    return model(nodes, [*stored.values(), *kernels], graph[11], graph[12])
