# Labelled atoms of one part of a face, and the labels that they imply for a new picture: Gaussian process regression.

from libc.math cimport exp
from libc.string cimport memcpy

from sizes cimport LESSONS

from .l1 cimport invert
from .vectors cimport dot

cdef enum:
    ATOM_PIXELS = 512
    MAX_LABELS = 96


cdef struct Lessons:
    Py_ssize_t count
    Py_ssize_t pixel_count
    Py_ssize_t label_count
    float[LESSONS + 1][ATOM_PIXELS] atoms  # of unit length; the one after the last is the present picture
    float[LESSONS][MAX_LABELS] labels
    float[LESSONS][LESSONS] likeness
    float[LESSONS * LESSONS] inverse  # of that, with the labels' noise; packed


cdef inline float _likeness(const Lessons* lessons, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return exp(0.5 * (dot(lessons.atoms[a], lessons.atoms[b], lessons.pixel_count) - 1))


cdef inline float recall(const Lessons* lessons, float* labels) noexcept nogil:
    """Fill in the present picture's labels. Returns its novelty: 0 for a known one, and over 1 for an unrelated one."""
    cdef float[LESSONS] likeness, weights
    cdef float spare = 1
    cdef Py_ssize_t i, j, count = lessons.count
    for i in range(count):
        likeness[i] = _likeness(lessons, i, count)
    for i in range(count):
        weights[i] = dot(&lessons.inverse[i * count], likeness, count)
        spare -= weights[i]
    for j in range(lessons.label_count):
        labels[j] = 0
    for i in range(count):
        for j in range(lessons.label_count):
            labels[j] += (weights[i] + spare / count) * lessons.labels[i][j]
    return 2 * (1 - dot(weights, likeness, count))


cdef inline void learn(Lessons* lessons, const float* labels) noexcept nogil:
    """Keep the present picture. If there is no room, it replaces the one that the others explain best."""
    cdef Py_ssize_t i, j, place = 0, count = lessons.count
    if count == LESSONS:
        for i in range(count):
            place = i if lessons.inverse[i * (count + 1)] > lessons.inverse[place * (count + 1)] else place
        memcpy(lessons.atoms[place], lessons.atoms[count], sizeof(lessons.atoms[0]))
    else:
        memcpy(lessons.atoms[count + 1], lessons.atoms[count], sizeof(lessons.atoms[0]))
        place, count = count, count + 1
    lessons.count = count
    memcpy(lessons.labels[place], labels, lessons.label_count * sizeof(float))
    for i in range(count):
        lessons.likeness[i][place] = lessons.likeness[place][i] = _likeness(lessons, i, place)
    for i in range(count):
        for j in range(count):
            lessons.inverse[i * count + j] = lessons.likeness[i][j] + <float>0.008 * (i == j)
    invert(lessons.inverse, count)
