"""One enrolled person: whether they are in the picture, and which face is theirs."""

import math
from collections.abc import Callable

from ..arrays import Image
from ..camera import Camera
from ..codebook import Codebook
from ..face.detector import Detection
from ..geometry import Placement
from ..kernels.head import Head, Smoother
from ..tuning import Tuning
from .follower import Follower
from .standing import Standing, merit_of

LONGEST_GAP_S = 1.0  # after a longer one between frames, whoever is in the same place may be someone else
_SECOND_OPINION_S = 0.3


class Subject:
    """For each frame call `follow`, then `consider` any detected faces, then `settle`."""

    def __init__(self, codebook: Codebook, camera: Camera, tuning: Tuning, raw: bool) -> None:
        self._tuning = tuning
        self.follower, self.standing = Follower(codebook, camera, tuning), Standing(tuning)
        self._smoother = None if raw else Smoother(tuning)
        self.shown = Head()  # filtered
        self.track = 0
        self.tracking = False
        self.fit = self.merit = 0.0
        self._claim: Head | None = None  # the best alignment of this frame, once the follower has tried others
        self._afresh = False
        self._doubted_t = -math.inf

    def follow(self, frame: Image, t: float) -> None:
        self._claim, self._afresh = None, False
        if self.tracking:
            self.tracking = abs(t - self.follower.t) <= LONGEST_GAP_S and self._holds(self.follower.follow(frame, t))

    def doubts_pose(self, t: float) -> bool:
        """Whether a warm start may have been caught in a wrong pose. True at most a few times a second."""
        if not self.standing.slumped(self.merit) or 0 <= t - self._doubted_t < _SECOND_OPINION_S:
            return False
        self._doubted_t = t
        return True

    def consider(self, frame: Image, t: float, start: Detection | Placement) -> None:
        """Take this face if it is the person's, or fits clearly better than the one they have."""
        follower, standing = self.follower, self.standing
        if self.tracking and self._claim is None:
            self._claim = follower.trial.copy()
        held = self.fit, self.merit
        fit = follower.try_starts(frame, [start]) if isinstance(start, Placement) else follower.try_face(frame, start)
        position_mm = follower.trial.position_mm
        if not self._holds(fit):
            taken = False
        elif self._afresh:
            taken = self.merit > held[1] and self._welcomes(t, position_mm)
        elif not self.tracking:
            taken = self._welcomes(t, position_mm)
        elif standing.continues(t, position_mm):
            taken = standing.outdone_by(self.merit, held[1])
        else:
            taken = not standing.sure and standing.outdone_by(self.merit)
        if taken:
            self._claim, self.tracking, self._afresh = follower.trial.copy(), True, True
        else:
            self.fit, self.merit = held

    def settle(self, frame: Image, t: float, new_track: Callable[[], int]) -> None:
        if not self.tracking:
            return
        if self._claim is not None:
            self._take_claim(frame, t, self._claim, new_track)
        follower = self.follower
        confident = not self._afresh and self.fit >= self._tuning.learn_fit and not self.standing.slumped(self.merit)
        follower.accept(t, self._afresh, confident)
        self.standing.observe(t, follower.head.position_mm, self.merit)
        if self._smoother is None:
            self.shown = follower.head
            return
        if self._afresh:
            self._smoother.restart(follower.head, t)
        self._smoother.smooth(follower.head, t, self.shown)

    def _take_claim(self, frame: Image, t: float, claim: Head, new_track: Callable[[], int]) -> None:
        if self._afresh and not self.standing.continues(t, claim.position_mm):
            if self.track and not self.standing.sure and self.standing.outdone_by(self.merit):
                # What was learned came from someone else.
                self.follower = Follower(self.follower.codebook, self.follower.camera, self._tuning)
                self.standing = Standing(self._tuning)
            self.track = new_track()
        self._holds(self.follower.realign(frame, claim))

    def _welcomes(self, t: float, position_mm: tuple[float, float, float]) -> bool:
        if self.standing.continues(t, position_mm):
            return self.merit >= 0.9 * self._tuning.acquire_merit
        return self.standing.admits(t, position_mm, self.merit)

    def _holds(self, fit: float) -> bool:
        """Note the fit of the follower's last alignment, and say whether it can be this person's face."""
        view_deg = self.follower.aligner.view_deg
        self.fit, self.merit = fit, merit_of(fit, view_deg)
        if self.standing.slumped(self.merit) and fit >= self._tuning.keep_fit:
            return not self.standing.foreign(self.merit, merit_of(self.follower.best_landmarks_fit(), view_deg))
        return fit >= self._tuning.keep_fit
