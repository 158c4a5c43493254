import cv2
import pytest

from edgepose import InputError
from edgepose.sources.address import public_name, redacted, with_password
from edgepose.sources.choose import camera_opener
from edgepose.sources.frame import CameraSettings
from tests.network_camera import NetworkCamera
from tests.support import command, refusal, succeeds

MISTYPED = [
    "rtsp:/me:hunter2@camera/1",
    "rtsp:me:hunter2@camera",
    "rtsp//me:hunter2@camera",
    "me:hunter2@camera",
    "me:hunter2@rtsp://camera",
    "rstp://me:hunter2@camera",
    "rtsp:///me:hunter2@camera",
    "rtsp://me:hunter2/@camera",
    "rtsp://me:[hunter2@camera",
    "camera/video?user=me&pwd=hunter2",
    "camera/user=me_password=hunter2_channel=1",
]


@pytest.mark.parametrize("source", [*MISTYPED, "rtsp://me:hunter2camera/1", "me:my hunter2@camera"])
def test_a_mistyped_address_is_refused_and_not_repeated(source):
    with pytest.raises(InputError, match="address") as error:
        camera_opener(source, CameraSettings())
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize("source", MISTYPED)
def test_an_address_in_another_message_loses_its_password(source):
    message = redacted(f"cannot read {source}: use mqtt://[user@]host[:port]")
    assert "hunter2" not in message
    assert message.endswith(" use mqtt://[user@]host[:port]")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://me:p@ss@camera:554/user=me&password=x", "rtsp://camera:554"),
        ("rtsp://me:p@ss/w0rd@camera:554/user=me&password=x", "rtsp://..."),
        ("http://camera/video?password=p@ss", "http://..."),
    ],
)
def test_a_streams_secrets_stay_out_of_its_name(source, name):
    assert public_name(source) == name


@pytest.mark.parametrize("credential", [False, True])
def test_a_password_from_a_file(keep, turned_file, tmp_path, monkeypatch, credential):
    password, picture = "hunter2 @/:%41#?+é", cv2.imread(str(turned_file))
    camera = keep(NetworkCamera(lambda: picture, login=f"me:{password}"))
    (file := tmp_path / "camera-password").write_text(f"{password}\n")
    doctor = ["edgepose", "doctor", "--only=camera", f"--source=http://me@127.0.0.1:{camera.server_port}/"]
    if credential:
        monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    else:
        doctor.append(f"--camera-password-file={file}")
    assert "640x480" in succeeds(*doctor).stdout
    file.write_text("hunter2")
    refused = command(*doctor)
    assert "check the address, the password" in refused.stdout
    assert "hunter2" not in refused.stdout
    assert refused.stderr == ""


@pytest.mark.parametrize("address", ["rtsp://camera", "rtsp://me:other@camera"])
def test_a_password_file_goes_with_a_bare_user(address, tmp_path):
    with pytest.raises(InputError, match="user and no password"):
        with_password(address, tmp_path / "password")


@pytest.mark.parametrize("words", ["edgepose info {}", "edgepose run --sorce={}", "edgepose-build {} -o me.epb"])
def test_an_address_in_the_wrong_place_loses_its_password(words, networks):
    assert "***@camera" in refusal(*words.format("rtsp://me:hunter2@camera/1").split())
