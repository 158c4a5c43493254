# The order of the work on one frame.

from libc.math cimport hypot

from sizes cimport JAW, LANDMARKS, PARAMETERS, RIGID, UNITS

from ._head cimport HeadState
from .coarse cimport CostMaps, coarse_pass
from .fine cimport Matches, fine_pass, measure_fit
from .jaw cimport scan_jaw
from .layout cimport Layout, aim, change_between, lay_out, move, travel_px
from .maps cimport patch_energies
from .model cimport Model
from .picture cimport Picture, halve, local_contrast
from .search cimport Search
from .shrink cimport Frame
from .stopwatch cimport COARSE, EXPRESSION, FINE, FIT, WARP, Stopwatch, lap, start
from .vectors cimport clamp, dot
from .warp cimport CANVAS, REDUCED, Lens, VirtualCamera, mapping, trace, warp

cdef enum:
    COARSE_MARGIN_PX = 16
    FINE_MARGIN_PX = 10
    REMATCHES = 3


cdef struct Workspace:
    Model model
    Lens lens
    float[UNITS] unit_reach_mm
    Frame frame
    HeadState expected
    HeadState head
    float last_fit  # 0 if this frame does not follow on from an accepted one
    float surprise_px  # how far the last prediction was out

    VirtualCamera view
    Layout layout
    float[REDUCED * REDUCED] reduced
    float[3][CANVAS * CANVAS] planes
    float[CANVAS * CANVAS] energies
    Picture luma
    Picture contrast
    CostMaps maps
    Matches matches
    Search search
    float[PARAMETERS] change
    float[PARAMETERS] prior_offsets
    float[PARAMETERS] prior_deviations
    float share_inside
    bint jaw_scanned
    float jaw
    Stopwatch watch


