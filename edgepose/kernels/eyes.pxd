# Whether the eyes are shut. A lid moves too fast to follow, but a shut eye has no dark iris between two whites.

from sizes cimport EYES, LANDMARKS, PATCH, PIXELS, RIGID

from .atoms cimport expected_patch
from .layout cimport Layout
from .model cimport Model
from .picture cimport Picture, holds_patch, sample_block
from .vectors cimport centre, clamp, dot, normalise

cdef enum:
    STRIP_ROWS = 2
    STRIP = STRIP_ROWS * PATCH
    UNSEEN = 2
    GLANCE_PX = 2  # how far an iris moves to either side


cdef inline void _across_only(float* strip) noexcept nogil:
    """Keep what varies along the rows: a line of lashes does not."""
    cdef Py_ssize_t row
    for row in range(STRIP_ROWS):
        centre(strip + row * PATCH, PATCH)


cdef inline float iris_likeness(
    const Model* model, const Layout* layout, const Picture* contrast, const float* points_px, float lids,
) noexcept nogil:
    """How well the irises match the enrolled ones, or UNSEEN.

    `points_px` is every landmark's u, then every v, with the lids lowered by `lids`.
    """
    cdef float[PIXELS] atom
    cdef float[STRIP] seen
    cdef float* iris = &atom[(PATCH - STRIP_ROWS) // 2 * PATCH]
    cdef float u, v, best, total = 0, weight = 0
    cdef Py_ssize_t eye, glance
    for eye in range(2):
        u, v = points_px[eye], points_px[LANDMARKS + eye] - lids * layout.motion_px[RIGID + EYES][LANDMARKS + eye]
        if layout.visibility[eye] < 0.5 or not holds_patch(contrast, u, v, GLANCE_PX):
            continue
        expected_patch(model, layout, 0, eye, atom)
        _across_only(iris)
        normalise(iris, STRIP)
        best = -1
        for glance in range(-GLANCE_PX, GLANCE_PX + 1):
            sample_block(contrast, u + glance - <float>0.5 * (PATCH - 1), v - <float>0.5, STRIP_ROWS, seen)
            _across_only(seen)
            normalise(seen, STRIP)
            best = max(best, dot(seen, iris, STRIP))
        total += layout.visibility[eye] * best
        weight += layout.visibility[eye]
    return total / weight if weight else UNSEEN


cdef inline float follow_open_eyes(float usual, float likeness) noexcept nogil:
    """The likeness of open eyes. It falls slowly, so that shut ones do not become the rule."""
    if likeness == UNSEEN:
        return usual
    return usual + (likeness - usual) * (<float>0.05 if likeness > usual else <float>0.005)


cdef inline float eyes_shut(float usual, float likeness) noexcept nogil:
    """0 to 1. Always 0 where the irises never show well, as behind glasses or in a small face."""
    return clamp((usual - <float>0.1 - likeness) / <float>0.45, 0, 1) * clamp((usual - <float>0.7) / <float>0.1, 0, 1)
