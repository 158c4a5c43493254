import json
import shutil

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.support import records, refusal, succeeds
from tools.rig.synthetic import CAMERA, backdrop, rotation

POSES = [(yaw, pitch) for yaw in (-40, -20, 0, 20, 40) for pitch in (-20, 0, 20)]
YAWS_DEG = 25 * np.sin(np.arange(30) * np.pi / 15)  # of the clip


@pytest.fixture(scope="module")
def pose_set(puppet, tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("poses"), ["file,yaw_deg,pitch_deg"]
    for number, (yaw, pitch) in enumerate(POSES * 2):
        cv2.imwrite(str(folder / f"{number}.png"), puppet.render(yaw, pitch, 0, (0, 0, 0.6 + 0.01 * number)))
        lines.append(f"{number}.png,{yaw},{pitch}")
    (folder / "labels.csv").write_text("\n".join(lines))
    succeeds("edgepose-build", "--pose-set", folder / "labels.csv", "-o", folder / "poses.epb")
    return folder / "poses.epb"


@pytest.mark.parametrize("method", ["sparse", "dense"])
def test_classify_names_another_faces_pose_and_plots(pose_set, stranger, tmp_path, method):
    tried = [(-40, 0), (0, 20), (20, -20)]
    for number, picture in enumerate([*(stranger.render(*pose) for pose in tried), backdrop()]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture)
    (tmp_path / "more.csv").write_text("file\n1.png\n2.png\n3.png\n")
    flags = "--method", method, "--plot", tmp_path / "plot.png"
    lines = records(
        succeeds("edgepose", "classify", pose_set, tmp_path / "0.png", tmp_path / "more.csv", *flags).stdout
    )
    assert [(line["yaw_deg"], line["pitch_deg"]) for line in lines] == [*tried, (None, None)]
    assert cv2.imread(str(tmp_path / "plot.png")).std() > 10


def test_each_bundle_has_its_own_command(pose_set, bundle_file, turned_file):
    assert "--pose-set" in refusal("edgepose", "classify", bundle_file, turned_file)
    assert "edgepose classify" in refusal("edgepose", "run", pose_set, "--source", turned_file)


def write_dat(path, yaws_deg):
    np.savetxt(path, [(frame, 0, 0, 0, 0, yaw, 0) for frame, yaw in enumerate([0, *yaws_deg])])


def test_evaluate_has_the_papers_measures(tmp_path):
    turns = [rotation(yaw, 0, 0) * rotation(0, 6, 0) for yaw in (0, 12, 24, 60)]
    lines = [{"quaternion": list(turn.as_quat()), "compute_ms": 1} for turn in turns] + [
        {"quaternion": None, "compute_ms": 1}
    ]
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, lines)))
    write_dat(tmp_path / "a.dat", [0, 10, 20, 30, 40])
    done = succeeds("edgepose", "evaluate", tmp_path / "run.jsonl", tmp_path / "a.dat", "--plot", tmp_path / "plot.png")
    expected = {
        "frames": 5,
        "P_s_pct": 60,
        "pan_deg": 2,
        "tilt_deg": 0,
        "roll_deg": 0,
        "mean_deg": 0.67,
        "ms_a_frame": 1,
    }
    assert records(done.stdout) == [expected]
    assert (tmp_path / "plot.png").exists()
    write_dat(tmp_path / "a.dat", [0, 10])
    assert "of one clip" in refusal("edgepose", "evaluate", tmp_path / "run.jsonl", tmp_path / "a.dat")


def test_evaluate_runs_whole_sets_in_both_layouts(clip_file, puppet, tmp_path):
    shutil.copy(clip_file, tmp_path / "abc1.mp4")
    write_dat(tmp_path / "abc1.dat", YAWS_DEG)
    (biwi := tmp_path / "01").mkdir()
    colour_from_depth = Rotation.from_euler("x", 3, degrees=True)
    calibration = [*CAMERA.matrix.ravel(), 0, 0, 0, 0, *colour_from_depth.as_matrix().ravel(), 0, 0, 0, 640, 480]
    np.savetxt(biwi / "rgb.cal", calibration)
    for frame, yaw in enumerate(YAWS_DEG[:8], 3):
        cv2.imwrite(str(biwi / f"frame_{frame:05}_rgb.png"), puppet.render(yaw))
        matrix = (colour_from_depth.inv() * rotation(yaw, 0, 0)).as_matrix()
        np.savetxt(biwi / f"frame_{frame:05}_pose.txt", [*matrix, (0, 0, 650)])
    lines = records(succeeds("edgepose", "evaluate", tmp_path).stdout)
    assert [(line["sequence"], line["frames"], line["P_s_pct"]) for line in lines] == [
        ("abc1.mp4", 30, 100),
        ("01", 8, 100),
        ("all", 38, 100),
    ]
    assert lines[-1]["mean_deg"] < 1.5
