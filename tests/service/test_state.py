"""Which camera a state file belongs to."""

import shutil
from contextlib import closing

import pytest

from edgepose.service.camera import state_file
from edgepose.service.config import Config
from edgepose.service.kept import Kept
from tests.support import ROOT

OF_RELEASE_0_1 = "recentre-3d794e99aacd.json"  # its name for every stream of http://camera:8080
SETUP = {"rotate": 0, "mirror": False, "mount": [[0, 25, 0], [0, -0.2, 0]]}


def file_of(source, folder, kind="recentre"):
    return state_file(Config(source=source, state_dir=folder), True, kind)


def recentre(source, folder):
    return closing(Kept(file_of(source, folder), "recentre", "recentre"))


def distance_m(source, folder):
    with recentre(source, folder) as kept:
        return kept.load(SETUP, "", lambda state: round(-state["position_m"][2], 2))


@pytest.mark.parametrize("kind", ["recentre", "gaze"])
def test_each_camera_of_a_host_has_its_own(tmp_path, kind):
    paths = ["", "/cam1", "/cam2", "/?src=door", "/?src=hall", *(f"/user=me_password=x_channel={n}" for n in (1, 2))]
    assert len({file_of(f"http://me:x@camera{path}", tmp_path, kind) for path in paths}) == len(paths)


@pytest.mark.parametrize(
    "form",
    [
        "me:{}@camera/1",
        "camera/1?user=me&pwd={}&channel=2",
        "me@camera/1?access_token={}",
        "camera/1?u=me&p={}",
        "camera/1?loginpas={}",
        "camera/user=me_password={}_channel=1",
    ],
)
def test_no_password_goes_into_a_name(tmp_path, form):
    assert len({file_of("rtsp://" + form.format(password), tmp_path) for password in ("one", "t@w_o")}) == 1


def test_a_password_can_move_into_a_file(tmp_path):
    assert file_of("rtsp://me:x@camera/1", tmp_path) == file_of("rtsp://me@camera/1", tmp_path)


@pytest.fixture
def old_state(tmp_path):
    shutil.copy(ROOT / "tests/stored/state/recentre-e7fe1611c65d.json", tmp_path / OF_RELEASE_0_1)
    return tmp_path


def test_cameras_that_shared_a_recentre_each_keep_it_until_they_change_it(old_state):
    first, second, third = cameras = [f"http://me:x@camera:8080/cam{n}" for n in (1, 2, 3)]
    assert [distance_m(camera, old_state) for camera in (first, second)] == [0.65, 0.65]
    with recentre(first, old_state) as kept:
        kept.save(SETUP, {"position_m": [0, 0, -1]})
    with recentre(second, old_state) as kept:
        kept.save(SETUP, None)
    assert [distance_m(camera, old_state) for camera in cameras] == [1, None, 0.65]
    assert distance_m(third.replace("camera", "other"), old_state) is None


def test_an_old_recentre_is_used_where_it_cannot_be_copied(old_state, monkeypatch):
    def read_only(**_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr("tempfile.mkstemp", read_only)
    assert distance_m("http://camera:8080/cam1", old_state) == 0.65
