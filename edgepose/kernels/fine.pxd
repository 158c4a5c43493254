# The fine pass: match every visible landmark, then find the parameters that agree with most of the matches.

from libc.string cimport memset

from sizes cimport LANDMARKS, PARAMETERS, PIXELS

from .layout cimport Layout, motion_of
from .match cimport GROUP, MATCH_MARGIN, Match, match
from .model cimport Model
from .picture cimport Picture, holds_patch, sample_patch
from .search cimport (
    PRIOR_ROWS, ROWS, Search, coordinate, found_change, prior_energy, search_half, set_priors, values_at, whiten,
)
from .stopwatch cimport MATCH, Stopwatch, lap
from .vectors cimport dot, positive, sqrtf

cdef enum:  # the first rows of a search over all landmarks
    U = PRIOR_ROWS
    V = PRIOR_ROWS + LANDMARKS


cdef struct Matches:
    Match[LANDMARKS] landmarks
    bint[LANDMARKS] sought
    float[2 * LANDMARKS] points_px  # where the final head puts them: every u, then every v
    float[LANDMARKS][PIXELS] patches  # there; blank if not sought
    float[LANDMARKS] fits  # their correlation with the reconstruction


cdef inline float damping(float u, float v, float sharpness) noexcept nogil:
    """The share of a squared residual that counts (Geman and McClure): a wrong match soon stops pulling."""
    return <float>1 / (<float>1 + (u * u + v * v) * sharpness)


cdef inline float _match_energy(const float* step, void* context) noexcept nogil:
    cdef float[ROWS] values
    cdef float u, v, total = 0
    cdef Py_ssize_t i
    cdef float sharpness = (<const float*>(<Search*>context).data)[0]
    values_at(<Search*>context, step, LANDMARKS, values)
    for i in range(LANDMARKS):
        u, v = values[U + i], values[V + i]
        total += (u * u + v * v) * damping(u, v, sharpness)
    return total + prior_energy(values)


cdef inline void set_rows(
    const Model* model, const Layout* layout, const Matches* matches, bint with_doubt, Search* search, float* along,
) noexcept nogil:
    """Scale each landmark's two rows by how well it is known, from its match and from the doubt in its depth.

    `along` gets the rows' slopes for a millimetre of the landmark's own depth.
    """
    cdef float[LANDMARKS] a, b, c
    cdef const Match* found
    cdef float uu, uv, vv, du, dv, pu, pv, scale, both, floor
    cdef Py_ssize_t i, j
    for i in range(LANDMARKS):
        found = &matches.landmarks[i]
        if not matches.sought[i]:
            a[i] = b[i] = c[i] = search.values[U + i] = search.values[V + i] = 0
            continue
        # Add a round covariance, for what no match can know, and then the doubt (Sherman and Morrison).
        floor = model.tuning.match_floor_px ** 2 + model.iris_shares[i] * model.iris_travel_px ** 2
        both = floor * (found.uu * found.vv - found.uv * found.uv)
        scale = <float>1 / (<float>1 + floor * (found.uu + found.vv + both))
        uu, uv, vv = scale * (found.uu + both), scale * found.uv, scale * (found.vv + both)
        scale = model.doubt_mm[i] if with_doubt else 0
        du, dv = scale * layout.rays_px[0][i], scale * layout.rays_px[1][i]
        pu, pv = uu * du + uv * dv, uv * du + vv * dv
        scale = <float>1 / (<float>1 + du * pu + dv * pv)
        uu, uv, vv = uu - scale * pu * pu, uv - scale * pu * pv, vv - scale * pv * pv
        a[i] = sqrtf(positive(layout.visibility[i] * uu) + <float>1e-9)
        b[i] = layout.visibility[i] * uv / a[i]
        c[i] = sqrtf(positive(layout.visibility[i] * vv - b[i] * b[i]))
        du, dv = layout.points_px[0][i] - found.u, layout.points_px[1][i] - found.v
        search.values[U + i], search.values[V + i] = a[i] * du + b[i] * dv, c[i] * dv
    for i in range(LANDMARKS):
        along[i] = a[i] * layout.rays_px[0][i] + b[i] * layout.rays_px[1][i]
        along[LANDMARKS + i] = c[i] * layout.rays_px[1][i]
    for j in range(PARAMETERS):
        for i in range(LANDMARKS):
            du, dv = layout.motion_px[j][i], layout.motion_px[j][LANDMARKS + i]
            search.slopes[coordinate(j)][U + i] = a[i] * du + b[i] * dv
            search.slopes[coordinate(j)][V + i] = c[i] * dv


cdef inline void fine_pass(
    const Model* model, const Layout* layout, const Picture* contrast, const float* energies, bint again,
    const float* prior_offsets, const float* prior_deviations, Matches* matches, Search* search, float* change,
    Stopwatch* watch,
) noexcept nogil:
    """Find the `change` of the parameters."""
    cdef float[LANDMARKS] weights
    cdef float[2 * LANDMARKS] along
    cdef float sharpness = <float>1 / (model.tuning.outlier_sigmas * model.tuning.outlier_sigmas)
    cdef Py_ssize_t[LANDMARKS] sought
    cdef Py_ssize_t i, count = 0
    for i in range(LANDMARKS):
        matches.sought[i] = (matches.sought[i] or not again) and layout.visibility[i] >= 0.05 and holds_patch(
            contrast, layout.points_px[0][i], layout.points_px[1][i], MATCH_MARGIN)
        sought[count], count = i, count + matches.sought[i]
    for i in range((count + GROUP - 1) // GROUP):
        match(
            model, layout, &sought[i * GROUP], min(count - i * GROUP, GROUP), contrast, energies, again,
            matches.landmarks)
    lap(watch, MATCH)
    set_rows(model, layout, matches, True, search, along)
    set_priors(search, prior_offsets, prior_deviations)
    for i in range(LANDMARKS):
        weights[i] = damping(search.values[U + i], search.values[V + i], sharpness)
    search.data = &sharpness
    whiten(search, weights, LANDMARKS, True)
    search_half(search, LANDMARKS, _match_energy, True, 0.5, 0.003, model.tuning.fine_evaluations)
    search_half(search, LANDMARKS, _match_energy, False, 0.5, 0.003, model.tuning.fine_evaluations // 3)
    found_change(search, change)


cdef inline float measure_fit(
    const Layout* layout, const Picture* contrast, const float* change, Matches* matches,
) noexcept nogil:
    """Mean correlation of the visible landmarks with their reconstructions, once `change` is made."""
    cdef float* points = matches.points_px
    cdef float* patch
    cdef float total = 0, weight = 4  # a few lucky landmarks are not a face
    cdef Py_ssize_t i
    motion_of(layout, change, points)
    for i in range(LANDMARKS):
        points[i] += layout.points_px[0][i]
        points[LANDMARKS + i] += layout.points_px[1][i]
    for i in range(LANDMARKS):
        matches.fits[i], patch = 0, matches.patches[i]
        if matches.sought[i] and holds_patch(contrast, points[i], points[LANDMARKS + i], 0):
            sample_patch(contrast, points[i], points[LANDMARKS + i], patch)
            matches.fits[i] = positive(dot(patch, matches.landmarks[i].reconstruction, PIXELS))
        else:
            memset(patch, 0, PIXELS * sizeof(float))
        total += layout.visibility[i] * matches.fits[i]
        weight += layout.visibility[i]
    return total / weight
