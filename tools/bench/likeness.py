"""How often the builder refuses one person's pictures, and how often it refuses two people's. It needs ../shared."""

import csv
import random
from collections import defaultdict
from itertools import pairwise, permutations, product
from pathlib import Path

import cv2

from edgepose import InputError
from edgepose.build.faces import FaceFinder, best_face
from edgepose.build.networks import load_networks
from edgepose.build.pictures import Footage, Picture, read_footage
from edgepose.core.arrays import Image
from edgepose.face.model import DEFAULT_PUPIL_DISTANCE_MM
from edgepose.face.sighting import Face
from edgepose.sources.lens import Lens

SHARED = Path(__file__).parents[3] / "shared"
MOST_PAIRS = 200  # of a kind
TURN_DEG = [(0, 0), (15, 0), (30, 0), (45, 0), (-15, 0), (-30, 0), (-45, 0), (0, 15), (0, 30), (0, -15), (0, -30)]


class RememberingFinder(FaceFinder):
    def __init__(self) -> None:
        super().__init__(load_networks(), DEFAULT_PUPIL_DISTANCE_MM)
        self._faces_in: dict[int, list[Face]] = {}

    def follow(self, footage: Footage, number: int | None) -> list[Face]:
        if id(footage) not in self._faces_in:
            self._faces_in[id(footage)] = list(super().follow(footage, number))
        return self._faces_in[id(footage)]


def read(path: Path) -> Footage:
    return read_footage([path], Lens.given(None, None, None))[0]


def joined(parts: list[Footage]) -> Footage:
    return parts[0]._replace(pictures=[picture for part in parts for picture in part.pictures])


def changed(photo: Footage, image: Image) -> Footage:
    return photo._replace(pictures=[Picture(image, photo.pictures[0].camera.resized(*image.shape[1::-1]), 0)])


def trials() -> dict[tuple[str, bool], list[list[Footage]]]:
    """The inputs of builds, by their kind and by whether they show one person."""
    found, sittings = defaultdict(list), defaultdict(dict)
    for labels in sorted(SHARED.glob("pointing04*/labels.csv")):
        for row in csv.DictReader(labels.read_text().splitlines()):
            if (pose := (int(row["yaw_deg"]), int(row["pitch_deg"]))) in TURN_DEG:
                sittings[row["person"], row["series"]][pose] = read(labels.parent / row["file"])
    for sitting, poses in sittings.items():
        turn = [poses[pose] for pose in TURN_DEG]
        kinds = {
            "a frontal photo": turn[:1],
            "a mirrored photo": [changed(turn[0], cv2.flip(turn[0].pictures[0].image, 1))],
            "a small photo": [changed(turn[0], cv2.pyrDown(turn[0].pictures[0].image))],
            "a photo turned by 30 degrees": [poses[30, 0]],
            "ten turned photos": turn[1:],
            "a turn": [joined(turn)],
        }
        for other, kind in product(sorted(sittings.keys() - {sitting}), kinds):
            found[f"a photo and {kind}", other[0] == sitting[0]].append([sittings[other][0, 0], *kinds[kind]])
    heads = sorted(SHARED.glob("bench/rendered/*/"))
    photos = {head: read(head / "portrait.jpg") for head in heads}
    for head, clip in product(heads, ("turn", "light", "hand")):
        video = read(head / f"{clip}.mp4")
        for owner, photo in photos.items():
            found["a rendered photo and a video", owner == head].append([photo, video])
    clips = [read(path) for path in sorted(SHARED.glob("bench/people/*.mp4"))]
    found["one video", True] = [[clip] for clip in clips]
    found["two videos", False] = list(map(list, permutations(clips, 2)))
    found["one video", False] = [[joined([*pair])] for pair in pairwise(clips)]
    return found


def main() -> None:
    finder = RememberingFinder()
    for (kind, same), builds in sorted(trials().items()):
        refused = []
        for inputs in random.Random(0).sample(builds, min(len(builds), MOST_PAIRS)):
            try:
                best_face(finder, inputs, None)
                refused.append(False)
            except InputError as error:
                if "does not look like" in str(error):
                    refused.append(True)
        print(
            f"{kind:44}{'one person' if same else 'two people'}: refused {sum(refused)} of {len(refused)}", flush=True
        )


if __name__ == "__main__":
    main()
