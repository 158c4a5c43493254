# How far the jaw is open, by trying each opening in turn.
#
# A jaw can open further in a frame than a cost map reaches, and an open mouth looks like none of the atoms. So a
# grid of points on the lips and chin is compared with its enrolled luma. No point lies inside the mouth.

from sizes cimport PROBES, PROBE_COLUMNS, PROBE_ROWS

from .layout cimport Layout
from .model cimport Model
from .picture cimport Picture, sample_many
from .vectors cimport dot, normalise, peak_offset
from .warp cimport VirtualCamera

cdef enum:
    OPENINGS = 14


cdef inline float _likeness(const Model* model, const Picture* luma, const float* us, const float* vs) noexcept nogil:
    cdef float[PROBES] seen
    cdef float[PROBE_COLUMNS] means
    cdef Py_ssize_t i, x
    sample_many(luma, us, vs, PROBES, seen)
    # Light from one side changes whole columns.
    for x in range(PROBE_COLUMNS):
        means[x] = 0
    for i in range(PROBE_ROWS):
        for x in range(PROBE_COLUMNS):
            means[x] += seen[i * PROBE_COLUMNS + x] / PROBE_ROWS
    for i in range(PROBE_ROWS):
        for x in range(PROBE_COLUMNS):
            seen[i * PROBE_COLUMNS + x] -= means[x]
    normalise(seen, PROBES)
    return dot(seen, model.probe_luma, PROBES)


cdef inline void _project(
    const Model* model, const Layout* layout, const VirtualCamera* view, float* rest_px, float* opening_px,
) noexcept nogil:
    """The probes' places with the jaw shut, and their motion as it opens: every u, then every v."""
    cdef const float* m = &layout.view_from_head[0]
    cdef float[2][3][PROBES] seen
    cdef float[2] centre_px = [view.cx, view.cy]
    cdef float offset, gain, focal = view.focal_px
    cdef Py_ssize_t kind, axis, i
    for kind in range(2):
        for axis in range(3):
            offset = 0
            if kind == 0:
                offset = layout.pivot_in_view_mm[axis]
                for i in range(3):
                    offset -= m[3 * axis + i] * model.pivot_mm[i]
            for i in range(PROBES):
                seen[kind][axis][i] = offset + (
                    m[3 * axis] * model.probes_mm[kind][0][i] + m[3 * axis + 1] * model.probes_mm[kind][1][i]
                    + m[3 * axis + 2] * model.probes_mm[kind][2][i])
    for axis in range(2):
        for i in range(PROBES):
            gain = <float>1 / seen[0][2][i]
            rest_px[axis * PROBES + i] = focal * gain * seen[0][axis][i] + centre_px[axis]
            opening_px[axis * PROBES + i] = focal * gain * (seen[1][axis][i] - seen[0][axis][i] * gain * seen[1][2][i])


cdef inline float scan_jaw(
    const Model* model, const Layout* layout, const VirtualCamera* view, const Picture* luma,
    float last, float* likeness,
) noexcept nogil:
    """The best opening, and its `likeness`."""
    cdef float[2 * PROBES] points, rest_px, opening_px
    cdef float[OPENINGS] scores
    cdef float opening, step = 0.125, first = -0.25
    cdef Py_ssize_t k, i, best = 0
    _project(model, layout, view, rest_px, opening_px)
    for k in range(OPENINGS):
        opening = first + k * step
        for i in range(2 * PROBES):
            points[i] = rest_px[i] + opening * opening_px[i]
        scores[k] = _likeness(model, luma, points, &points[PROBES])
        scores[k] -= <float>0.03 * (abs(opening - last) + abs(opening))  # a tie goes to the last value, or to shut
        best = k if scores[k] > scores[best] else best
    likeness[0] = scores[best]
    if 0 < best < OPENINGS - 1:
        return first + step * (best + peak_offset(scores[best - 1], scores[best], scores[best + 1]))
    return first + step * best
