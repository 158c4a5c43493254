"""Who is present, and the assignment of faces to tracks."""

import math
from collections.abc import Sequence
from itertools import combinations, count

from ...core.tuning import Tuning
from ..evidence import Candidate, Place, across_mm
from .track import State, Track

MAX_PICTURES = 8  # faces with no sign of life that are followed beside the living
# Across the line of sight: any nearer and one face would hide the other, or a part of it.
_SAME_FACE_MM, _TOUCHING_MM = 60.0, 125.0
_PLACED, _ALIGNED = (State.FOLLOWED, State.ENROLLING), (State.FOLLOWED, State.DOUBTED)


class Roster:
    """With `named` people, whose keys count from 0, nobody else is followed."""

    def __init__(self, named: int, max_faces: int, remember_s: float, tuning: Tuning) -> None:
        self._max_faces, self._remember_s, self._tuning = max_faces, remember_s, tuning
        self.tracks = {key: Track(key, True, tuning) for key in range(named)}
        self._open, self._keys, self._numbers = not named, count(named), count(1)
        self._paid_t = -math.inf  # by when the audits so far will have been earned

    def expire(self, t: float) -> list[int]:
        """The keys of those who are forgotten."""
        gone = [key for key, track in self.tracks.items() if self._open and track.missing_s(t) > self._remember_s]
        for key in gone:
            del self.tracks[key]
        return gone

    def present(self, t: float) -> list[Track]:
        """Those who hold a place. Whoever came first is first, and pictures are last."""
        holding = [track for track in self.tracks.values() if track.holds_place(t)]
        if len(holding) > 1:
            holding.sort(key=lambda track: (track.picture(t), track.number))
        return holding[: self._max_faces]

    def _room(self, t: float, besides: Track | None = None) -> bool:
        """A place is open until a living face has it, and a named person's while a better face may turn up."""
        taken = sum(
            track.holds_place(t) and track.living(t) and track.certain
            for track in self.tracks.values()
            if track is not besides
        )
        return taken < self._max_faces or besides in self.present(t)

    def wanted(self, t: float) -> list[Track]:
        """Those whom a face that the search finds may belong to."""
        return [
            track
            for track in self.tracks.values()
            if track.state in (State.LOST, State.DOUBTED) or not track.certain
            if self._room(t, track)
        ]

    def searching(self, t: float) -> bool:
        return (self._open and self._room(t)) or bool(self.wanted(t))

    def most_urgent(self, t: float) -> Track | None:
        """Whom the landmark network should look at in this frame. In a crowd, each has to wait longer."""
        tuning, chosen, most = self._tuning, None, 1.0
        frugal = self._paid_t - t > tuning.saved_audits / tuning.audits_a_second
        for track in self.tracks.values():
            urgency = track.urgency(t, frugal) if track.state in _ALIGNED else 0
            if urgency >= most and not self.crowded(track.place_mm, track.key):
                chosen, most = track, urgency
        return chosen

    def audit(self, t: float) -> Track | None:
        """The most urgent track, which is then taken to have been looked at."""
        if chosen := self.most_urgent(t):
            cost_s = 1 / self._tuning.audits_a_second
            self._paid_t = min(max(self._paid_t, t), t + self._tuning.saved_audits * cost_s) + cost_s
            chosen.audited(t)
        return chosen

    def placed(self, besides: int | None = None) -> list[Track]:
        """Those whose place in this frame is known."""
        return [track for key, track in self.tracks.items() if track.state in _PLACED and key != besides]

    def _owner(self, place_mm: Place, besides: int | None) -> Track | None:
        return next((each for each in self.placed(besides) if across_mm(place_mm, each.place_mm) < _SAME_FACE_MM), None)

    def crowded(self, place_mm: Place, besides: int | None) -> bool:
        """Whether somebody else's head hides a part of a face there."""
        return any(
            each.place_mm[2] < 1.1 * place_mm[2] and across_mm(place_mm, each.place_mm) < _TOUCHING_MM
            for each in self.placed(besides)
        )

    def assign(self, t: float, faces: Sequence[Candidate]) -> list[tuple[Track, int]]:
        """Each track that gets one of the faces, with that face's index. Newcomers get new tracks."""
        taken: dict[Track, int] = {}
        free = dict(enumerate(faces))
        for index, face in enumerate(faces):
            if face.holder is not None and self._keeps(t, holder := self.tracks[face.holder], face):
                taken[holder] = index
                del free[index]
        scores = [
            (track.identity(t, face), index, track)
            for index, face in free.items()
            for track in self.wanted(t)
            if track.key != face.holder
        ]
        for odds, index, track in sorted(scores, key=lambda score: -score[0]):
            if odds >= 0 and index in free and track not in taken and self._moves_to(t, track, faces[index]):
                track.take(t, free.pop(index), odds)
                taken[track] = index
        claimed = [faces[index].place_mm for index in taken.values()]
        for index, face in free.items():
            rivals = [(odds, track) for odds, at, track in scores if at == index]
            if all(across_mm(face.place_mm, other) > _SAME_FACE_MM for other in claimed) and self._welcomes(
                t, face, rivals
            ):
                track = Track(next(self._keys), False, self._tuning)
                self.tracks[track.key], track.state, taken[track] = track, State.ENROLLING, index
                track.begin(t, next(self._numbers))
                track.take(t, face, self._tuning.return_odds)
        return list(taken.items())

    def _keeps(self, t: float, track: Track, face: Candidate) -> bool:
        """Whether an audit has found the track's own face. It sees whatever is in front."""
        if self._owner(face.place_mm, track.key) or not track.near(face.place_mm):
            return False
        if (odds := track.identity(t, face)) < -self._tuning.sure_odds / 2:  # a grimace passes, and a stranger stays
            track.lose(t - self._tuning.hold_s)
            return False
        track.take(t, face, odds)
        return True

    def _moves_to(self, t: float, track: Track, face: Candidate) -> bool:
        """Give a track a face that it does not hold, unless a better claim stands."""
        owner = self._owner(face.place_mm, track.key)
        for rival in (owner, track if track.state is State.FOLLOWED else None):
            if rival and (rival.certain or not track.outdoes(face, rival)):
                return False
        if not self._room(t, track):
            return False
        if owner:
            owner.lose(-math.inf)
        stranger = (
            not track.certain
            and (track.state is State.FOLLOWED or not track.recognised)
            and not track.continues(t, face.place_mm)
        )
        if stranger or track.missing_s(t) > self._remember_s:
            track.begin(t, next(self._numbers))
        track.state = State.DOUBTED
        return True

    def _welcomes(self, t: float, face: Candidate, rivals: list[tuple[float, Track]]) -> bool:
        tuning, look = self._tuning, face.look
        if not (self._open and look and look.quality and self._room(t)):
            return False
        if self._owner(face.place_mm, None) or self.crowded(face.place_mm, None):
            return False
        if face.holder is not None and look.clarity < 0.5:  # the detector has not vouched for it
            return False
        # A face that may be someone's who was lost a moment ago waits for a better look.
        if any(
            odds > -tuning.return_odds * (2 - look.clarity) and t - track.seen_t < 2 * tuning.hold_s
            for odds, track in rivals
        ):
            return False
        lifeless = [track for track in self.tracks.values() if track.holds_place(t) and not track.living(t)]
        if len(lifeless) >= MAX_PICTURES:  # a wall of posters takes turns, slowly
            oldest = min(lifeless, key=lambda track: track.first_t)
            if t - oldest.first_t < MAX_PICTURES * tuning.newcomer_s:
                return False
            oldest.lose(-math.inf)
        return True

    def settle(self) -> None:
        """Of two tracks that have come to follow one face, the one that fits worse lets go."""
        for one, other in combinations(self.tracks.values(), 2):
            if one.state is other.state is State.FOLLOWED and across_mm(one.place_mm, other.place_mm) < _SAME_FACE_MM:
                min(one, other, key=lambda track: track.support).state = State.LOST
