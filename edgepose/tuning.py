"""The tracker's thresholds and weights. They are for experiments, and not a stable interface."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # The L1 solve.
    l1_iterations: int = 8
    l1_threshold: float = 0.05
    occlusion_error: float = 0.1  # a pixel with this error term counts half
    negative_weight: float = 1.0  # how far the negative atoms' share discounts a landmark

    # How much of a landmark's look in the last frames is added to its atoms.
    recent_to_find: float = 1.0  # when choosing among the peaks of its cost map
    recent_to_locate: float = 0.25  # when placing the peak; more of it would let the pose drift
    recent_memory: float = 0.6  # kept from one frame to the next

    # How far a match is trusted.
    match_precision: float = 10.0
    match_floor_px: float = 0.2
    doubt_scale: float = 1.0
    outlier_sigmas: float = 3.0

    # The simplex: evaluations for the pose. The expression gets a third as many.
    coarse_evaluations: int = 100
    fine_evaluations: int = 80

    # Standard deviations around the prediction, and around a neutral face.
    turn_prior_rad: float = 0.15
    distance_prior: float = 0.05  # share of the distance
    coarse_expression_prior_mm: float = 1.0
    expression_prior_mm: float = 0.6
    expression_slack: float = 1.0  # grows by this times the present value

    # Fit is the mean correlation of the visible landmarks with their reconstructions.
    keep_fit: float = 0.28
    acquire_fit: float = 0.42

    # The filter's cutoff at rest, and the speeds that double it.
    rest_cutoff_hz: float = 0.7
    brisk_deg_s: float = 3.5
    brisk_mm_s: float = 12.0


DEFAULT_TUNING = Tuning()
