"""The aligner's weights, and every threshold that a decision about a face depends on.

They are for experiments, and not a stable interface.
"""

from dataclasses import dataclass

REMEMBER_S = 3.0  # by default, a face that is back this soon keeps its number


@dataclass(frozen=True)
class Tuning:
    # The L1 solve.
    l1_iterations: int = 3
    l1_threshold: float = 0.05
    occlusion_error: float = 0.1  # a pixel with this error term counts half
    negative_weight: float = 1.0  # how far the negative atoms' share discounts a landmark

    # How far a match is trusted.
    match_precision: float = 10.0
    match_floor_px: float = 0.2
    doubt_floor_mm: float = 1.0
    outlier_sigmas: float = 3.0
    covered_error: float = 0.5  # a landmark whose neighbourhood has this much L1 error is covered
    distrust: float = 0.9  # how far one that was covered in the last frame is discounted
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
    expression_prior_mm: float = 0.25
    strain_mm: float = 15.0  # is added to that for a unit of L1 error where the expression acts
    strain_error: float = 0.3  # beyond this much
    expression_slack: float = 1.0  # grows by this times the present value

    jump_px: float = 5.0  # one alignment does not quite make up a miss this large

    # Starting poses for a named person's face: from the whole-face classifier, and from the detector's six points.
    classified_seeds: int = 2
    key_point_seeds: int = 2

    # Learning while tracking.
    recent_share: float = 2.0  # of the last frame's patches: this at a fit of 0, falling to none at `face_fit`
    learn_shape: bool = True
    learn_shape_every_s: float = 0.06

    # The filter's cutoff at rest, and the speeds that double it.
    rest_cutoff_hz: float = 0.2
    brisk_deg_s: float = 6.0
    brisk_mm_s: float = 18.0

    # What a codebook's fit says.
    keep_fit: float = 0.3  # noise and furniture reach this
    face_fit: float = 0.52  # hair seldom does, and few strangers; under it the landmark network must agree
    good_fit: float = 0.72  # a right enrolment reaches this near its own view
    covered_discount: float = 0.3  # the best part of a face fits this much better than the whole, for a stranger too
    novel_error: float = 0.12  # this much more L1 error than the network last saw calls for it again
    novel_deg: float = 2.7  # as does a turn of this much, divided by the lack of fit
    break_fit: float = 0.12  # no motion takes this from the best part in one frame: it may be another face

    # The landmark network's score.
    face_score: float = 5.0  # hair, furniture and faces upside down are mostly below
    clear_score: float = 20.0  # an unhidden face is mostly above

    # Audits by that network.
    audit_s: float = 2.5  # when nothing is new
    urgent_audit_s: float = 0.1  # the most often
    audits_a_second: float = 1.3  # for all faces together, in the long run
    saved_audits: int = 14  # enough for a visitor's first seconds
    missed_audits: int = 3  # in a row: a hand is seldom so slow
    agree_deg: float = 9.0  # a smaller difference is corrected, and a larger one needs a new start
    guessed_pitch: float = 0.7  # the share of a covered face's pitch that is discounted
    understated: float = 0.12  # of a turn, on average
    agree_share: float = 0.12  # and by how much more it may be out
    exact_fit: float = 0.82  # from here up the codebook is the more precise of the two
    pull_share: float = 1.0  # of their difference that is corrected at a poor fit
    noise_deg: float = 1.0  # its error on a clear, frontal face
    zero_deg: float = 2.5  # a smaller mean difference is its noise, which must not move a still head
    hold_s: float = 0.7  # a hand passes in this time: so long a face keeps its place

    # Enrolling from a frame.
    renews: bool = True  # whether anybody is enrolled a second time
    min_face_px: float = 24.0  # a little under what is promised, as the network's widths vary
    max_turn_deg: float = 50.0  # the network is blind beyond
    covered_doubt: float = 11.0  # times the usual variance of the depths is added: a mask stands off the face
    provisional_s: float = 2.0  # faces are enrolled on their way in: so long, one that fits poorly is replaced
    provisional_by: float = 0.9  # by any with this share of its quality
    better_by: float = 1.7  # in quality, which is noisy
    shape_views: int = 30  # an enrolment that has learned the shape from this many is worth twice as much

    # Identity, in log-odds that a face is a track's.
    like_shading: float = 0.78  # the correlation at which the odds are even
    like_chroma: float = 0.025  # and the difference in colour
    like_shortfall: float = 0.18  # and how far the clear fit is below the best that the person has shown
    sure_odds: float = 6.0  # the most that is carried forward, so that two clear looks can overturn it
    continuity_odds: float = 0.6  # added at each look: without a break, a doubtful face is the same one
    return_odds: float = 1.5  # needed of a face that does not continue the track
    quarantine_s: float = 2.0  # a look counts only after this long, or one face could fade into another
    walk_mm_s: float = 1500.0  # brisk
    unwatched_s: float = 30.0  # so long a camera may look away without forgetting anybody
    nearby_mm: float = 150.0  # a face this near to where one was just lost continues it
    # A named person's merit is their bundle's fit, with an allowance for the view.
    acquire_merit: float = 0.44  # themselves on another day
    name_merit: float = 0.58  # about one stranger in twenty reaches this
    sure_merit: float = 0.68  # and hardly any this: the search for a better face ends
    relax_s: float = 60.0  # the light may change while they are away, so their looks count for less and less

    # Lessons: frames in which a network labels the mouth and brows, or the eyes. The rates are for all faces together.
    face_lessons_a_second: float = 1.3
    eye_lessons_a_second: float = 4.0
    saved_lessons: int = 12
    novel_mouth: float = 0.05  # a look that the lessons so far explain better than this needs no other
    novel_eyes: float = 0.06
    lesson_face_px: float = 90.0  # a narrower face's looks differ more by noise, and must be more novel
    eyes_face_px: float = 55.0  # a narrower one's irises are under 5 pixels
    parts_turn_deg: float = 48.0  # from the line of sight; beyond, the nose hides an eye and half of the mouth
    unknown: float = 0.7  # a look as novel as this is not read at all
    open_fit: float = 0.6  # a part that fits this well is not hidden
    hidden: float = 0.08  # and one is, where its shortfall times the root of the network's lack of clarity is over this

    # Irises that have moved since the enrolment.
    bold_iris: float = 0.25  # in contrast; a fainter one does not drag the pose
    iris_doubt: float = 6.5  # times their travel is the doubt in a match that holds one
    facing_deg: float = 28.0

    # Signs of life.
    alive_mm: float = 1.0  # nobody keeps stiller than this
    alive_expression: float = 0.35  # well over the noise of a small face
    newcomer_s: float = 1.0  # so long a new face is given the benefit of the doubt
    lifeless_s: float = 60.0  # everybody blinks in this time

    # The search.
    tiles_a_second: float = 3.2  # about half a per cent of a desktop core
    worth_a_tile: float = 20.0  # in changed cells at the top of what moves
    detector_score: float = 0.45  # generous, because the landmark network decides
    sure_detection: float = 0.62  # furniture seldom reaches it
    core_share: float = 0.25  # of the processor time, for search and enrolment beside a live camera


DEFAULT_TUNING = Tuning()
