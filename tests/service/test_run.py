import json
import subprocess

import cv2
import numpy as np
import pytest

from edgepose import Pose
from edgepose.sources.files import VideoFile
from tests.support import records, refusal, succeeds
from tools.rig.parts import program


def run(bundle_file, source, *flags):
    return records(succeeds("edgepose", "run", bundle_file, "--source", source, "--focal", 600, *flags).stdout)


def without_timings(lines):
    return [{name: line[name] for name in Pose._fields if name != "compute_ms"} for line in lines]


def test_one_line_a_frame_the_same_on_every_run(bundle_file, clip_file):
    lines = run(bundle_file, clip_file)
    assert [line["frame"] for line in lines] == list(range(30))
    assert [line["t"] for line in lines] == pytest.approx(np.arange(30) / 30, abs=1e-4)
    assert [line["yaw_deg"] for line in lines] == pytest.approx(25 * np.sin(np.arange(30) * np.pi / 15), abs=2)
    assert without_timings(lines) == without_timings(run(bundle_file, clip_file, "--jsonl", "-"))
    assert without_timings(lines) != without_timings(run(bundle_file, clip_file, "--raw"))


def test_a_folder_is_read_in_natural_order(bundle_file, puppet, tmp_path):
    for index in range(12):
        cv2.imwrite(str(tmp_path / f"frame{index}.png"), puppet.render(2 * index))
    (tmp_path / "._frame1.png").write_bytes(b"left by macOS")
    (tmp_path / "notes.txt").touch()
    lines = run(bundle_file, tmp_path, "--fps", 10)
    assert [line["yaw_deg"] for line in lines] == pytest.approx(range(0, 24, 2), abs=1.5)
    assert lines[-1]["t"] == pytest.approx(1.1)


def test_the_overlay_has_every_frame_with_axes_on_it(bundle_file, clip_file, tmp_path):
    assert not run(bundle_file, clip_file, "--overlay", tmp_path / "o.mp4", "--jsonl", tmp_path / "o.jsonl")
    assert len(records((tmp_path / "o.jsonl").read_text())) == 30
    pictures = [frame.image.astype(int) for frame in VideoFile(tmp_path / "o.mp4")]
    assert len(pictures) == 30
    assert all((picture[100:, :, 1] - picture[100:, :, 2] > 60).sum() > 50 for picture in pictures)


def test_a_reader_that_leaves_ends_the_run_quietly(bundle_file, clip_file):
    arguments = [program("edgepose"), "run", bundle_file, "--source", clip_file]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "Error" not in process.stderr.read()
    assert process.returncode == 0


def test_mistakes_get_one_line_and_harm_nothing(bundle_file, clip_file, tmp_path):
    before = clip_file.read_bytes()
    (old := tmp_path / "old.jsonl").write_text("old")
    (tmp_path / "noise.mp4").write_bytes(bytes(range(256)) * 20)
    for arguments, message in [
        ((clip_file, "--source", clip_file), "not an edgepose bundle"),
        ((bundle_file, "--source", tmp_path / "absent.mp4", "--jsonl", old), "No such file"),
        ((bundle_file, "--source", tmp_path / "noise.mp4", "--jsonl", old), "cannot decode"),
        ((bundle_file, "--source", tmp_path), "holds no pictures"),
        ((bundle_file, "--source", clip_file, "--overlay", clip_file), "would overwrite"),
        ((bundle_file, "--source", clip_file, "--jsonl", bundle_file), "would overwrite"),
        ((bundle_file, "--source", clip_file, "--overlay", tmp_path / "o.gif"), ".mp4"),
        ((bundle_file, "--source", clip_file, "--focal", 3.04, "--jsonl", old), "not millimetres"),
    ]:
        assert message in refusal("edgepose", "run", *arguments)
    assert (clip_file.read_bytes(), old.read_text()) == (before, "old")


def test_info(bundle_file):
    assert "64 landmarks in 221 views" in succeeds("edgepose", "info", bundle_file).stdout
    facts = json.loads(succeeds("edgepose", "info", "--json", bundle_file).stdout)
    assert (facts["bytes"], facts["people"][0]["enrolment"]["pupil_distance_mm"]) == (bundle_file.stat().st_size, 63)
