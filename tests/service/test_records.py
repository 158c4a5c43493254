"""Boxes, stills and CSV."""

import csv
import io

import cv2
import numpy as np
import pytest

from edgepose import Bundle
from tests.support import records, refusal, succeeds
from tools.rig.synthetic import CAMERA, backdrop, rotation


@pytest.mark.parametrize("flags", [(), ("--roi", 200, 100, 400, 300)])
def test_the_box_is_the_face_in_the_upright_picture(bundle_file, puppet, turned_file, flags):
    (record,) = records(
        succeeds("edgepose", "run", bundle_file, "--source", turned_file, "--focal", 600, *flags).stdout
    )
    face_px = CAMERA.project(rotation(20, -10, 5).apply(puppet.model.vertices_mm[:468]) + np.array([50, 20, 650]))
    assert record["box_px"] == pytest.approx([*face_px.min(axis=0), *np.ptp(face_px, axis=0)], abs=14)
    assert record["picture_px"] == [640, 480]


@pytest.fixture(scope="module")
def stills(puppet, stranger, networks, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stills")
    pair = stranger.render(0, position_m=(0.17, 0, 0.8), onto=puppet.render(0, position_m=(-0.17, 0, 0.8)))
    pictures = {"=1.png": puppet.render(25), "b, é.png": puppet.render(-25)[40:-40], "c.png": backdrop(), "d.png": pair}
    for name, picture in pictures.items():
        cv2.imwrite(str(folder / name), picture)
    Bundle((), networks).save(folder / "kiosk.epb")
    return "edgepose", "run", folder / "kiosk.epb", "--source", folder, "--stills", "--focal", 600, "--max-faces", 2


def test_stills_are_each_alone_and_the_table_has_a_row_for_each_face(stills, tmp_path):
    lines = records(succeeds(*stills, "--jsonl", "-", "--csv", tmp_path / "faces.csv").stdout)
    assert [(line["file"], line["state"]) for line in lines] == [
        *(("=1.png", "tracking"), ("b, é.png", "tracking"), ("c.png", "searching"), ("d.png", "tracking"))
    ]
    assert [line["yaw_deg"] for line in lines[:2]] == pytest.approx([25, -25], abs=6)
    assert not any("events" in line for line in lines)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "faces.csv").read_text("utf-8-sig"))))
    assert [row["file"] for row in rows] == ["'=1.png", "b, é.png", "c.png", "d.png", "d.png"]
    assert [row["primary"] for row in rows] == list("11010")
    assert len({row["track"] for row in rows if row["yaw_deg"]}) == 4
    assert [float(rows[1][name]) for name in ("yaw_deg", "z_m", "width_px")] == [
        *(lines[1]["yaw_deg"], lines[1]["position_m"][2], lines[1]["box_px"][2])
    ]


def test_a_video_is_no_stills(bundle_file, clip_file):
    assert "folder" in refusal("edgepose", "run", bundle_file, "--source", clip_file, "--stills")


def test_a_live_table_is_added_to_with_one_header(serve, tmp_path):
    for _ in range(2):
        service = serve("--csv", tmp_path / "faces.csv")
        while not service.reaches("tracking")["living"] or len(service.records()) < 30:
            pass
        assert service.stop() == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "faces.csv").read_text("utf-8-sig"))))
    assert [row["frame"] for row in rows].count("0") == 2
    assert all(row["frame"].isdecimal() for row in rows)
    assert " ".join(row["events"] for row in rows).split().count("left") == 2
