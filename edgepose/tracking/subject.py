"""One enrolled person: whether they are in the picture, and which face is theirs."""

import math
from collections.abc import Callable
from operator import mul

from ..core.arrays import Floats, Image
from ..core.geometry import Placement, angles_deg
from ..core.pose import Expression, Pose
from ..core.tuning import Tuning
from ..face.detector import Detection
from ..kernels.head import Head, Smoother
from .follower import Follower
from .handover import Handover
from .lead import Lead
from .standing import CLEARLY_BETTER, CONTINUOUS_S, Standing, merit_of
from .witness import Witness

FULL_FIT = 0.85  # confidence 1
LONGEST_GAP_S = 1.0  # after a longer one between frames, whoever is in the same place may be someone else
_SECOND_OPINION_S = 0.2
_LOOK_BACK_S = 0.09
_DETECTED_MM = 170  # the side of the detector's box around a face
_UNCONFIRMED_S = 1.5
_MAX_YAW_DEG, _MAX_PITCH_DEG = 88, 72  # relative to the line of sight; just past the synthesized views
_SAME_POSE_COSINE = math.cos(math.radians(20) / 2)


class Subject:
    """For each frame call `follow`, then `consider` any detected faces, then `settle`."""

    def __init__(
        self,
        follower: Follower,
        tuning: Tuning,
        raw: bool,
        witness: Witness,
        name: str | None = None,
        enrolled_turn_deg: float = 0.0,
        start: Placement | None = None,
    ) -> None:
        self._tuning, self._witness, self._name = tuning, witness, name
        self.follower, self.standing = follower, Standing(tuning)
        self.enrolled_turn_deg, self.renewed_t = enrolled_turn_deg, -math.inf
        self._smoother = None if raw else Smoother(tuning)
        self.start, self.lead = start, Lead()
        self._handover: Handover | None = None
        self._shown = Head()  # filtered
        self.track = 0
        self.tracking = self.afresh = False
        self.fit = self.merit = 0.0
        self._claim: Head | None = None  # the best alignment of this frame, once the follower has tried others
        self._looked_t = self._confirmed_t = self._asked_t = -math.inf

    def pose(self, frame: int, t: float) -> Pose:
        head = self._shown
        quaternion, (x_mm, y_mm, z_mm) = head.quaternion, head.position_mm
        yaw_deg, pitch_deg, roll_deg = angles_deg(quaternion)
        return Pose(
            frame,
            t,
            "tracking",
            track=self.track,
            confidence=min(self.fit / FULL_FIT, 1.0),
            quaternion=quaternion,
            position_m=(x_mm / 1000, y_mm / 1000, z_mm / 1000),
            yaw_deg=yaw_deg,
            pitch_deg=pitch_deg,
            roll_deg=roll_deg,
            expression=Expression(*head.expression),
            name=self._name if self.standing.usual >= self._tuning.stranger_merit else None,
            off_camera_deg=head.off_camera_deg,
        )

    def holds_place(self, t: float) -> bool:
        return self.tracking or abs(t - self.follower.t) < CONTINUOUS_S

    @property
    def untroubled(self) -> bool:
        return self.tracking and self.standing.sure and not self.standing.slumped(self.merit)

    def face_mm(self) -> Floats:
        """The middle of the face in the camera's frame: in this frame if it is tracked, else where it last was."""
        head = (self._claim or self.follower.trial) if self.tracking else self.follower.head
        return Placement.of(head).apply(self.follower.codebook.pivot_mm)

    def _at(self, found: Detection) -> bool:
        return math.dist(self.follower.camera.project(self.face_mm()[None])[0], found.centre_px) < 0.6 * found.size_px

    def covers(self, found: Detection) -> bool:
        return self.tracking and self._at(found)

    def was_at(self, found: Detection, t: float) -> bool:
        return self.holds_place(t) and self._at(found)

    def as_detection(self) -> Detection:
        follower = self.follower
        key_points_px = follower.camera.project(Placement.of(follower.head).apply(follower.codebook.key_points_mm))
        face_mm = self.face_mm()
        return Detection(
            1.0,
            follower.camera.project(face_mm[None])[0],
            _DETECTED_MM * follower.camera.focal_px / face_mm[2],
            key_points_px,
        )

    def let_go(self) -> None:
        self.tracking = False

    def renew(self, follower: Follower, placement: Placement, turn_deg: float, frame: Image, t: float) -> None:
        """Go on with a better enrolment of the same face, easing from the pose that the old one gave."""
        if not self.tracking:  # the old one has lost them, so there is no pose to ease from
            fit = follower.try_starts(frame, [placement])
            if fit > self._tuning.face_fit and self.standing.keeps_track(t, follower.trial.position_mm):
                self.follower, self.enrolled_turn_deg, self._confirmed_t = follower, turn_deg, t
                self._claim, self.tracking, self.afresh = follower.trial.copy(), self._holds(fit), True
            return
        old = self._claim or self.follower.trial
        fit = follower.converge(frame, old)
        if (
            fit > max(self.fit - 0.05, self._tuning.face_fit)
            and math.dist(follower.trial.position_mm, old.position_mm) < 150
        ):
            self._handover = Handover(self._handover.apply(old, t) if self._handover else old, follower.trial, t)
            follower.accept(t, afresh=True, confident=False)
            self.follower, self.enrolled_turn_deg, self._claim = follower, turn_deg, None
            self._holds(fit)

    def follow(self, frame: Image, t: float) -> None:
        self._claim, self.afresh = None, False
        if self.tracking:
            recent = abs(t - self.follower.t) <= LONGEST_GAP_S
            self.tracking = recent and self._holds(self.follower.follow(frame, t)) and self._still_a_face(frame, t)

    @property
    def certain(self) -> bool:
        """Whether there is no need to look at other faces."""
        return self.tracking and (self.standing.sure or self.merit >= self._tuning.sure_merit)

    def doubts_pose(self, t: float) -> bool:
        """Whether a warm start may have been caught in a wrong pose. True at most a few times a second."""
        return self.standing.slumped(self.merit) and self._look_again(t, _SECOND_OPINION_S)

    def may_be_back(self, t: float) -> bool:
        """Whether it is time to look where they were lost."""
        return self._look_again(t, _LOOK_BACK_S)

    def _look_again(self, t: float, every_s: float) -> bool:
        if 0 <= t - self._looked_t < every_s:
            return False
        self._looked_t = t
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
        elif self.afresh:
            taken = self.fit > held[0] and self._welcomes(frame, t)
        elif not self.tracking:
            taken = self._welcomes(frame, t)
        elif standing.continues(t, position_mm):
            # Turning far enough hides a hand, and so can raise the fit a little. That does not count.
            taken = standing.recovered(self.merit) or fit > held[0] + CLEARLY_BETTER
        else:
            taken = not standing.sure and standing.outdone_by(self.merit)
        if taken:
            self._claim, self.tracking, self.afresh = follower.trial.copy(), True, True
        else:
            self.fit, self.merit = held
            if isinstance(start, Detection) and not self.tracking:
                camera = follower.camera
                face_mm = camera.rays(start.centre_px[None])[0] * _DETECTED_MM * camera.focal_px / start.size_px
                if standing.keeps_track(t, tuple(face_mm)):
                    self.lead.note(t, start, face_mm)

    def settle(self, frame: Image, t: float, new_track: Callable[[], int]) -> None:
        if not self.tracking:
            return
        if self._claim is not None:
            self._take_claim(frame, t, self._claim, new_track)
        follower = self.follower
        confident = not self.afresh and self.fit >= self._tuning.learn_fit and not self.standing.slumped(self.merit)
        follower.accept(t, self.afresh, confident)
        self.standing.observe(t, follower.head.position_mm, self.merit, follower.aligner.view_deg)
        head = follower.head
        if self._handover is not None:
            head = self._handover.apply(head, t)
            self._handover = None if self.afresh or self._handover.over(t) else self._handover
        if self._smoother is None:
            self._shown = head
            return
        if self.afresh:
            self._smoother.restart(head, t)
        self._smoother.smooth(head, t, self._shown)

    def _take_claim(self, frame: Image, t: float, claim: Head, new_track: Callable[[], int]) -> None:
        if self.afresh and not self.standing.continues(t, claim.position_mm):
            replaced = self.track and not self.standing.sure and self.standing.outdone_by(self.merit)
            if replaced or not self.standing.keeps_track(t, claim.position_mm):
                self.track = new_track()
            if replaced:
                # What was learned came from someone else.
                self.follower = Follower(self.follower.codebook, self.follower.camera, self._tuning)
                self.standing = Standing(self._tuning)
        self._holds(self.follower.converge(frame, claim))

    def _welcomes(self, frame: Image, t: float) -> bool:
        trial, last = self.follower.trial, self.follower.head
        if not self.standing.continues(t, trial.position_mm):
            return self.standing.admits(t, trial.position_mm, self.merit) and self._is_a_face(frame, t)
        if self.standing.recovered(self.merit):
            return self._is_a_face(frame, t)
        if self.standing.plunged(self.merit, self.follower.aligner.view_deg):
            return False
        unturned = abs(sum(map(mul, trial.quaternion, last.quaternion))) > _SAME_POSE_COSINE
        if unturned and self.merit >= self._tuning.acquire_merit and abs(t - self._confirmed_t) < _UNCONFIRMED_S:
            return True
        return self._witness(frame, trial)

    def _is_a_face(self, frame: Image, t: float) -> bool:
        if self.fit < self._tuning.face_fit and not self._witness(frame, self.follower.trial):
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
            return not self.standing.foreign(self.merit, self.follower.best_landmarks_fit(), view_deg)
        return fit >= self._tuning.keep_fit
