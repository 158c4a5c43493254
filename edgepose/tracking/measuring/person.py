"""All that is kept of one person's looks: their enrolments, and a few earlier sights of them."""

import math
from collections import deque
from typing import NamedTuple

from ...core.arrays import Image
from ...core.camera import Camera
from ...core.geometry import Placement, rotation_about, rotvec_of
from ...core.tuning import Tuning
from ...face.appearance import Appearance
from ...kernels.head import Head, Smoother
from ..deciding.signs import Signs
from ..evidence import NOWHERE, Likeness, Option, Reading, apart_mm
from .features import Features
from .follower import Follower
from .glimpse import Glimpse
from .life import Life
from .scout import Sighting
from .teacher import Teacher
from .zero import Easing, Zero

_FALL, _BEYOND_REACH_MM = 0.7, 15.0  # a fit that falls so far may have been left behind
_KEPT_LOOKS = 5
_LOOK_GAP_S = 0.8


class Enrolment(NamedTuple):
    follower: Follower
    zero: Zero


class Trial(NamedTuple):
    option: Option
    enrolment: Enrolment
    head: Head


class Person:
    """For each frame call `follow`, then perhaps `take` or `adopt`, then `settle` if the pose stands."""

    def __init__(self, camera: Camera, tuning: Tuning, raw: bool, bundled: Follower | None = None) -> None:
        self._tuning, self.life = tuning, Life(camera, tuning)
        self.anchor = self.using = Enrolment(bundled, Zero(tuning, fixed=True)) if bundled else None
        self._interim: Enrolment | None = None
        self._glimpse: Glimpse | None = None
        self._sought_t = -math.inf
        self.clarity = 1.0  # of the last sighting, for a face of its size
        self._looks: deque[tuple[float, Appearance, float]] = deque()
        self._smoother, self._easing = None if raw else Smoother(tuning), Easing()
        self.shown, self._eased = Head(), Head()
        self.reading = NOWHERE
        self._afresh, self._jumps = True, True
        self._camera = camera
        self._sighting: Sighting | None = None  # the network's, if it has looked in this frame
        self._features, self.signs = Features(camera, tuning), Signs()

    @property
    def expression(self) -> tuple[float, ...]:
        """What the codebook tracks, and the lids, which are too fast for it."""
        return *self.follower.head.expression, self.signs.expression.eyes_closed

    @property
    def follower(self) -> Follower:
        assert self.using is not None
        return self.using.follower

    @property
    def placement(self) -> Placement | None:
        """Where the face is in this frame, if anything there resembles it."""
        head = self.follower.trial if self.reading.fit >= self._tuning.keep_fit else self.follower.head
        return Placement.of(head) if self.reading.fit else None

    def follow(self, frame: Image, t: float, fresh: bool) -> Reading:
        """From the prediction, or from where the glimpse is if that fails or is not `fresh`."""
        follower, usual_fit = self.follower, max(self.reading.fit, self._tuning.face_fit)
        aligned = fresh or self._glimpse is None
        self.reading = follower.follow(frame, t) if aligned else self.reading._replace(fit=0.0, clear_fit=0.0)
        if (
            self._glimpse is None
            or self.reading.fit >= _FALL * usual_fit
            or (not aligned and t - self._sought_t < self._tuning.urgent_audit_s)
        ):
            return self.reading
        self._sought_t = t
        head, start = follower.trial.copy(), self._glimpse.find(frame, Placement.of(follower.head))
        if start and not (aligned and math.dist(start.position_mm, head.position_mm) < _BEYOND_REACH_MM):
            caught = follower.try_starts(frame, [start])
            self.reading = caught if caught.fit > self.reading.fit else follower.converge(frame, head)
        return self.reading

    def lose(self) -> bool:
        """Whether they were followed until now."""
        followed, self._afresh, self._jumps = not self._jumps, True, True
        self.life.forget()
        return followed

    def likeness(self, sighting: Sighting, t: float) -> tuple[Likeness, ...]:
        """Against each earlier look, the best enrolment's first."""
        seen = sighting.appearance
        return tuple(
            Likeness(*seen.compared(kept), math.dist(seen.view_deg, kept.view_deg), clarity, t - then)
            for then, kept, clarity in self._looks
        )

    def disown(self, since_t: float) -> None:
        """What was seen since then may have been somebody else."""
        while self._looks and self._looks[-1][0] > since_t and (len(self._looks) > 1 or since_t == -math.inf):
            self._looks.pop()
        self._interim, self.using = None, self.anchor
        self._features, self.signs = Features(self._camera, self._tuning), Signs()
        if self.anchor:
            self.anchor.follower.unlearn()

    def _trial(self, enrolment: Enrolment, reading: Reading, sighting: Sighting | None, present: bool) -> Trial:
        head, apart_deg = enrolment.follower.trial.copy(), 0.0
        if sighting:
            rotation = Placement.of(head).rotation @ rotation_about(enrolment.zero.lasting_rad)
            apart_deg = math.degrees(math.hypot(*rotvec_of(rotation.T @ sighting.rotation)))
            apart_deg = max(apart_deg, apart_mm(reading.place_mm, sighting.place_mm) / 4)
        return Trial(
            Option(
                reading,
                apart_deg,
                sighting.look.turn_deg if sighting else 0,
                enrolment.follower.shape.views,
                enrolment is self.anchor,
                present,
            ),
            enrolment,
            head,
        )

    def as_followed(self, sighting: Sighting | None) -> Trial:
        assert self.using is not None
        return self._trial(self.using, self.reading, sighting, present=True)

    def peek(self, frame: Image, starts: list[Placement]) -> Reading:
        """How well the best enrolment fits another face. It leaves this frame's own alignment as it was."""
        assert self.anchor is not None
        follower = self.anchor.follower
        head, reading = follower.trial.copy(), follower.try_starts(frame, starts)
        if not self._jumps:
            follower.converge(frame, head)
        return reading

    def restarts(self, frame: Image, starts: list[Placement], sighting: Sighting | None) -> list[Trial]:
        """Each enrolment, aligned afresh."""
        return [
            self._trial(each, each.follower.try_starts(frame, starts), sighting, present=False)
            for each in (self.anchor, self._interim)
            if each
        ]

    def take(self, frame: Image, trial: Trial, right: Trial | None) -> None:
        """Go on from this trial. `right` is how they were followed, if that was right too."""
        if right is None:
            self.follower.unlearn()
            self._jumps = self._jumps or not trial.option.present
        self.using = trial.enrolment
        self.reading = self.follower.converge(frame, trial.head)
        if not trial.option.present:
            self._afresh = True
            if right:
                self._easing.bridge(right.head, self.follower.trial)

    def confirm(self, sighting: Sighting, t: float, remember: bool) -> None:
        """The network agrees with the pose."""
        assert self.using is not None
        self.follower.shape.confirm()
        self._sighting = sighting
        self._glimpse, self.clarity = Glimpse(sighting.face), sighting.clarity_for_size
        turn_rad = rotvec_of(Placement.of(self.follower.trial).rotation.T @ sighting.rotation)
        step_deg = math.dist(Placement.of(self.follower.head).view_deg, self.reading.view_deg)
        self.using.zero.observe(turn_rad, sighting.look, self.reading, step_deg)
        if remember and (not self._looks or t - self._looks[-1][0] >= _LOOK_GAP_S):
            self._looks.append((t, sighting.appearance, sighting.look.clarity * sighting.look.detail))
        if len(self._looks) > _KEPT_LOOKS:
            del self._looks[1]

    def adopt(self, frame: Image, t: float, follower: Follower, sighting: Sighting, anchor: bool) -> Reading:
        """Follow with a new enrolment, which inherits what is known of the zero."""
        fresh = sighting.face.shot.picture is frame
        follower.try_starts(
            frame, [sighting.in_frame(frame) if fresh or self._jumps else Placement.of(self.follower.trial)]
        )
        self.reading, zero = follower.converge(frame, follower.trial), Zero(self._tuning)
        if self.using and not self._jumps:
            old = self.using.zero
            rotation = Placement.of(self.follower.trial).rotation @ rotation_about(old.lasting_rad)
            turn_rad = rotvec_of(Placement.of(follower.trial).rotation.T @ rotation)
            self._easing.bridge(self.follower.trial, follower.trial)
            zero = Zero(self._tuning, False, turn_rad, old.weight * 0.5 * self.reading.fit)
        zero.observe(rotvec_of(sighting.placement.rotation.T @ sighting.rotation), sighting.look, self.reading)
        self.using, self._afresh, self._glimpse = Enrolment(follower, zero), True, Glimpse(sighting.face)
        self._sighting = sighting
        self.anchor, self._interim = (self.using, None) if anchor else (self.anchor, self.using)
        self.clarity = sighting.clarity_for_size
        if anchor:
            if self._looks:
                self._looks.popleft()
            self._looks.appendleft((t, sighting.appearance, sighting.look.clarity * sighting.look.detail))
        return self.reading

    def settle(self, t: float) -> None:
        """Accept this frame's alignment, and make `shown` the head to publish."""
        assert self.using is not None
        follower, turn_rad = self.using.follower, self.using.zero.turn_rad(self.reading)
        follower.accept(t, self._afresh)
        if self._jumps:
            self._easing.jump(turn_rad)
        head = self._easing.shown(follower.head, turn_rad, t)
        head.match_sign(self._eased)
        if self._smoother is None:
            self.shown = head
        else:
            if self._jumps:
                self._smoother.restart(head, t)
            self._smoother.smooth(head, t, self.shown)
        self._eased, self._afresh, self._jumps = head, False, False

    def read_parts(self, frame: Image, t: float, teacher: Teacher, free: bool) -> None:
        """After `settle`: bring `signs` up to date."""
        sighting, self._sighting = self._sighting, None
        sighting = sighting if sighting and sighting.face.shot.picture is frame else None
        self.signs.read(t, self._features.read(frame, t, self.follower, sighting, teacher, free))
