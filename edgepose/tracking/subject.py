"""One enrolled person: whether they are in the picture, and which face is theirs."""

import math
from collections.abc import Callable
from operator import mul

from ..arrays import Image
from ..camera import Camera
from ..codebook import Codebook
from ..face.detector import Detection
from ..geometry import Placement
from ..kernels.head import Head, Smoother
from ..tuning import Tuning
from .follower import Follower
from .standing import Standing, merit_of
from .witness import Witness

LONGEST_GAP_S = 1.0  # after a longer one between frames, whoever is in the same place may be someone else
_SECOND_OPINION_S = 0.2
_UNCONFIRMED_S = 1.5
_MAX_YAW_DEG, _MAX_PITCH_DEG = 88, 72  # relative to the line of sight; just past the synthesized views
_SAME_POSE_COSINE = math.cos(math.radians(20) / 2)


class Subject:
    """For each frame call `follow`, then `consider` any detected faces, then `settle`."""

    def __init__(self, codebook: Codebook, camera: Camera, tuning: Tuning, raw: bool, witness: Witness) -> None:
        self._tuning, self._witness = tuning, witness
        self.follower, self.standing = Follower(codebook, camera, tuning), Standing(tuning)
        self._smoother = None if raw else Smoother(tuning)
        self.shown = Head()  # filtered
        self.track = 0
        self.tracking = False
        self.fit = self.merit = 0.0
        self._claim: Head | None = None  # the best alignment of this frame, once the follower has tried others
        self._afresh = False
        self._doubted_t = self._confirmed_t = self._asked_t = -math.inf

    def follow(self, frame: Image, t: float) -> None:
        self._claim, self._afresh = None, False
        if self.tracking:
            recent = abs(t - self.follower.t) <= LONGEST_GAP_S
            self.tracking = recent and self._holds(self.follower.follow(frame, t)) and self._still_a_face(frame, t)

    @property
    def certain(self) -> bool:
        """Whether there is no need to look at other faces."""
        return self.tracking and (self.standing.sure or self.merit >= self._tuning.sure_merit)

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
            taken = self.fit > held[0] and self._welcomes(frame, t)
        elif not self.tracking:
            taken = self._welcomes(frame, t)
        elif standing.continues(t, position_mm):
            # Turning far enough hides a hand, and so can raise the fit a little. Only a full recovery counts.
            taken = standing.recovered(self.merit)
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
        self._holds(self.follower.converge(frame, claim))

    def _welcomes(self, frame: Image, t: float) -> bool:
        trial, last = self.follower.trial, self.follower.head
        if not self.standing.continues(t, trial.position_mm):
            return self.standing.admits(t, trial.position_mm, self.merit) and self._is_a_face(frame, t)
        if self.standing.recovered(self.merit):
            return self._is_a_face(frame, t)
        unturned = abs(sum(map(mul, trial.quaternion, last.quaternion))) > _SAME_POSE_COSINE
        if unturned and self.merit >= self._tuning.acquire_merit and abs(t - self._confirmed_t) < _UNCONFIRMED_S:
            return True
        return self._witness.confirms(frame, trial)

    def _is_a_face(self, frame: Image, t: float) -> bool:
        if self.fit < self._tuning.face_fit and not self._witness.confirms(frame, self.follower.trial):
            return False
        self._confirmed_t = t
        return True

    def _still_a_face(self, frame: Image, t: float) -> bool:
        """A fit that stays poor needs the witness now and then, or the tracker could settle on a head of hair."""
        if self.fit >= self._tuning.face_fit:
            self._confirmed_t = t
        elif abs(t - self._confirmed_t) > _UNCONFIRMED_S / 2 and abs(t - self._asked_t) > _SECOND_OPINION_S:
            self._asked_t = t
            self._is_a_face(frame, t)
        return abs(t - self._confirmed_t) < _UNCONFIRMED_S

    def _holds(self, fit: float) -> bool:
        """Note the fit of the follower's last alignment, and say whether it can be this person's face."""
        yaw_deg, pitch_deg = view_deg = self.follower.aligner.view_deg
        self.fit, self.merit = fit, merit_of(fit, view_deg)
        if abs(yaw_deg) > _MAX_YAW_DEG or abs(pitch_deg) > _MAX_PITCH_DEG:
            return False
        if self.standing.slumped(self.merit) and fit >= self._tuning.keep_fit:
            return not self.standing.foreign(self.merit, self.follower.best_landmarks_fit())
        return fit >= self._tuning.keep_fit
