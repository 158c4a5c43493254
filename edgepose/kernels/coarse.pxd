# The coarse pass: a cost map around every landmark, and a simplex that only looks the maps up.

from .atoms cimport expected_patch
from .layout cimport PARAMETERS, Layout
from .maps cimport MAP, correlate
from .model cimport LANDMARKS, Model
from .picture cimport PATCH, PIXELS, Picture, blend_many, holds_patch
from .search cimport ROWS, Search, coordinate, found_change, prior_energy, search_half, set_priors, values_at, whiten
from .vectors cimport clamp, positive


cdef struct CostMaps:
    float[LANDMARKS][MAP * MAP] costs


cdef inline float _map_energy(const float* step, void* context) noexcept nogil:
    cdef const Search* search = <Search*>context
    cdef const float* costs = (<const CostMaps*>search.data).costs[0]
    cdef float[ROWS] values
    cdef float[LANDMARKS] across, down, blended
    cdef int[LANDMARKS] offsets
    cdef float u, v, total = 0
    cdef int i
    values_at(search, step, values)
    for i in range(LANDMARKS):
        u, v = clamp(values[i], 0, MAP - 1.001), clamp(values[LANDMARKS + i], 0, MAP - 1.001)
        offsets[i], across[i], down[i] = (i * MAP + <int>v) * MAP + <int>u, u - <int>u, v - <int>v
    blend_many(costs, MAP, offsets, across, down, LANDMARKS, blended)
    for i in range(LANDMARKS):
        total += blended[i]
    return total + prior_energy(values)


cdef inline void coarse_pass(
    const Model* model, const Layout* layout, const Picture* contrast, const float* inverse_length,
    const float* prior_offsets, const float* prior_deviations, CostMaps* maps, Search* search, float* change,
) noexcept nogil:
    """Find the `change` of the parameters. `contrast` has half the resolution that `layout` is given in."""
    cdef float[PIXELS] patch
    cdef float[MAP * MAP] scores, common
    cdef float[LANDMARKS] weights
    cdef float[PARAMETERS] offsets
    cdef Py_ssize_t i, j, left, top, best = 0
    cdef float u, v, score, weight
    for j in range(MAP * MAP):
        common[j] = 0
    for i in range(LANDMARKS):
        u, v = <float>0.5 * layout.points_px[0][i] - <float>0.25, <float>0.5 * layout.points_px[1][i] - <float>0.25
        if layout.visibility[i] < 0.05 or not holds_patch(contrast, u, v, 0.5 * MAP):
            weights[i] = search.values[i] = search.values[LANDMARKS + i] = 0
            for j in range(MAP * MAP):
                maps.costs[i][j] = 0
            continue
        u, v = u - <float>0.5 * (PATCH - 1), v - <float>0.5 * (PATCH - 1)
        left, top = <Py_ssize_t>u - (MAP // 2 - 1), <Py_ssize_t>v - (MAP // 2 - 1)
        search.values[i], search.values[LANDMARKS + i] = u - left, v - top
        expected_patch(model, layout, 1, i, patch)
        correlate(contrast, inverse_length, patch, left, top, MAP, scores)
        weights[i] = weight = <float>2 * layout.visibility[i] * (1 - model.distrust[i])
        for j in range(MAP * MAP):
            score = positive(scores[j])
            # Convex, so that a good match outweighs several poor ones and a covered landmark pulls nowhere.
            maps.costs[i][j] = -weight * score * score * (<float>1 + score)
            common[j] += maps.costs[i][j]

    # Start at the best shift of all landmarks together: a simplex alone would stop in the nearest dip.
    for j in range(MAP * MAP):
        best = j if common[j] < common[best] else best
    for j in range(PARAMETERS):
        offsets[j] = 0
    offsets[3] = 2 * model.mm_per_px * (best % MAP - 0.5 * (MAP - 1))
    offsets[4] = 2 * model.mm_per_px * (best // MAP - 0.5 * (MAP - 1))
    for j in range(PARAMETERS):
        for i in range(2 * LANDMARKS):
            search.slopes[coordinate(j)][i] = <float>0.5 * layout.motion_px[j][i]
    for i in range(2 * LANDMARKS):
        search.values[i] += <float>0.5 * (offsets[3] * layout.motion_px[3][i] + offsets[4] * layout.motion_px[4][i])
    for j in range(PARAMETERS):
        change[j] = prior_offsets[j] + offsets[j]
    set_priors(search, change, prior_deviations)
    search.data = maps
    whiten(search, weights, False)
    search_half(search, _map_energy, True, 3, 0.1, model.tuning.coarse_evaluations)
    search_half(search, _map_energy, False, 1.5, 0.1, model.tuning.coarse_evaluations // 4)
    found_change(search, change)
    change[3] += offsets[3]
    change[4] += offsets[4]
