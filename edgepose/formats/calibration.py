"""Read the calibration files of OpenCV and ROS: YAML, XML or JSON."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from ..core.camera import Camera
from ..core.errors import InputError
from ..system.files import read_text

MAX_CALIBRATION_BYTES = 1 << 20
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//.*')
_NO = (None, "", "0", "false", "False", 0)  # OpenCV 4 writes a flag as a number, and OpenCV 5's YAML as a word


def _parsed(text: str) -> Any:
    if text.startswith("<"):
        return {node.tag: node.findtext("data", node.text or "").split() for node in ElementTree.fromstring(text)}
    if text.startswith("{"):
        return json.loads(_STRING_OR_COMMENT.sub(r"\1", text))  # OpenCV writes comments, which JSON lacks
    # OpenCV's header is not YAML. This loader builds only text, lists and tables, whatever the tags say.
    return yaml.load(text.replace("%YAML:1.0", "", 1), yaml.BaseLoader)


def _leaves(value: Any) -> Iterator[Any]:
    """Of a matrix as OpenCV and ROS write it, or as a list of rows."""
    value = value.get("data") if isinstance(value, dict) else value
    for row in value if isinstance(value, list) else [value]:
        yield from row if isinstance(row, list) else [row]


def read_calibration(path: Path) -> Camera:
    text = read_text(path, MAX_CALIBRATION_BYTES).lstrip()
    try:
        keys = _parsed(text)
    except (yaml.YAMLError, ElementTree.ParseError, ValueError, RecursionError) as error:
        reason = str(error)
        if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
            reason = f"{error.problem}, line {error.problem_mark.line + 1}"
        raise InputError(f"{path} is not a calibration file: {reason.splitlines()[0]}") from None
    if not isinstance(keys, dict):
        raise InputError(f"{path} is not a calibration file: it needs the keys that OpenCV or ROS write")

    def numbers(key: str, counts: tuple[int, ...]) -> list[float]:
        try:
            values = [float(leaf) for leaf in islice(_leaves(keys[key]), max(counts) + 1)]
        except (KeyError, TypeError, ValueError, OverflowError):
            values = []
        if len(values) not in counts or not all(map(math.isfinite, values)):
            raise InputError(f"{path} needs {key}, with {' or '.join(map(str, counts))} finite number(s)")
        return values

    model = next(_leaves(keys.get("distortion_model")), None) or "plumb_bob"
    fisheye = next(_leaves(keys.get("fisheye_model")), None) not in _NO
    if fisheye or model not in ("plumb_bob", "rational_polynomial"):
        raise InputError(f"{path} describes a fisheye or unknown lens: calibrate with the plumb_bob model")
    fx, _, cx, _, fy, cy, *_ = numbers("camera_matrix", (9,))
    distortion = numbers("distortion_coefficients", (4, 5, 8, 12, 14))
    if any(distortion[8:]):
        raise InputError(f"{path} has thin-prism or tilt distortion: calibrate without those terms")
    width, height = (round(numbers(key, (1,))[0]) for key in ("image_width", "image_height"))
    return Camera(width, height, fx, fy, (cx, cy), tuple(distortion[:8]))
