from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import pytest
from PIL.ExifTags import IFD, Base

from edgepose import Bundle, Tracker
from edgepose.build import builder
from edgepose.build.options import BuildOptions
from edgepose.cli.build import main
from edgepose.service.config import Config
from edgepose.service.run import run
from tests.support import records, refusal, succeeds
from tools.rig.synthetic import CAMERA, backdrop, portrait


def build(folder, source, *flags):
    assert main([str(source), "-o", str(folder / "out.epb"), *map(str, flags)]) == 0
    return Bundle.load(folder / "out.epb")


def assert_tracks(bundle, puppet):
    tracker = Tracker(bundle, CAMERA)
    poses = [tracker.update(puppet.render(yaw_deg), index / 30) for index, yaw_deg in enumerate(range(0, 25, 5))]
    assert poses[-1].yaw_deg - poses[0].yaw_deg == pytest.approx(20, abs=3)
    assert poses[-1].confidence > 0.7


def saved(folder, picture):
    cv2.imwrite(str(folder / "picture.png"), picture)
    return folder / "picture.png"


def test_progress_goes_to_stderr_and_the_report_is_a_picture(portrait_file, bundle_file, tmp_path):
    done = succeeds("edgepose-build", portrait_file, "-o", tmp_path / "a.epb", "--report", tmp_path / "report.png")
    assert not done.stdout
    assert "synthesizing" in done.stderr
    assert cv2.imread(str(tmp_path / "report.png")).std() > 30
    assert (tmp_path / "a.epb").read_bytes() == bundle_file.read_bytes()


def test_a_video_enrols(clip_file, puppet, tmp_path):
    assert_tracks(build(tmp_path, clip_file, "--focal", 600), puppet)


def test_a_sideways_fifty_megapixel_phone_photo(puppet, tmp_path):
    photo = PIL.Image.fromarray(portrait()[:, :384, ::-1]).resize((6144, 8192)).transpose(PIL.Image.ROTATE_90)
    exif = PIL.Image.Exif()
    exif[Base.Orientation] = 6
    exif.get_ifd(IFD.Exif)[Base.FocalLengthIn35mmFilm] = 35
    photo.save(path := tmp_path / "IMG é 1.JPG", exif=exif)
    bundle = build(tmp_path, path)
    assert bundle.people[0].enrolment["focal_px"] == pytest.approx(35 * 10240 / 43.27, rel=1e-3)
    assert_tracks(bundle, puppet)
    assert build(tmp_path, path, "--focal", 9000).people[0].enrolment["focal_px"] == 9000


@pytest.mark.parametrize("kind", ["heic", "grey", "16-bit grey", "16-bit colour", "alpha", "cmyk"])
def test_other_kinds_of_picture(puppet, tmp_path, kind):
    path, grey = tmp_path / "picture.png", cv2.cvtColor(portrait(), cv2.COLOR_BGR2GRAY)
    if kind == "heic":
        pillow_heif.from_pillow(PIL.Image.fromarray(portrait()[..., ::-1])).save(path := tmp_path / "picture.heic")
    elif kind == "cmyk":
        PIL.Image.fromarray(portrait()[..., ::-1]).convert("CMYK").save(path := tmp_path / "picture.jpg")
    else:
        pictures = {"grey": grey, "16-bit grey": grey * np.uint16(257), "16-bit colour": portrait() * np.uint16(257)}
        saved(tmp_path, pictures.get(kind, cv2.cvtColor(portrait(), cv2.COLOR_BGR2BGRA)))
    assert_tracks(build(tmp_path, path), puppet)


def test_several_faces_need_a_choice(puppet, tmp_path):
    pair = puppet.render(position_m=(0.2, 0, 1.0), onto=puppet.render(position_m=(-0.15, 0, 0.7)))
    path = saved(tmp_path, pair)
    assert "2 faces: choose with --face N" in refusal("edgepose-build", path, "-o", tmp_path / "out.epb")
    assert "from 1 on the left to 2" in refusal("edgepose-build", path, "-o", tmp_path / "out.epb", "--face", 3)
    left, right = (build(tmp_path, path, "--face", number).people[0].enrolment["face_width_px"] for number in (1, 2))
    assert left > 1.25 * right


@pytest.mark.parametrize(
    ("pose", "message"),
    [
        (None, "found no face"),
        ({"position_m": (0, 0, 2.8)}, "move closer"),
        ({"yaw_deg": -45, "pitch_deg": 25}, "look at the camera"),
    ],
)
def test_an_unusable_picture_gets_one_line_and_spares_the_old_bundle(puppet, tmp_path, pose, message):
    (tmp_path / "out.epb").write_bytes(b"old")
    path = saved(tmp_path, puppet.render(**pose) if pose else backdrop())
    assert message in refusal("edgepose-build", path, "-o", tmp_path / "out.epb")
    assert (tmp_path / "out.epb").read_bytes() == b"old"


def test_bad_files_are_named(portrait_file, tmp_path):
    (tmp_path / "cut.png").write_bytes(portrait_file.read_bytes()[:5000])
    (tmp_path / "empty.mp4").touch()
    for name, message in (("cut.png", "cut short"), ("empty.mp4", "cannot decode"), ("absent.jpg", "No such file")):
        line = refusal("edgepose-build", tmp_path / name, "-o", tmp_path / "out.epb")
        assert name in line
        assert message in line


def test_a_photo_is_never_overwritten(portrait_file, tmp_path):
    other = saved(tmp_path, portrait())
    assert "would overwrite" in refusal("edgepose-build", other, "-o", tmp_path / "a.epb", "--report", other)
    assert "ends with .epb" in refusal("edgepose-build", portrait_file, "-o", other)
    assert np.array_equal(cv2.imread(str(other)), portrait())


def test_building_and_serving_from_python(portrait_file, clip_file, tmp_path):
    bundle = builder.build(BuildOptions(tmp_path / "me.epb", [portrait_file], names=["Ada"]))
    assert [person.name for person in bundle.people] == ["Ada"]
    config = Config.load(bundle=tmp_path / "me.epb", source=str(clip_file), focal=600, jsonl=str(tmp_path / "out"))
    with ThreadPoolExecutor() as pool:
        pool.submit(run, config).result()
    assert [line["name"] for line in records((tmp_path / "out").read_text())] == ["Ada"] * 30
