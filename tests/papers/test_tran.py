import cv2
import numpy as np
import pytest

from edgepose import Bundle, InputError, Tracker
from edgepose.build.candide import read_candide
from edgepose.build.marks import POINTS, posit, read_marks
from edgepose.cli.build import main as build
from edgepose.face.detector import Detector
from edgepose.face.landmarker import Landmarker
from edgepose.papers.tran import PaperTracker
from tests.support import records, refusal, shared, succeeds
from tools.rig.synthetic import CAMERA, rotation


@pytest.fixture(scope="module")
def frontal(puppet, tmp_path_factory):
    cv2.imwrite(str(path := tmp_path_factory.mktemp("frontal") / "frontal.png"), puppet.render())
    return path


@pytest.fixture(scope="module")
def marks_file(puppet, frontal):
    pixels = CAMERA.project(puppet.model.vertices_mm + np.array([0, 0, 650]))
    lines = [f"{name};{pixels[point.network, 0]:.0f};{pixels[point.network, 1]:.0f}" for name, point in POINTS.items()]
    (path := frontal.with_name("marks.csv")).write_text("\r\n".join(["Name;X;Y", *lines, ";;"]), "utf-8-sig")
    return path


def built(folder, picture, *flags):
    assert build([str(picture), "--focal", "600", "-o", str(folder / "me.epb"), *map(str, flags)]) == 0
    return Bundle.load(folder / "me.epb")


def turned_deg(tracker, puppet, yaws_deg):
    poses = [tracker.update(puppet.render(yaw_deg), index / 30) for index, yaw_deg in enumerate(yaws_deg)]
    return poses[-1].yaw_deg - poses[0].yaw_deg


@pytest.mark.parametrize("seed", range(5))
def test_posit_recovers_a_pose(seed):
    rng = np.random.default_rng(seed)
    points_mm = np.array([point.typical_mm for point in POINTS.values()], float)
    turn, position_mm = rotation(*rng.uniform(-30, 30, 3)), rng.uniform((-100, -100, 500), (100, 100, 900))
    placement = posit(points_mm, CAMERA.project(turn.apply(points_mm) + position_mm), CAMERA)
    assert placement.rotation == pytest.approx(turn.as_matrix(), abs=1e-3)
    assert placement.position_mm == pytest.approx(position_mm, abs=0.5)


def test_marked_points_need_no_network_to_build_or_to_start(frontal, marks_file, puppet, tmp_path, monkeypatch):
    monkeypatch.setattr(Detector, "detect", lambda *_: [])
    mark = Landmarker.mark
    monkeypatch.setattr(Landmarker, "mark", None)
    tracker = Tracker(built(tmp_path, frontal, "--landmarks", marks_file), CAMERA)
    monkeypatch.setattr(Landmarker, "mark", lambda *arguments: mark(*arguments)._replace(score=-20))  # it sees no face
    assert turned_deg(tracker, puppet, range(0, 26, 2)) == pytest.approx(24, abs=5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,x,y\nnose,1,2", "nearest valid one"),
        ("name,x,y\nchin,1,5,2", "decimal comma"),
        ("x,y\n1,2", "header line"),
    ],
)
def test_bad_marks_are_named(tmp_path, text, message):
    (tmp_path / "marks.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_marks(tmp_path / "marks.csv", 640, 480)


@pytest.mark.parametrize("marked", [False, True])
def test_candide_builds_an_ordinary_bundle(frontal, marks_file, puppet, tmp_path, marked):
    bundle = built(
        tmp_path, frontal, "--face-model", shared("candide3/candide3.wfm"), *["--landmarks", marks_file] * marked
    )
    assert turned_deg(Tracker(bundle, CAMERA), puppet, range(0, 26, 2)) == pytest.approx(24, abs=5)


def test_other_copies_of_candide(tmp_path):
    text = shared("candide3/candide3.wfm").read_text("latin-1")
    whole = read_candide(shared("candide3/candide3.wfm"))
    assert (len(whole.shape_units_mm) - 1, whole.animation_units_mm[0, :, 1].max()) == (14, pytest.approx(20))
    fewer = text[: text.index("# AUV6")] + text[text.index("# SHAPE UNITS") : text.index("# Chin width")]
    (path := tmp_path / "old.wfm").write_text(fewer.replace("\n", "\r\n"), "latin-1")
    assert [unit.any() for unit in read_candide(path).animation_units_mm] == [True] * 5 + [False]
    path.write_text(text[:3000], "latin-1")
    with pytest.raises(InputError, match="not a whole Candide-3"):
        read_candide(path)


@pytest.mark.parametrize("energy", ["l1", "mahalanobis", "pca"])
def test_the_published_tracker_follows_a_moving_head(frontal, puppet, tmp_path, energy):
    bundle = built(tmp_path, frontal, "--preset", "tran2013")
    assert bundle.sections["tran2013"]["atoms"].shape == (26, 1200, 81)
    tracker = PaperTracker(bundle, CAMERA, energy)
    poses = [
        tracker.update(puppet.render(roll_deg=1.5 * step, position_m=(0.002 * step, 0, 0.65)), step)
        for step in range(8)
    ]
    assert poses[-1].roll_deg - poses[0].roll_deg == pytest.approx(10.5, abs=3)
    with pytest.raises(InputError, match="own tracker"):
        Tracker(bundle, CAMERA)


def test_the_command_runs_a_preset_bundle(frontal, bundle_file, tmp_path):
    built(tmp_path, frontal, "--preset", "tran2013")
    (line,) = records(
        succeeds("edgepose", "run", tmp_path / "me.epb", "--source", frontal, "--focal", 600, "--energy", "pca").stdout
    )
    assert line["position_m"] == pytest.approx([0, 0, 0.65], abs=0.05)
    assert "--preset tran2013" in refusal("edgepose", "run", bundle_file, "--source", frontal, "--energy", "pca")
    assert succeeds("edgepose", "doctor", tmp_path / "me.epb", "--only", "bundle").stdout.startswith("ok")
