"""One person's state. docs/architecture.md has the diagram."""

import math
from enum import Enum, auto

from ...core.tuning import Tuning
from ..evidence import NOWHERE, Candidate, Look, Option, Place, Reading, apart_mm
from .identity import likeness_odds, merit, merit_odds, support


class State(Enum):
    ENROLLING = auto()  # waiting for a first codebook
    FOLLOWED = auto()  # the only state with a pose
    DOUBTED = auto()  # looked for where it last was
    LOST = auto()  # only the search can bring it back


class Remedy(Enum):
    INTERIM = auto()  # enrol this frame, to serve until the best enrolment fits again
    ANCHOR = auto()  # enrol it as the best


class Track:
    """`key` names the person for as long as they are known. `number` is the published one."""

    def __init__(self, key: int, named: bool, tuning: Tuning) -> None:
        self.key, self.named, self._tuning = key, named, tuning
        self.state, self.number = State.LOST, 0
        self.place_mm: Place = (0, 0, 1)
        self.odds = self._said = 0.0  # that the face is still this person's; what the last look added
        self._interrupted, self._enrolled_view_deg = False, (0.0, 0.0)
        self.support = self.merit = 0.0  # in this frame; the best so far
        self.first_t = self.seen_t = self.living_t = -math.inf
        self._reading = self._audited = NOWHERE  # the last; the one at the last audit
        self._best_clear_fit = self._quality = self._clarity = 0.0  # of the anchor
        self._audited_t = self._weighed_t = self._enrolled_t = -math.inf
        self._confirmed_t = self._whole_t = -math.inf  # when it was last surely a face; last uncovered
        self._detail, self._apart_deg = 1.0, 0.0  # at the last audit
        self._suited_t = -math.inf  # when it last fitted well, or had a turn to excuse it
        self.unwatched_s = 0.0  # since it was seen, with the camera turned away
        self._missed = 0  # audits in a row that found no face

    # Each frame.

    def read(self, t: float, reading: Reading) -> None:
        tuning = self._tuning
        if reading.clear_fit < self._reading.clear_fit - tuning.break_fit and self.state is State.FOLLOWED:
            self._interrupt()
        self._reading, self.support = reading, support(reading, tuning)
        if (
            reading.fit >= tuning.good_fit
            or math.dist(reading.view_deg, self._enrolled_view_deg) > 2 * tuning.agree_deg
        ):
            self._suited_t = t
        if self.support == reading.fit:
            self._whole_t = t
        # A codebook from a frame can fit whatever was in that frame, so only a bundle's needs no second opinion.
        if merit(reading, tuning) >= tuning.face_fit and (self.named or self._missed < tuning.missed_audits):
            self._confirmed_t = t
            if self.state is State.DOUBTED:
                self.state, self._audited_t = State.FOLLOWED, -math.inf
        elif self.state is State.DOUBTED and t - self.seen_t > tuning.hold_s:
            self.state = State.LOST
        elif self.support < tuning.keep_fit or (self._missed and t - self._confirmed_t > tuning.hold_s):
            self._doubt()
        if self.state is State.FOLLOWED:
            self.place_mm, self.seen_t = reading.place_mm, t

    def _doubt(self) -> None:
        if self.state is State.FOLLOWED:
            self.state = State.DOUBTED
            self._interrupt()

    def _interrupt(self) -> None:
        """The face may be another from here on."""
        self._interrupted, self._audited_t, self._weighed_t = True, -math.inf, -math.inf

    def urgency(self, t: float, frugal: bool) -> float:
        """1 or more when an audit is due, and infinite when the face may have become another.

        Once the budget is spent, only a poor fit is audited, and half as often.
        """
        tuning, waited_s = self._tuning, t - self._audited_t
        if waited_s == math.inf or (self._said < -1 and waited_s > tuning.hold_s / 3 and not self._missed):
            return math.inf
        if (frugal and self._reading.fit > tuning.good_fit - 0.1) or waited_s < tuning.urgent_audit_s:
            return 0
        # What the L1 solve explained at the last audit needs no network now, nor does a turn that fits well.
        now, then = self._reading, self._audited
        novelty = abs(now.error - then.error) / tuning.novel_error
        if now.fit < tuning.exact_fit:
            novelty += math.dist(now.view_deg, then.view_deg) / tuning.novel_deg * (tuning.exact_fit - now.fit)
        doubts = (self._missed > 0) + (self.support < tuning.face_fit) + (self._said < 0)
        # The network says little of a small face.
        return (
            waited_s
            * (1 if self._missed else self._detail**3)
            * (1 + 3 * doubts + 8 * novelty**2)
            / tuning.audit_s
            / (1 + frugal)
        )

    def audited(self, t: float) -> None:
        """Until `judge` hears of a face, there was none. The network is blind to profiles."""
        self._audited_t, self._audited = t, self._reading
        self._missed += self._reading.turn_deg < self._tuning.max_turn_deg or self.support < self._tuning.keep_fit

    # Whose face it is.

    def missing_s(self, t: float) -> float:
        """For how long it has not been seen, although it could have been."""
        return t - self.seen_t - self.unwatched_s

    def near(self, place_mm: Place, slack_mm: float = 0) -> bool:
        return apart_mm(place_mm, self.place_mm) < self._tuning.nearby_mm + slack_mm

    def continues(self, t: float, place_mm: Place) -> bool:
        return t - self.seen_t <= self._tuning.hold_s and self.near(place_mm)

    def _evidence(self, face: Candidate, lasting: bool) -> float:
        """What this one look says, in log-odds. Only `lasting` evidence can tell a slow change."""
        tuning, reading, likeness = self._tuning, face.readings.get(self.key), face.likeness.get(self.key, ())
        if lasting:
            likeness = tuple(each for each in likeness if each.age_s >= tuning.quarantine_s) or likeness[:1]
        shortfall = self._best_clear_fit - reading.clear_fit if reading else tuning.like_shortfall
        odds = likeness_odds(face.look, likeness, shortfall, tuning) if face.look else 0.0
        return odds + (max(merit_odds(reading, tuning.name_merit, tuning), 0) if reading else 0)

    def identity(self, t: float, face: Candidate) -> float:
        """The log-odds that `face` is this person's."""
        tuning, away_s = self._tuning, t - self.seen_t
        if face.holder == self.key:
            before = self.odds
            if self._interrupted:
                before = min(before, tuning.return_odds + max(self._evidence(face, lasting=False), 0))
            # Looks in quick succession say the same thing.
            share = min((t - self._weighed_t) / (tuning.hold_s / 2), 1)
            return before + share * (self._evidence(face, lasting=True) + tuning.continuity_odds)
        odds = self._evidence(face, lasting=False)
        reachable = self.near(face.place_mm, tuning.walk_mm_s * away_s)
        stayed = 2 if self.continues(t, face.place_mm) else self.unwatched_s > 0 and self.near(face.place_mm)
        odds += tuning.return_odds * (stayed + 0.5 * reachable - 1)
        if not self.named:
            return odds
        reading = face.readings.get(self.key)
        if reading is None or not (face.look or reading.fit >= tuning.face_fit):
            return -math.inf
        fresh = (
            max(1 - away_s / tuning.relax_s, 0) * self.recognised * (self.certain or self.state is not State.FOLLOWED)
        )
        return fresh * odds + (1 - fresh) * merit_odds(reading, tuning.acquire_merit, tuning)

    @property
    def recognised(self) -> bool:
        return self.merit >= self._tuning.name_merit

    @property
    def certain(self) -> bool:
        """Whether no other face could have a better claim to be this person's."""
        return not self.named or self.merit >= self._tuning.sure_merit

    def outdoes(self, face: Candidate, rival: "Track") -> bool:
        """Whether this named person fits a face clearly better than `rival` has fitted theirs."""
        return merit_odds(face.readings[self.key], rival.merit, self._tuning) > self._tuning.return_odds

    def begin(self, t: float, number: int) -> None:
        self.number, self.first_t, self.living_t = number, t, -math.inf
        self.merit = self._best_clear_fit = 0.0

    def take(self, t: float, face: Candidate, odds: float) -> None:
        self._said = self._evidence(face, lasting=True) + self._tuning.continuity_odds
        self.odds, self._weighed_t, self._interrupted = min(odds, self._tuning.sure_odds), t, False
        self._detail = max(face.look.detail, 0.6) if face.look else 1
        if face.holder != self.key:
            self.place_mm, self.seen_t = face.place_mm, t
        if reading := face.readings.get(self.key):
            self.merit = max(self.merit, merit(reading, self._tuning))
            self._best_clear_fit = max(self._best_clear_fit, reading.clear_fit)

    def lose(self, since_t: float) -> None:
        self.state, self.seen_t = State.LOST, min(self.seen_t, since_t)

    # Whether the pose is right.

    def agrees(self, option: Option) -> bool:
        return option.apart_deg < self._tuning.agree_deg + self._tuning.agree_share * option.seen_turn_deg

    def worth(self, option: Option, look: Look | None) -> float:
        """An interim enrolment always fits better at first, and a change must earn its jolt."""
        fit = option.reading.fit + 0.05 if option.anchored else min(option.reading.fit, self._tuning.face_fit + 0.1)
        return fit + 0.3 * (look.clarity * max(1 - option.apart_deg / 12, 0) if look else 0) + 0.03 * option.present

    def judge(self, t: float, look: Look | None, option: Option, crowded: bool) -> Remedy | None:
        """Take the best way of following a face that was assigned. A `crowded` one is partly behind another."""
        tuning, reading = self._tuning, option.reading
        backing = support(reading, tuning)
        clarity = look.clarity if look else 0.0
        weight = clarity * look.detail**2 * max(1 - (look.turn_deg / tuning.max_turn_deg) ** 2, 0) if look else 0.0
        # The clearer the network's view, the poorer a fit it can vouch for, and the better one it can outvote.
        agrees, self._apart_deg = self.agrees(option), min(option.apart_deg, 2 * tuning.agree_deg)
        if agrees and merit(reading, tuning) >= tuning.face_fit - math.sqrt(clarity) * (
            tuning.face_fit - tuning.keep_fit
        ):
            self._follow(t, reading)
        elif backing < tuning.keep_fit + (not agrees) * weight * (tuning.exact_fit - tuning.keep_fit):
            self.state, self._missed = State.DOUBTED, tuning.missed_audits
        if not (look and look.quality and tuning.renews) or crowded or self.odds < tuning.sure_odds * (0.8 - clarity):
            return None
        return self._remedy(t, look, option)

    def _remedy(self, t: float, look: Look, option: Option) -> Remedy | None:
        tuning, reading = self._tuning, option.reading
        rested = t - self._enrolled_t > tuning.hold_s / 2
        # A first enrolment that has stopped fitting although the head has not turned was of a face on its way in.
        unsuited = not self.named and look.detail == 1 and t - max(self._suited_t, self._enrolled_t) > tuning.hold_s / 2
        uncovered = unsuited and t - self.first_t < tuning.provisional_s
        better_by = tuning.provisional_by if uncovered else tuning.better_by * (1 + option.views / tuning.shape_views)
        if not self.named and rested and self._said > 0 and look.quality > better_by * self._quality:
            return self.enrol(t, look, Remedy.ANCHOR)
        passing = support(reading, tuning) > reading.fit and t - self._whole_t < tuning.hold_s  # as a hand does
        stale = (unsuited and look.clarity == 1 and option.apart_deg > tuning.agree_deg / 2) or (
            reading.fit < tuning.face_fit - 0.1 and reading.turn_deg < tuning.max_turn_deg / 2
        )
        if (self.state is State.DOUBTED or (stale and rested and not passing)) and (self.recognised or not self.named):
            better = not self.named and self._said > 0 and look.quality > self._quality
            return self.enrol(t, look, Remedy.ANCHOR if better else Remedy.INTERIM)
        return None

    def _follow(self, t: float, reading: Reading) -> None:
        self.state, self.place_mm, self.support, self._missed = (
            State.FOLLOWED,
            reading.place_mm,
            support(reading, self._tuning),
            0,
        )
        self._reading = self._audited = reading
        self.seen_t = self._confirmed_t = self._audited_t = t

    def enrol(self, t: float, look: Look, remedy: Remedy) -> Remedy:
        self._enrolled_t, self._clarity = t, look.clarity
        if remedy is Remedy.ANCHOR:
            self._quality = look.quality
        return remedy

    def enrolled(self, t: float, reading: Reading, remedy: Remedy) -> None:
        """A new codebook has been aligned with this frame."""
        unsure = self.state is State.ENROLLING and self._clarity < 0.5
        self._follow(t, reading)
        self._missed = int(unsure)  # it needs a second look before it can be a visitor
        if remedy is Remedy.ANCHOR:
            self._best_clear_fit = reading.clear_fit
        self._enrolled_view_deg = reading.view_deg
        if self.support < self._tuning.face_fit:  # they have moved while it was made
            self._doubt()

    # What is published.

    @property
    def published(self) -> bool:
        """A doubt about who it is costs a named person the pose: their bundle is for nobody else."""
        return self.state is State.FOLLOWED and (self.odds >= 0 or not self.named)

    def living(self, t: float) -> bool:
        return t - self.living_t < self._tuning.lifeless_s

    def needs_sign_of_life(self, t: float) -> bool:
        return t - self.living_t > self._tuning.lifeless_s / 3 and (self.named or not self._missed)

    def picture(self, t: float) -> bool:
        return not self.living(t) and t - self.first_t > self._tuning.newcomer_s

    def holds_place(self, t: float) -> bool:
        return t - self.seen_t < self._tuning.hold_s or self.state is State.ENROLLING

    @property
    def confidence(self) -> float:
        """The chance that the pose is within 5 degrees."""
        odds = 12 * (self._reading.fit - 0.4) - 0.25 * self._apart_deg - self._reading.turn_deg / 30 + 1.6
        return 1 / (1 + math.exp(-odds))
