# Reading atoms at the present view.

from libc.stdint cimport int8_t, int16_t

from sizes cimport ATOM_SCALE, CORNERS, LANDMARKS, PIXELS

from .layout cimport Layout
from .model cimport Model
from .vectors cimport normalise


cdef inline void interpolate(
    const int8_t* atoms, const Layout* layout, Py_ssize_t landmark, float* patch,
) noexcept nogil:
    """In 16-bit integers, of which a vector holds twice as many as floats."""
    cdef const int8_t* corners[CORNERS]
    cdef int16_t[CORNERS] weights
    cdef int16_t[PIXELS] total
    cdef Py_ssize_t k, p
    for k in range(CORNERS):
        corners[k] = atoms + (layout.views[k] * LANDMARKS + landmark) * PIXELS
        weights[k] = <int16_t>(255 * layout.view_weights[k])
    for p in range(PIXELS):
        total[p] = <int16_t>(
            weights[0] * corners[0][p] + weights[1] * corners[1][p] + weights[2] * corners[2][p]
            + weights[3] * corners[3][p])
    for p in range(PIXELS):
        patch[p] = total[p] * <float>(1.0 / (255 * ATOM_SCALE))


cdef inline void expected_patch(
    const Model* model, const Layout* layout, Py_ssize_t level, Py_ssize_t landmark, float* patch,
) noexcept nogil:
    interpolate(model.atoms[level], layout, landmark, patch)
    normalise(patch, PIXELS)


cdef inline void blend(const float* patch, float share, const float* other, float* out) noexcept nogil:
    cdef Py_ssize_t p
    for p in range(PIXELS):
        out[p] = patch[p] + share * other[p]
    normalise(out, PIXELS)


cdef inline const float* with_recent(
    const Model* model, Py_ssize_t landmark, const float* patch, float* scratch,
) noexcept nogil:
    """While the enrolled atoms fit poorly, as under a broad smile or glare, the last frame holds the pose together."""
    if not model.recent_share:
        return patch
    blend(patch, model.recent_share, model.recent[landmark], scratch)
    return scratch
