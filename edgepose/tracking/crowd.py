"""One frame's round: measure, decide, and carry out what was decided."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from ..core.arrays import Image
from ..core.camera import Camera
from ..core.geometry import Placement, Quaternion
from ..core.tuning import Tuning
from ..face.enrol import Draft, grey_texture
from ..face.model import face_model
from ..face.shape import ShapeLearner
from ..formats import bundle
from .bearings import Bearings
from .deciding.roster import Roster
from .deciding.track import Remedy, State, Track
from .evidence import Candidate
from .measuring.finder import Find, Finder
from .measuring.follower import Follower
from .measuring.person import Person
from .measuring.scout import Scout, Sighting
from .measuring.seeds import Seeder
from .measuring.sideline import Sideline, Steps
from .measuring.teacher import Teacher

_FOLLOWED, _DOUBTED = State.FOLLOWED, State.DOUBTED  # looking a member up is slow
_LONGEST_GAP_S = 1.0  # after a longer one between frames, nothing is where it was


class _Found(NamedTuple):
    """What stands behind a candidate."""

    sighting: Sighting | None
    starts: dict[int | None, list[Placement]]  # for each named person, and under None for anybody
    holder: int | None = None


class Crowd:
    def __init__(
        self,
        named: Sequence[bundle.Person],
        scout: Scout,
        camera: Camera,
        tuning: Tuning,
        roster: Roster,
        raw: bool,
        background: bool,
        teacher: Teacher | None = None,
    ) -> None:
        """Without a `teacher` it follows heads alone."""
        self._named, self._scout, self._camera, self._tuning, self._raw = named, scout, camera, tuning, raw
        self.roster, self._teacher = roster, teacher
        self.people = {
            key: Person(camera, tuning, raw, Follower(each.codebook, camera, tuning)) for key, each in enumerate(named)
        }
        self._seeders = [Seeder(each.codebook, tuning) for each in named]
        self._sideline = Sideline(tuning.core_share if background else None)
        self._finder = Finder(scout, self._sideline, camera, tuning)
        self.bearings = Bearings(camera, tuning)
        self._enrolling: dict[int, tuple[Remedy, Future[tuple[Follower, Sighting]]]] = {}
        self._t = self._first_t = -math.inf

    def update(self, frame: Image, t: float) -> None:
        """`t` never falls."""
        roster, people = self.roster, self.people
        for key in roster.expire(t):
            del people[key]
            self._enrolling.pop(key, None)
        if self._t == -math.inf:  # a known start spares the first search
            self._t = self._first_t = t
            self._share_out(frame, t, self._as_found(frame, t, []))
        else:
            self._follow(frame, t)
        # One slow thing in a frame is enough.
        free = False
        if not self._sideline.advance():
            if audited := roster.audit(t):
                self._audit(frame, t, audited)
            elif self._finder.search.due(t) and roster.searching(t):
                self._finder.start(frame, t, [track.place_mm for track in roster.placed()])
            else:
                free = True
        if (finds := self._finder.take()) is not None:
            self._share_out(frame, t, self._as_found(frame, t, finds))
        if self._enrolling:
            self._adopt(frame, t)
        roster.settle()
        for key, track in roster.tracks.items():
            if track.state is _FOLLOWED:
                people[key].settle(t)
                if self._teacher:
                    people[key].read_parts(frame, t, self._teacher, free)
                self._watch(frame, t, track)
            else:
                self._lose(track)

    def turn(self, t: float, mount_from_camera: Quaternion) -> None:
        """Before `update`, for a camera that moves."""
        for place_mm in self.bearings.turn(t, mount_from_camera, self.roster.tracks):
            self._finder.search.expect(place_mm, t)

    def looks(self, t: float) -> bool:
        return self.roster.most_urgent(t) is not None or (self._finder.search.due(t) and self.roster.searching(t))

    def _lose(self, track: Track) -> None:
        if self.people[track.key].lose() and not track.picture(self._t) and track.place_mm[2] > 0:
            self._finder.search.expect(track.place_mm, self._t)

    def _follow(self, frame: Image, t: float) -> None:
        gap_s, self._t = t - self._t, t
        for key, track in self.roster.tracks.items():
            if track.state is _FOLLOWED or track.state is _DOUBTED:
                if gap_s > _LONGEST_GAP_S:
                    track.lose(t)
                else:
                    fresh = t - gap_s - track.seen_t < self._tuning.hold_s / 3
                    track.read(t, self.people[key].follow(frame, t, fresh))

    def _watch(self, frame: Image, t: float, track: Track) -> None:
        person = self.people[track.key]
        if track.needs_sign_of_life(t):
            every_s = self._tuning.urgent_audit_s * (4 if track.picture(t) else 0.5)
            if person.life.shows(frame, t, person.reading, person.expression, every_s):
                track.living_t = t
                person.life.forget()

    def _audit(self, frame: Image, t: float, track: Track) -> None:
        person = self.people[track.key]
        if (placement := person.placement) and (sighting := self._scout.audit(frame, placement, person.clarity)):
            self._share_out(frame, t, [_Found(sighting, {None: [sighting.placement]}, track.key)])

    def _as_found(self, frame: Image, t: float, finds: list[Find]) -> list[_Found]:
        wanted = [track.key for track in self.roster.wanted(t) if track.named]
        found = [_Found(None, {key: [start]}) for key in wanted if (start := self._named[key].start)]
        for detection, sighting in finds:
            starts: dict[int | None, list[Placement]] = {None: [sighting.in_frame(frame)] if sighting else []}
            for key in wanted:
                starts[key] = starts[None] + self._seeders[key].seeds(frame, self._camera, detection)
            if sighting or wanted:
                found.append(_Found(sighting, starts))
        return found

    def _candidate(self, frame: Image, t: float, found: _Found, wanted: list[int]) -> Candidate:
        sighting, starts, holder = found
        likeness, readings = {}, {}
        for key, person in self.people.items():
            if key == holder and person.using is person.anchor:
                readings[key] = person.reading
            elif (key == holder or key in wanted) and person.anchor and (own := starts.get(key) or starts.get(None)):
                readings[key] = person.peek(frame, own)
            if sighting and key in readings and readings[key].fit < self._tuning.exact_fit:  # else the fit says all
                likeness[key] = person.likeness(sighting, t)
        place_mm = sighting.place_mm if sighting else max(readings.values(), key=lambda each: each.fit).place_mm
        return Candidate(place_mm, sighting.look if sighting else None, likeness, readings, holder)

    def _share_out(self, frame: Image, t: float, found: list[_Found]) -> None:
        if not found:
            return
        roster = self.roster
        contested = found[0].holder is None or roster.tracks[found[0].holder].odds < self._tuning.sure_odds / 2
        wanted = [track.key for track in roster.wanted(t) if contested]
        numbers = {key: track.number for key, track in roster.tracks.items()}
        assigned = roster.assign(t, [self._candidate(frame, t, each, wanted) for each in found])
        for track, index in assigned:
            if track.key not in self.people:
                self.people[track.key] = Person(self._camera, self._tuning, self._raw)
            elif track.number != numbers[track.key]:
                self.people[track.key].disown(-math.inf)
            self._take(frame, t, track, found[index])
        for index, (sighting, _, holder) in enumerate(found):
            if holder is not None and roster.tracks[holder].state is State.LOST:
                self.people[holder].disown(t - self._tuning.quarantine_s)
                self._enrolling.pop(holder, None)
            if not self._named and sighting and sighting.look.quality and all(index != at for _, at in assigned):
                self._finder.search.expect(sighting.place_mm, t + self._tuning.urgent_audit_s)

    def _take(self, frame: Image, t: float, track: Track, found: _Found) -> None:
        """Follow a face in the best way that there is, and enrol it if none is good."""
        person, (sighting, starts, holder) = self.people[track.key], found
        look = sighting.look if sighting else None
        if person.anchor is None:
            assert look is not None
            remedy: Remedy | None = track.enrol(t, look, Remedy.ANCHOR)
        else:
            held = person.as_followed(sighting) if holder == track.key and track.state is _FOLLOWED else None
            right = held if held and track.agrees(held.option) else None
            if right and right.option.anchored:
                best = right
            else:
                trials = person.restarts(frame, starts.get(track.key) or starts[None], sighting)
                best = max([held, *trials] if held else trials, key=lambda trial: track.worth(trial.option, look))
                person.take(frame, best, right)
            remedy = track.judge(t, look, best.option, self.roster.crowded(track.place_mm, track.key))
            if track.state is _DOUBTED:
                self._lose(track)
            elif sighting and track.agrees(best.option):
                sure = track.odds >= self._tuning.sure_odds / 2 and (track.recognised or not track.named)
                person.confirm(sighting, t, remember=sure)
        if remedy and sighting and track.key not in self._enrolling:
            # A far face can wait a few frames, unless this is the only one.
            awaited = track.state is not _FOLLOWED and (sighting.look.detail == 1 or t == self._first_t)
            if sighting.face.shot.picture is frame:
                sighting = sighting.of(self._sideline.kept(frame, awaited))
            self._enrolling[track.key] = remedy, self._sideline.start_steps(self._enrol(sighting), awaited)

    def _enrol(self, sighting: Sighting) -> Steps[tuple[Follower, Sighting]]:
        """A stranger's codebook, made with the builder's own code."""
        if (refined := self._scout.refined(sighting)) is not sighting:
            sighting = refined
            yield
        model = face_model(sighting.face.face_mm)
        skin = grey_texture(model, sighting.face.shot)
        yield
        draft = Draft(model, [sighting.face.shot], skins=[skin])
        yield
        doubt = 1 + self._tuning.covered_doubt * (1 - min(sighting.clarity_for_size, 1))
        return Follower(draft, self._camera, self._tuning, ShapeLearner(doubt * draft.depth_covariance_mm2)), sighting

    def _adopt(self, frame: Image, t: float) -> None:
        for key, (remedy, job) in list(self._enrolling.items()):
            if job.done():
                del self._enrolling[key]
                if (track := self.roster.tracks[key]).state is not State.LOST:
                    track.enrolled(t, self.people[key].adopt(frame, t, *job.result(), remedy is Remedy.ANCHOR), remedy)
