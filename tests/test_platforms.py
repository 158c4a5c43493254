"""What the builder and the tracker need on Windows and macOS, as far as it shows on Linux."""

import mmap
import platform
import runpy
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from edgepose.face.codebook import lazy_zeros
from edgepose.kernels.builds import WIDE
from edgepose.sources.choose import camera_opener
from edgepose.sources.frame import CameraSettings
from edgepose.system.files import replacing
from tests.support import ROOT


@pytest.fixture
def setup(monkeypatch):
    monkeypatch.chdir(ROOT)
    return runpy.run_path("setup.py")


@pytest.mark.parametrize(
    ("target", "wide"),
    [
        ("linux-x86_64", True),
        ("linux-aarch64", False),
        ("win-amd64", True),
        ("win-arm64", False),
        ("macosx-10.9-x86_64", True),
        ("macosx-10.9-universal2", True),
        ("macosx-11.0-arm64", False),
    ],
)
def test_avx2_modules_are_built_for_every_target_that_can_run_them(setup, target, wide):
    names = {source.stem for source in setup["kernel_sources"](target)}
    assert "_align" in names
    assert ("_align_avx2" in names) == wide


def test_each_compiler_gets_flags_of_its_own(setup):
    flags = setup["compiler_flags"]
    assert flags("msvc", "win-amd64", True) == ["/O2", "/fp:precise", "/arch:AVX2"]
    assert flags("msvc", "win-amd64", False) == ["/O2", "/fp:precise"]
    assert flags("mingw32", "win-amd64", True) == flags("unix", "linux-x86_64", True)
    assert flags("unix", "linux-x86_64", True)[-2:] == ["-mavx2", "-mfma"]
    assert flags("unix", "macosx-10.9-universal2", True)[-4:] == ["-Xarch_x86_64", "-mavx2", "-Xarch_x86_64", "-mfma"]
    assert not [flag for flag in flags("unix", "macosx-10.9-universal2", False) if flag.startswith(("-m", "-X"))]


def test_the_avx2_modules_are_used_where_the_processor_has_it():
    able = platform.machine() == "x86_64" and {"avx2", "fma"} <= set(Path("/proc/cpuinfo").read_text().split())
    assert able == WIDE


def test_the_builder_and_the_tracker_import_no_unix_module():
    blocked = "fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"
    script = f"import sys; sys.modules |= dict.fromkeys({blocked}); import edgepose.cli.build; from edgepose import *"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_lazy_zeros_need_no_unix_flag(monkeypatch):
    monkeypatch.delattr(mmap, "MAP_PRIVATE")
    zeros = lazy_zeros((2, 3), np.int8)
    zeros[1] = 2
    assert zeros.tolist() == [[0] * 3, [2] * 3]


def test_a_file_is_closed_before_it_is_renamed(tmp_path, monkeypatch):
    held = []
    monkeypatch.setattr(Path, "replace", lambda *_: held.extend(map(Path.resolve, Path("/proc/self/fd").iterdir())))
    with replacing(tmp_path / "me.epb") as scratch:
        scratch.write_bytes(b"new")
    assert held
    assert scratch not in held


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_a_webcam_is_opened_by_its_number(clip_file, keep, monkeypatch, system):
    cameras = {1: cv2.VideoCapture(str(clip_file)), 2: cv2.VideoCapture()}
    monkeypatch.setattr(cv2, "VideoCapture", cameras.get)
    monkeypatch.setattr(sys, "platform", system)
    assert keep(camera_opener("1", CameraSettings())()).read().image.shape == (480, 640, 3)
    with pytest.raises(OSError, match="privacy settings"):
        camera_opener("2", CameraSettings())()
