from contextlib import closing

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from edgepose import Bundle, InputError
from edgepose.build.builder import build
from edgepose.build.faces import FaceFinder, best_face
from edgepose.build.options import BuildOptions
from edgepose.build.pictures import read_footage
from edgepose.sinks.video import VideoOut
from edgepose.sources.lens import Lens
from tests.support import refusal, shared
from tools.rig.synthetic import Puppet


def turn(head, **pose):
    return [head.render(30 * np.sin(index / 3), **pose) for index in range(14)]


def filmed(path, frames):
    with closing(VideoOut(path, 10)) as video:
        for frame in frames:
            video.write(frame)
    return path


@pytest.fixture(scope="module")
def other(networks):
    """The US Navy's public-domain portrait of Grace Hopper, as matplotlib ships it."""
    return Puppet(cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False))))


@pytest.fixture(scope="module")
def one_person(networks):
    finder, lens = FaceFinder(networks, 63), Lens.given(None, None, None)

    def judged(*paths):
        try:
            return bool(best_face(finder, read_footage(paths, lens), None))
        except InputError as error:
            assert "does not look like" in str(error)
            return False

    return judged


def test_a_photo_and_anothers_turn_are_refused_but_may_be_named(portrait_file, other, tmp_path):
    inputs = portrait_file, filmed(tmp_path / "turn.mp4", turn(other))
    line = refusal("edgepose-build", *inputs, "-o", tmp_path / "me.epb")
    assert all(words in line for words in ("does not look like", "portrait.png", "turn.mp4 at ", "--name"))
    assert not (tmp_path / "me.epb").exists()
    build(BuildOptions(tmp_path / "me.epb", inputs, names=["Ada", "Bo"]))
    assert len(Bundle.load(tmp_path / "me.epb").people) == 2


@pytest.mark.parametrize("x_m", [0, 0.2], ids=["in the same place", "elsewhere"])
def test_a_video_that_goes_on_with_somebody_else(one_person, puppet, other, tmp_path, x_m):
    for head in puppet, other:
        video = filmed(tmp_path / "turn.mp4", turn(puppet) + turn(head, position_m=(x_m, 0, 0.65)))
        assert one_person(video) == (head is puppet)


def test_other_light_a_mask_and_a_turn_are_the_same_person(one_person, portrait_file, puppet, tmp_path):
    side_light = np.linspace(-0.6, 1.6, 640).clip(0.1, 1)[:, None] * (0.6, 0.8, 1)
    pictures = puppet.render(position_m=(0, 0, 0.9)) * side_light, puppet.banded(15, 90).render(), puppet.render(45, 15)
    for number, picture in enumerate(pictures):
        cv2.imwrite(str(tmp_path / f"{number}.png"), picture.astype(np.uint8))
    assert one_person(portrait_file, *tmp_path.glob("*.png"))


def test_real_people_at_two_sittings(one_person):
    """Two of them wear glasses at only one, and one sits in other light."""
    people = [sorted(shared(f"pointing04/Person0{number}").glob("*46+0+0.jpg")) for number in (1, 2, 3, 4)]
    assert [one_person(first, second) for first, second in people] == [True] * 4
    assert [one_person(people[index][0], people[index - 1][1]) for index in range(4)] == [False] * 4
