"""The tracker's thresholds and weights. They are for experiments, and not a stable interface."""

from dataclasses import dataclass

SAME_TRACK_S = 3.0  # a face that is back this soon keeps its number


@dataclass(frozen=True)
class Tuning:
    # The L1 solve.
    l1_iterations: int = 3
    l1_threshold: float = 0.05
    plain_fit: float = 0.85  # a landmark that its interpolated atom fits this well needs no solve
    occlusion_error: float = 0.1  # a pixel with this error term counts half
    negative_weight: float = 1.0  # how far the negative atoms' share discounts a landmark

    # How far a match is trusted.
    match_precision: float = 10.0
    match_floor_px: float = 0.3
    doubt_floor_mm: float = 1.0
    outlier_sigmas: float = 3.0
    distrust: float = 0.9  # how far a landmark that did not fit in the last frame is discounted
    jaw_likeness: float = 0.3  # below this the jaw's scan is ignored

    # The simplex: evaluations for the pose. The expression gets a third as many.
    coarse_evaluations: int = 60
    fine_evaluations: int = 27

    # A prediction this good needs no cost maps, and one this good no coarse pass.
    shortcut_px: float = 0.45
    seek_px: float = 1.2
    # A coarse or fine pass that goes further is repeated.
    recoarse_px: float = 3.0
    rematch_rad: float = 0.012

    # The motion model, and standard deviations around its prediction and around a neutral face.
    momentum: float = 0.85  # share of the last velocity that is kept
    turn_prior_rad: float = 0.06
    distance_prior: float = 0.025  # share of the distance
    expression_prior_mm: float = 0.3
    expression_slack: float = 1.0  # grows by this times the present value

    # Fit is the mean correlation of the visible landmarks with their enrolled atoms.
    keep_fit: float = 0.3
    face_fit: float = 0.52  # below this, the landmark network must agree that it is a face
    # Merit is fit with an allowance for the view.
    acquire_merit: float = 0.44
    stranger_merit: float = 0.58  # about one stranger in twenty reaches this
    strict_merit: float = 0.72  # the most that is asked of someone who has only just left
    sure_merit: float = 0.68
    return_share: float = 0.84  # of their usual merit, which someone must show to be taken back

    # Starting poses for each detected face: from the whole-face classifier, and from the detector's six points.
    classified_seeds: int = 2
    key_point_seeds: int = 2

    # Learning while tracking.
    learn_fit: float = 0.4
    learned_share: float = 0.5  # of the atoms for the present light, where the enrolled ones have 1
    recent_share: float = 2.0  # of the last frame's patches: this at a fit of 0, falling to none at `face_fit`
    learn_rate: float = 0.15
    learn_shape: bool = True
    learn_shape_every_s: float = 0.09

    # The filter's cutoff at rest, and the speeds that double it.
    rest_cutoff_hz: float = 0.2
    brisk_deg_s: float = 6.0
    brisk_mm_s: float = 18.0


DEFAULT_TUNING = Tuning()
