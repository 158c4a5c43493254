"""Scripted timelines for the decisions. There are no pictures here: a stage stands in for the measuring."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

from edgepose import Attention, Pose
from edgepose.core.tuning import DEFAULT_TUNING
from edgepose.tracking.deciding.roster import Roster
from edgepose.tracking.deciding.track import Remedy, State
from edgepose.tracking.evidence import Candidate, Likeness, Look, Option, Reading, across_mm


class Face(NamedTuple):
    who: str
    x_mm: float = 0
    z_mm: float = 800
    clarity: float = 1
    living: bool = True
    pulled_deg: float = 0  # how far an expression misleads the first codebook

    @property
    def place_mm(self):
        return self.x_mm, 0, self.z_mm


class Stage:
    def __init__(self, named="", max_faces=1, remember_s=3):
        self.roster, self.attention = (
            Roster(len(named), max_faces, remember_s, DEFAULT_TUNING),
            Attention(None, remember_s),
        )
        self.owners, self.t = dict(enumerate(named)), 0.0
        self.events, self.remedies, self.audits = [], [], 0

    def reading(self, key, face):
        if face is None:
            return Reading(self.roster.tracks[key].place_mm, 0.1, 0.2, 0.8, (0, 0))
        if face.who != self.owners[key]:
            return Reading(face.place_mm, 0.4, 0.6, 0.5, (0, 0))
        fit = 0.5 if face.pulled_deg else 0.5 + 0.35 * face.clarity
        return Reading(face.place_mm, fit, 0.95, 0.9 - fit, (0, 0))

    def under(self, track, faces):
        return min((face for face in faces if track.near(face.place_mm)), key=lambda face: face.z_mm, default=None)

    def share_out(self, faces, holder=None):
        def candidate(face):
            keys = [track.key for track in self.roster.tracks.values()]
            same = {key: self.owners[key] == face.who for key in keys}
            likeness = {key: (Likeness(*((0.92, 0.01) if same[key] else (0.55, 0.07)), 0, 1, 9),) for key in keys}
            readings = {key: self.reading(key, face) for key in keys}
            return Candidate(face.place_mm, Look(face.clarity, 1, 0, face.clarity), likeness, readings, holder)

        candidates = list(map(candidate, faces))
        for track, index in self.roster.assign(self.t, candidates):
            face, look = faces[index], candidates[index].look
            if self.owners.setdefault(track.key, face.who) and track.state is State.ENROLLING:
                remedy = track.enrol(self.t, look, Remedy.ANCHOR)
            else:
                option = Option(self.reading(track.key, face), face.pulled_deg, 0, 0, True, True)
                remedy = track.judge(self.t, look, option, crowded=False)
            if remedy:
                self.remedies.append(remedy)
                track.enrolled(self.t, Reading(face.place_mm, 0.9, 0.95, 0.05, (0, 0)), remedy)

    def play(self, seconds, *faces):
        """Returns the published number for each face in the last frame, primary first."""
        for _ in range(round(30 * seconds)):
            self.t += 1 / 30
            roster, t = self.roster, self.t
            roster.expire(t)
            for track in roster.tracks.values():
                if track.state in (State.FOLLOWED, State.DOUBTED):
                    track.read(t, self.reading(track.key, face := self.under(track, faces)))
                    track.living_t = t if face and face.living else track.living_t
            if track := roster.audit(t):
                self.audits += 1
                self.share_out([face for face in [self.under(track, faces)] if face], track.key)
            elif roster.searching(t):
                placed = [track.place_mm for track in roster.placed()]
                self.share_out([face for face in faces if all(across_mm(face.place_mm, at) > 60 for at in placed)])
            roster.settle()
            self.shown = [track for track in roster.present(t) if track.state is State.FOLLOWED]
            others = tuple(Pose(0, t, "tracking", track.number, 1, living=track.living(t)) for track in self.shown)
            events = self.attention.update(Pose(0, t, "searching", 0, 0, others=others))[1]
            self.events += [(event.name, event.track) for event in events if event.name in ("arrived", "left")]
        return {face.who: track.number for track in self.shown if (face := self.under(track, faces))}


def test_the_states_of_a_visit():
    stage, states = Stage(), []
    for seconds, *faces in (1, Face("a")), (0.3,), (1,), (0.1, Face("a")):
        stage.play(seconds, *faces)
        states.append(stage.roster.tracks[0].state)
    assert states == [State.FOLLOWED, State.DOUBTED, State.LOST, State.FOLLOWED]
    stage.play(3.2)
    assert (stage.roster.tracks, stage.events) == ({}, [("arrived", 1), ("left", 1)])


@pytest.mark.parametrize(("remember_s", "number"), [(3, 2), (10, 1)])
def test_how_long_somebody_is_remembered(remember_s, number):
    stage = Stage(remember_s=remember_s)
    stage.play(1, Face("a"))
    stage.play(6)
    assert stage.play(1, Face("a", 900)) == {"a": number}
    assert stage.events.count(("left", 1)) == number - 1


def test_somebody_else_in_the_same_place_gets_a_new_track():
    stage = Stage()
    assert [stage.play(seconds, Face(who)) for seconds, who in ((3, "a"), (0.5, "b"))] == [{"a": 1}, {"b": 2}]


def test_a_stranger_gets_neither_a_named_persons_track_nor_keeps_them_out():
    stage = Stage(named="a")
    assert stage.play(3, Face("a")) == {"a": 1}
    assert stage.play(20, Face("b")) == {}
    assert stage.play(0.2, Face("b"), Face("a", 400)) == {"a": 2}


def test_a_poster_gives_no_events_and_yields_to_a_visitor():
    stage, poster = Stage(), Face("p", 500, living=False)
    assert stage.play(5, poster) == {"p": 1}
    assert stage.play(1, poster, Face("a")) == {"a": 2}
    assert stage.play(4, poster) == {"p": 1}
    assert stage.events == [("arrived", 2), ("left", 2)]


def test_a_picture_that_once_passed_for_living_does_not_lead_for_ever():
    stage = Stage()
    stage.play(1, Face("p", 500))
    stage.play(61, Face("p", 500, living=False))
    assert stage.play(1, Face("p", 500, living=False), Face("a")) == {"a": 2}


def test_a_face_that_comes_out_of_hiding_is_enrolled_again_under_its_number():
    stage = Stage()
    stage.play(1, Face("a", clarity=0.3))
    assert (stage.play(1, Face("a")), stage.remedies) == ({"a": 1}, [Remedy.ANCHOR] * 2)


def test_a_pose_that_the_network_outvotes_gets_an_interim_enrolment():
    stage = Stage()
    stage.play(3, Face("a"))
    assert (stage.play(0.1, Face("a", pulled_deg=25)), stage.remedies[1]) == ({"a": 1}, Remedy.INTERIM)


def test_a_passing_hand_is_not_enrolled_and_a_calm_face_is_seldom_audited():
    stage = Stage()
    stage.play(20, Face("a"))
    assert 6 <= stage.audits <= 10
    stage.play(0.5, Face("a", clarity=0.1))
    assert (stage.play(1, Face("a")), stage.remedies) == ({"a": 1}, [Remedy.ANCHOR])


@pytest.mark.parametrize("seed", range(25))
def test_whatever_people_do_a_face_has_one_track_and_an_arrival_one_departure(seed):
    rng = np.random.default_rng(seed)
    max_faces = int(rng.integers(1, 5))
    stage, faces, people_of = Stage(max_faces=max_faces), {}, {}
    for _ in range(60):
        who, place = str(rng.choice(list("abcdef"))), int(rng.integers(4))
        faces = {at: face for at, face in faces.items() if face.who != who}
        if rng.random() < 0.7:
            faces[place] = Face(who, 400 * place, living=who != "f")
        numbers = stage.play(rng.uniform(0.8, 2), *faces.values())
        assert len(numbers) == len(stage.shown) <= max_faces
        for who, number in numbers.items():
            assert people_of.setdefault(number, who) == who
    stage.play(4)
    arrivals, departures = (
        Counter(number for name, number in stage.events if name == kind) for kind in ("arrived", "left")
    )
    assert arrivals == departures
    assert arrivals


def test_a_wall_of_posters_keeps_no_visitor_out_and_is_not_enrolled_over_and_over():
    stage, wall = Stage(), [Face(f"p{number}", 400 * number + 400, living=False) for number in range(12)]
    stage.play(10, *wall)
    assert list(stage.play(9, Face("a"), *wall)) == ["a"]
    assert len(stage.remedies) <= 8 + 19
