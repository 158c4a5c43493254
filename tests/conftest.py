from contextlib import closing

import cv2
import numpy as np
import pytest

from edgepose import Bundle, InputError
from edgepose.build.networks import load_networks
from edgepose.sinks.video import VideoOut
from tests.support import require, succeeds
from tools import synthetic


@pytest.fixture(scope="session")
def networks():
    try:
        return load_networks()
    except InputError as error:
        require(False, f"the face networks: {error}")


@pytest.fixture(scope="session")
def portrait_file(networks, tmp_path_factory):
    path = tmp_path_factory.mktemp("portrait") / "portrait.png"
    cv2.imwrite(str(path), synthetic.portrait())
    return path


@pytest.fixture(scope="session")
def bundle_file(portrait_file):
    path = portrait_file.with_name("me.epb")
    succeeds("edgepose-build", portrait_file, "-o", path)
    return path


@pytest.fixture(scope="session")
def bundle(bundle_file):
    return Bundle.load(bundle_file)


@pytest.fixture(scope="session")
def puppet(networks):
    return synthetic.Puppet()


@pytest.fixture(scope="session")
def clip_file(puppet, tmp_path_factory):
    """One second in which yaw swings to 25 degrees, to -25 and back."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    with closing(VideoOut(path, 30)) as video:
        for index in range(30):
            video.write(puppet.render(yaw_deg=25 * np.sin(2 * np.pi * index / 30)))
    return path
