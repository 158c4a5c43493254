import os
import shutil
import struct
import subprocess
import zlib

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import pytest
from PIL.ExifTags import Base

from edgepose import InputError
from edgepose.build.pictures import read_footage
from edgepose.sources.files import VideoFile, open_file, read_picture
from edgepose.sources.lens import Lens
from tests.support import installed, records, refusal, succeeds
from tools.rig.synthetic import portrait

YAWS_DEG = 25 * np.sin(np.arange(30) * np.pi / 15)  # of the clip


def encoded(clip_file, path, *flags):
    subprocess.run([installed("ffmpeg"), "-v", "error", "-i", clip_file, *flags, path], check=True)
    return path


def run(bundle_file, source):
    return records(succeeds("edgepose", "run", bundle_file, "--source", source, "--focal", 600).stdout)


@pytest.mark.parametrize("squeeze", ["", ",scale=300:640,setsar=8/5"])
def test_a_phone_video_that_is_stored_sideways(bundle_file, clip_file, tmp_path, squeeze):
    path = encoded(clip_file, tmp_path / "vidéo: 1%d.MOV", "-vf", f"transpose=cclock{squeeze}", "-f", "mov")
    data = bytearray(path.read_bytes())
    matrix = data.rindex(b"tkhd") + 44  # ffmpeg's flag for this differs between its versions
    data[matrix : matrix + 36] = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(data)
    assert [line["yaw_deg"] for line in run(bundle_file, path)] == pytest.approx(YAWS_DEG, abs=2)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_frame_rate_keeps_its_times(bundle_file, clip_file, tmp_path, suffix):
    flags = "-vf", "select='lt(n,10)+not(mod(n,3))'", "-fps_mode", "vfr"
    lines = run(bundle_file, encoded(clip_file, tmp_path / f"clip.{suffix}", *flags))
    kept = np.r_[:10, 12:30:3]
    assert [line["t"] for line in lines] == pytest.approx(kept / 30, abs=1e-3)
    assert [line["yaw_deg"] for line in lines] == pytest.approx(YAWS_DEG[kept], abs=2.5)


@pytest.mark.parametrize(("suffix", "width"), [("mp4", 450), ("mkv", 720), ("jpg", 320), ("png", 320)])
def test_oblong_pixels_are_made_square(clip_file, tmp_path, suffix, width):
    flags = "-vf", f"scale={width}:480,setsar=640/{width}", "-frames:v", "1"
    path, original = encoded(clip_file, tmp_path / f"clip.{suffix}", *flags), next(iter(VideoFile(clip_file))).image
    (enrolled,) = read_footage([path], Lens(fov_deg=90))[0].pictures
    assert enrolled.camera.intrinsics_px == pytest.approx((320, 320, 319.5, 239.5))
    for image in enrolled.image, next(iter(open_file(path))).image:
        assert cv2.absdiff(image, original).mean() < 4


def test_damage_in_a_video_is_not_taken_for_its_end(bundle_file, clip_file, tmp_path):
    data = bytearray((path := encoded(clip_file, tmp_path / "clip.mp4", "-g", "1")).read_bytes())
    start, stop = len(data) * 4 // 10, len(data) * 6 // 10
    data[start:stop] = b"\xff" * (stop - start)
    path.write_bytes(data)
    assert "is damaged after 0." in refusal("edgepose", "run", bundle_file, "--source", path)


def test_names_in_an_old_encoding(bundle_file, clip_file, turned_file, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8:strict")
    (folder := tmp_path / os.fsdecode("café".encode("latin-1"))).mkdir()
    bundle, clip, picture = (shutil.copy(path, folder) for path in (bundle_file, clip_file, turned_file))
    assert "checksums correct" in succeeds("edgepose", "info", bundle).stdout
    assert run(bundle, picture)[0]["state"] == "tracking"
    for flags in (clip,), (picture, "--overlay", folder / "overlay.mp4"):
        assert "not UTF-8: rename it" in refusal("edgepose", "run", bundle, "--source", *flags)


def test_a_picture_size_that_changes_midway(bundle_file, puppet, tmp_path):
    frame = puppet.render(20)
    for index, picture in enumerate([frame, cv2.resize(frame, (960, 720)), frame[60:420], frame[:3, :5], frame]):
        cv2.imwrite(str(tmp_path / f"{index}.png"), picture)
    lines = run(bundle_file, tmp_path)
    assert (lines.pop(3)["state"], [line["frame"] for line in lines]) == ("searching", [0, 1, 2, 4])
    assert [line["yaw_deg"] for line in lines] == pytest.approx([20] * 4, abs=2)
    assert [line["position_m"][2] for line in lines] == pytest.approx([0.65] * 4, abs=0.02)


@pytest.mark.parametrize("kind", ["heic", "sideways", "16-bit", "alpha", "misnamed"])
def test_every_kind_of_still_gives_the_same_pixels(tmp_path, kind):
    picture, path = portrait()[:, :384], tmp_path / "picture.png"
    photo = PIL.Image.fromarray(picture[..., ::-1])
    if kind == "heic":
        pillow_heif.from_pillow(photo).save(path := tmp_path / "picture.HEIC", quality=95)
    elif kind == "sideways":
        (exif := PIL.Image.Exif())[Base.Orientation] = 6
        photo.transpose(PIL.Image.ROTATE_90).save(path, exif=exif)
    elif kind == "misnamed":
        photo.save(path, "TIFF")
    else:
        cv2.imwrite(str(path), picture * np.uint16(257) if kind == "16-bit" else np.dstack([picture, picture[..., 0]]))
    assert cv2.absdiff(read_picture(path), picture).mean() <= 3 * (kind == "heic")


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    data = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    data[16:24] = struct.pack(">II", 30_000, 30_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    with pytest.raises(InputError, match="limit of 250 megapixels"):
        read_picture(tmp_path / "huge.png")


def test_a_huge_video_is_refused(clip_file, tmp_path):
    with pytest.raises(InputError, match="limit of 8192"):
        VideoFile(encoded(clip_file, tmp_path / "wide.mp4", "-vf", "scale=8200:16"))
