# The order of the work on one frame.

from libc.math cimport hypot

from ._head cimport UNITS, HeadState
from .coarse cimport CostMaps, coarse_pass
from .eyes cimport iris_likeness
from .fine cimport Matches, fine_pass, measure_fit
from .jaw cimport scan_jaw
from .layout cimport PARAMETERS, RIGID, Layout, aim, change_between, lay_out, move, travel_px
from .maps cimport inverse_lengths
from .model cimport EYES, JAW, LANDMARKS, Model
from .picture cimport Picture, halve, local_contrast
from .search cimport Search
from .vectors cimport clamp, dot
from .warp cimport CANVAS, Frame, Lens, VirtualCamera, WarpBuffers, warp

cdef enum:
    COARSE_MARGIN_PX = 18
    FINE_MARGIN_PX = 10
    REMATCHES = 3


cdef struct Workspace:
    Model model
    Lens lens
    float[UNITS] unit_reach_mm
    Frame frame
    HeadState expected
    HeadState head
    float iris  # likeness in this frame
    float open_eyes  # its usual value
    float last_fit  # 0 if this frame does not follow on from an accepted one
    float surprise_px  # how far the last prediction was out

    VirtualCamera view
    Layout layout
    WarpBuffers buffers
    float[3][CANVAS * CANVAS] planes
    float[CANVAS * CANVAS] inverse_length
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


cdef inline bint _look(Workspace* work, int margin_px) noexcept nogil:
    """Warp the box around the visible landmarks."""
    cdef float[2] low, high
    cdef Py_ssize_t[2] size
    cdef Py_ssize_t axis, i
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
        size[axis] = min((<Py_ssize_t>(low[axis] + high[axis]) + margin_px + 8) // 8 * 8, CANVAS)
    work.view.cx, work.view.cy = low[0], low[1]
    work.luma, work.contrast.pixels = Picture(&work.planes[0][0], size[0], size[1]), &work.planes[1][0]
    return warp(&work.frame, &work.lens, &work.view, &work.buffers, &work.luma)


cdef inline void _hide_outside(Workspace* work) noexcept nogil:
    """Landmarks past the frame's edge see only its smeared border."""
    cdef float before = 1e-3, after = 0, x, y
    cdef Py_ssize_t i, pixel
    for i in range(LANDMARKS):
        pixel = <int>clamp(work.layout.points_px[1][i], 0, work.luma.height - 1) * work.luma.width
        pixel += <int>clamp(work.layout.points_px[0][i], 0, work.luma.width - 1)
        x, y = work.buffers.frame_x[pixel], work.buffers.frame_y[pixel]
        before += work.layout.visibility[i]
        if not (2 < x < work.frame.width - 3 and 2 < y < work.frame.height - 3):
            work.layout.visibility[i] = 0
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
        # Stiff near zero, so that a neutral face lends all its landmarks to the pose; slack once it has moved.
        work.prior_offsets[RIGID + i] = work.head.expression[i]
        work.prior_deviations[RIGID + i] = hypot(
            expression_prior_mm / work.unit_reach_mm[i], work.model.tuning.expression_slack * work.head.expression[i])


cdef inline float _move(Workspace* work) noexcept nogil:
    move(&work.model, &work.view, work.change, &work.head)
    return travel_px(&work.layout, work.change)


cdef inline void _begin_coarse(Workspace* work) noexcept nogil:
    cdef Picture half = Picture(&work.planes[2][0], 0, 0)
    halve(&work.luma, &half)
    local_contrast(&half, &work.contrast)
    inverse_lengths(&work.contrast, work.inverse_length)


cdef inline float _coarse(Workspace* work) noexcept nogil:
    _prepare(work, <float>3 * work.model.tuning.expression_prior_mm)
    coarse_pass(
        &work.model, &work.layout, &work.contrast, work.inverse_length, work.prior_offsets, work.prior_deviations,
        &work.maps, &work.search, work.change)
    return _move(work)


cdef inline void _begin_fine(Workspace* work) noexcept nogil:
    cdef float likeness
    local_contrast(&work.luma, &work.contrast)
    lay_out(&work.model, &work.head, &work.view, &work.layout)
    work.jaw = scan_jaw(&work.model, &work.layout, &work.view, &work.luma, work.expected.expression[JAW], &likeness)
    # Near shut the landmarks know better, and the scan's small errors would tilt the pose.
    work.jaw_scanned = likeness > work.model.tuning.jaw_likeness and max(work.jaw, work.head.expression[JAW]) > 0.15
    if work.jaw_scanned:
        work.head.expression[JAW] = work.jaw


cdef inline float _fine(Workspace* work, bint seek, bint again) noexcept nogil:
    """`seek` looks for each landmark in a cost map; without it they must be within about a pixel already."""
    _prepare(work, work.model.tuning.expression_prior_mm)
    if work.jaw_scanned:
        work.prior_offsets[RIGID + JAW], work.prior_deviations[RIGID + JAW] = work.head.expression[JAW] - work.jaw, 0.15
    fine_pass(
        &work.model, &work.layout, &work.contrast, &work.inverse_length[0] if seek else <float*>NULL, again,
        work.prior_offsets, work.prior_deviations, &work.matches, &work.search, work.change)
    return _move(work)


cdef inline float _finish(Workspace* work) noexcept nogil:
    cdef float fit = measure_fit(&work.layout, &work.contrast, work.change, &work.matches)
    work.iris = iris_likeness(
        &work.model, &work.layout, &work.contrast, work.matches.points_px, work.head.expression[EYES])
    return fit * clamp(<float>4 * work.share_inside - <float>1.2, 0, 1)  # a third of a face gives no pose


cdef inline float align(Workspace* work, int coarse_passes) noexcept nogil:
    """Find `head` from `expected`, and return its fit."""
    cdef float[PARAMETERS] surprise
    cdef HeadState warped
    cdef float fit, moved_px, shortcut_px = work.model.tuning.shortcut_px
    cdef bint stale = True
    cdef int _pass
    # While predictions hold, one fine pass is enough. It is also steadier, having no peaks to choose between.
    work.head = work.expected
    if work.last_fit > 0 and work.surprise_px < <float>1.2 * shortcut_px and _look(work, FINE_MARGIN_PX):
        _begin_fine(work)
        work.surprise_px = _fine(work, False, False)
        if work.surprise_px < shortcut_px:
            fit = _finish(work)
            if fit > <float>0.9 * work.last_fit:
                return fit
        work.head = work.expected

    for _pass in range(coarse_passes):
        if stale:
            if not _look(work, COARSE_MARGIN_PX):
                return 0
            _begin_coarse(work)
            warped = work.head
        moved_px = _coarse(work)
        # The picture serves on while the face is still upright in it, at its scale and inside its margin.
        change_between(&work.model, &work.view, &warped, &work.head, surprise)
        stale = (
            abs(surprise[2]) > 0.06 or abs(surprise[5]) > 0.05 * work.view.focal_px * work.model.mm_per_px
            or travel_px(&work.layout, surprise) > 6)
        if moved_px < work.model.tuning.recoarse_px:
            break
    if stale and not _look(work, FINE_MARGIN_PX):
        return 0
    _begin_fine(work)
    inverse_lengths(&work.contrast, work.inverse_length)
    _fine(work, True, False)
    for _pass in range(REMATCHES):
        if dot(work.change, work.change, 3) < work.model.tuning.rematch_rad ** 2:
            break
        _fine(work, False, True)
    change_between(&work.model, &work.view, &work.expected, &work.head, surprise)
    work.surprise_px = travel_px(&work.layout, surprise)
    return _finish(work)
