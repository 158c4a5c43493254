# What hides the face, by the L1 solve's error term. A hand, a mask or glasses spoil a whole neighbourhood, so each
# landmark's error is pooled with those around it.

from sizes cimport LANDMARKS, UNITS

from .fine cimport Matches
from .layout cimport Layout
from .model cimport Model
from .vectors cimport clamp, dot, positive


cdef struct Cover:
    float[LANDMARKS] landmarks  # 0 to 1
    float[UNITS] strain  # the error where each expression acts, beyond what a relaxed face has
    float error  # the mean over the visible landmarks
    float clear_fit  # of the part of the face that has the least error


cdef inline void find_cover(
    const Model* model, const Layout* layout, const Matches* matches, Cover* out,
) noexcept nogil:
    cdef float[LANDMARKS] seen, errors, pooled
    cdef float total = 1e-3, weight, weights = 1e-6, limit = model.tuning.covered_error
    cdef Py_ssize_t i
    out.error = out.clear_fit = 0
    for i in range(LANDMARKS):
        seen[i] = layout.visibility[i] * matches.sought[i]
        errors[i] = seen[i] * matches.landmarks[i].error
        total += seen[i]
        out.error += errors[i]
    out.error /= total
    for i in range(UNITS):
        weight = dot(model.unit_shares[i], errors, LANDMARKS)
        weight /= dot(model.unit_shares[i], seen, LANDMARKS) + <float>0.1
        out.strain[i] = positive(weight - model.tuning.strain_error)
    for i in range(LANDMARKS):
        pooled[i] = dot(model.neighbours[i], errors, LANDMARKS) + <float>0.5 * out.error
        pooled[i] /= dot(model.neighbours[i], seen, LANDMARKS) + <float>0.5  # one lucky landmark is no clear part
    for i in range(LANDMARKS):
        out.landmarks[i] = clamp(pooled[i] / limit, 0, 1) * clamp((<float>0.7 - matches.fits[i]) / <float>0.4, 0, 1)
        out.landmarks[i] *= matches.sought[i]
        weight = <float>1 / (pooled[i] + <float>0.12)
        weight = seen[i] * weight * weight * weight
        weights += weight
        out.clear_fit += weight * matches.fits[i]
    out.clear_fit *= total / (total + 1) / weights
