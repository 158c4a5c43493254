"""A CSV row for each face of each frame, and one for a frame without any."""

from pathlib import Path

from ..core.pose import FACE_FIELDS, Expression, Pose
from ..formats.cells import BYTE_ORDER_MARK, csv_rows, text_cell
from ..formats.message import Message
from .lines import Lines, LiveLines, lines

# The columns of the fields that hold several numbers.
_COLUMNS = {
    "quaternion": ("qx", "qy", "qz", "qw"),
    "position_m": ("x_m", "y_m", "z_m"),
    "expression": Expression._fields,
    "screen_xy": ("screen_x", "screen_y"),
    "gaze": ("gaze_x", "gaze_y", "gaze_z"),
    "gaze_xy": ("gaze_screen_x", "gaze_screen_y"),
    "eyes": ("left_eye", "right_eye"),
    "box_px": ("left_px", "top_px", "width_px", "height_px"),
}
_FIELDS = [(name, _COLUMNS.get(name, (name,)), hint.__metadata__[0].decimals) for name, hint in FACE_FIELDS.items()]
_HEADER = [
    *("frame", "t", "unix_time", "file", "frame_id", "state", "primary"),
    *(column for _, columns, _ in _FIELDS for column in columns),
    "events",
]


def _cells(face: Pose) -> list[str]:
    cells: list[str] = []
    for name, columns, decimals in _FIELDS:
        value = getattr(face, name)
        if value is None or isinstance(value, str):
            cells += [text_cell(value or "")] * len(columns)
        else:
            cells += [f"{number:.{decimals}f}" for number in (value if isinstance(value, tuple) else (value,))]
    return cells


def _rows(message: Message) -> bytes:
    pose, rows = message.pose, []
    when = pose.frame, f"{pose.t:.6f}", f"{message.unix_time:.3f}" if message.live else ""
    faces = {face.track: face for face in pose.faces or (pose,)}
    for event in message.events:  # somebody who has left has no face
        faces.setdefault(event.track, Pose(pose.frame, pose.t, "searching", event.track, 0.0))
    for track, face in faces.items():
        where = text_cell(message.file or ""), message.frame_id, face.state, int(face is pose and bool(pose.faces))
        events = " ".join(event.name for event in message.events if event.track == track)
        rows.append((*when, *where, *_cells(face), events))
    return csv_rows(rows).encode(errors="backslashreplace")


def face_table(path: Path | None, live: bool, only_output: bool) -> Lines | LiveLines:
    header = (BYTE_ORDER_MARK if path else "") + csv_rows([_HEADER])
    return lines(path, _rows, header.encode(), live, only_output)