cdef inline bint _look(Workspace* work, int margin_px) noexcept nogil:
    """Warp the box around the visible landmarks."""
    cdef float[2] low, high
    cdef Py_ssize_t[2] size
    cdef Py_ssize_t axis, i, multiple
    cdef float value
    if not aim(&work.model, &work.head, &work.view):
        return False
    lay_out(&work.model, &work.head, &work.view, &work.layout)
    for axis in range(2):
        low[axis] = high[axis] = 0
        for i in range(LANDMARKS):
            if work.layout.visibility[i] >= 0.05:
                value = clamp(work.layout.points_px[axis][i], -CANVAS // 2, CANVAS // 2)
                low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
        low[axis] = 2 * (<int>(margin_px + 2 - low[axis]) // 2)  # even, so that both levels keep their phase
        multiple = 2 if axis else 8  # rows are whole vectors
        size[axis] = <Py_ssize_t>(low[axis] + high[axis]) + margin_px + 1
        size[axis] = min((size[axis] // multiple + 1) * multiple, CANVAS)
    work.view.cx, work.view.cy = low[0], low[1]
    work.luma, work.contrast.pixels = Picture(&work.planes[0][0], size[0], size[1]), &work.planes[1][0]
    cdef bint seen = warp(&work.frame, mapping(&work.view, &work.lens), work.reduced, &work.luma, &work.watch)
    lap(&work.watch, WARP)
    return seen


cdef inline void _hide_outside(Workspace* work) noexcept nogil:
    """Landmarks past the frame's edge see only its smeared border."""
    cdef float[LANDMARKS] xs = work.layout.points_px[0], ys = work.layout.points_px[1]
    cdef float before = 1e-3, after = 0, right = work.frame.size[0] - 3, bottom = work.frame.size[1] - 3
    cdef Py_ssize_t i
    trace(mapping(&work.view, &work.lens), xs, ys, LANDMARKS)
    for i in range(LANDMARKS):
        before += work.layout.visibility[i]
        work.layout.visibility[i] *= (2 < xs[i]) & (xs[i] < right) & (2 < ys[i]) & (ys[i] < bottom)
        after += work.layout.visibility[i]
    work.share_inside = after / before


cdef inline void _prepare(Workspace* work, float expression_prior_mm) noexcept nogil:
    """Lay the landmarks out for a pass, and pull weakly to the expected pose and to a neutral face."""
    cdef Py_ssize_t i
    lay_out(&work.model, &work.head, &work.view, &work.layout)
    _hide_outside(work)
    change_between(&work.model, &work.view, &work.expected, &work.head, work.prior_offsets)
    for i in range(3):
        work.prior_deviations[i], work.prior_deviations[3 + i] = work.model.tuning.turn_prior_rad, 50
    work.prior_deviations[5] = work.model.tuning.distance_prior * work.view.focal_px * work.model.mm_per_px
    for i in range(RIGID):  # a prediction that has proved wrong lets go
        work.prior_deviations[i] = hypot(work.prior_deviations[i], 2 * work.prior_offsets[i])
    for i in range(UNITS):
        # Stiff near zero, so that a neutral face lends all its landmarks to the pose; slack once it has moved,
        # or where the L1 solve finds the skin changed.
        work.prior_offsets[RIGID + i] = work.head.expression[i]
        work.prior_deviations[RIGID + i] = hypot(
            (expression_prior_mm + work.model.tuning.strain_mm * work.model.strain[i]) / work.unit_reach_mm[i],
            work.model.tuning.expression_slack * work.head.expression[i])


cdef inline float _move(Workspace* work) noexcept nogil:
    move(&work.model, &work.view, work.change, &work.head)
    return travel_px(&work.layout, work.change)


cdef inline void _begin_coarse(Workspace* work) noexcept nogil:
    cdef Picture half = Picture(&work.planes[2][0], 0, 0)
    halve(&work.luma, &half)
    local_contrast(&half, &work.contrast)
    patch_energies(&work.contrast, work.energies)


cdef inline float _coarse(Workspace* work) noexcept nogil:
    _prepare(work, <float>3 * work.model.tuning.expression_prior_mm)
    coarse_pass(
        &work.model, &work.layout, &work.contrast, work.energies, work.prior_offsets, work.prior_deviations,
        &work.maps, &work.search, work.change)
    lap(&work.watch, COARSE)
    return _move(work)


cdef inline void _begin_fine(Workspace* work) noexcept nogil:
    cdef float likeness
    local_contrast(&work.luma, &work.contrast)
    lap(&work.watch, WARP)
    lay_out(&work.model, &work.head, &work.view, &work.layout)
    work.jaw = scan_jaw(&work.model, &work.layout, &work.view, &work.luma, work.expected.expression[JAW], &likeness)
    # Near shut the landmarks know better, and the scan's small errors would tilt the pose.
    work.jaw_scanned = likeness > work.model.tuning.jaw_likeness and max(work.jaw, work.head.expression[JAW]) > 0.15
    if work.jaw_scanned:
        work.head.expression[JAW] = work.jaw
    lap(&work.watch, EXPRESSION)


cdef inline float _fine(Workspace* work, bint seek, bint again) noexcept nogil:
    """`seek` looks for each landmark in a cost map; without it they must be within about a pixel already."""
    _prepare(work, work.model.tuning.expression_prior_mm)
    if work.jaw_scanned:
        work.prior_offsets[RIGID + JAW], work.prior_deviations[RIGID + JAW] = work.head.expression[JAW] - work.jaw, 0.15
    fine_pass(
        &work.model, &work.layout, &work.contrast, &work.energies[0] if seek else <float*>NULL, again,
        work.prior_offsets, work.prior_deviations, &work.matches, &work.search, work.change, &work.watch)
    lap(&work.watch, FINE)
    return _move(work)


cdef inline float wholeness(const Workspace* work) noexcept nogil:
    return clamp(<float>4 * work.share_inside - <float>1.2, 0, 1)  # a third of a face gives no pose


cdef inline float _finish(Workspace* work) noexcept nogil:
    cdef float fit = measure_fit(&work.layout, &work.contrast, work.change, &work.matches)
    lap(&work.watch, FIT)
    return fit * wholeness(work)


cdef inline void _fine_passes(Workspace* work) noexcept nogil:
    """Seek the landmarks, and match them again while the head goes on turning."""
    cdef float[PARAMETERS] surprise
    cdef int _pass
    patch_energies(&work.contrast, work.energies)
    _fine(work, True, False)
    for _pass in range(REMATCHES):
        if dot(work.change, work.change, 3) < work.model.tuning.rematch_rad ** 2:
            break
        _fine(work, False, True)
    change_between(&work.model, &work.view, &work.expected, &work.head, surprise)
    work.surprise_px = travel_px(&work.layout, surprise)


cdef inline float _shortcut(Workspace* work) noexcept nogil:
    """While predictions hold, the fine level is enough. Returns the fit, or 0 if this one has not held."""
    cdef float limit_px = work.model.tuning.shortcut_px, fit
    cdef bint calm = work.surprise_px < <float>1.2 * limit_px
    if not (work.last_fit > 0 and work.surprise_px < work.model.tuning.seek_px and _look(work, FINE_MARGIN_PX)):
        return 0
    _begin_fine(work)
    if calm:  # one pass without cost maps is also steadier, having no peaks to choose between
        work.surprise_px = _fine(work, False, False)
    if not (calm and work.surprise_px < limit_px):
        _fine_passes(work)
        limit_px = <float>1.2 * work.model.tuning.seek_px
    fit = _finish(work) if work.surprise_px < limit_px else 0
    return fit if fit > <float>0.9 * work.last_fit else 0


cdef inline float align(Workspace* work, int coarse_passes) noexcept nogil:
    """Find `head` from `expected`, and return its fit."""
    cdef float[PARAMETERS] drift
    cdef HeadState warped
    cdef float moved_px
    cdef bint stale = True
    cdef int _pass
    start(&work.watch)
    work.head = work.expected
    cdef float fit = _shortcut(work)
    if fit:
        return fit
    work.head = work.expected
    for _pass in range(coarse_passes):
        if stale:
            if not _look(work, COARSE_MARGIN_PX) or work.layout.missing_cell >= 0:
                return 0
            _begin_coarse(work)
            warped = work.head
        moved_px = _coarse(work)
        # The picture serves on while the face is still upright in it, at its scale and inside its margin.
        change_between(&work.model, &work.view, &warped, &work.head, drift)
        stale = (
            abs(drift[2]) > 0.06 or abs(drift[5]) > 0.05 * work.view.focal_px * work.model.mm_per_px
            or travel_px(&work.layout, drift) > 6)
        if moved_px < work.model.tuning.recoarse_px:
            break
    if stale and not _look(work, FINE_MARGIN_PX):
        return 0
    _begin_fine(work)
    _fine_passes(work)
    return _finish(work)
