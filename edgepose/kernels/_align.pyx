"""Align a head with one frame. All memory is taken at construction, and the work runs without the GIL."""

import numpy as np

from edgepose.core.geometry import OUTLINE_MM

from libc.stdint cimport int8_t, uint8_t
from libc.string cimport memcpy, memset

from sizes cimport LANDMARKS, PROBES, RIGID

from ._head cimport Head
from .cover cimport Cover, find_cover
from .evidence cimport EVIDENCE_ROWS, depth_evidence
from .passes cimport Workspace, align, wholeness
from .rotation cimport rotate, to_matrix
from .shrink cimport frame_of
from .vectors cimport clamp, dot, positive, sqrtf
from .warp cimport Mapping, lens_of, trace

STAGE_NAMES = "read the face", "warp", "coarse pass", "jaw", "match and L1", "fine pass", "fit"
_IRIS_REACH_MM = 12  # a patch this near to an eye's middle holds much of its iris

cdef enum:
    OUTLINE_POINTS = 7

cdef double[OUTLINE_POINTS][3] _outline_mm = OUTLINE_MM + ((-60, -10, -55), (60, -10, -55))  # with the cheeks


cdef _store(array, float* target):
    cdef const float[::1] values = np.asarray(array, np.float32).ravel()
    memcpy(target, &values[0], values.shape[0] * sizeof(float))


cdef _nearness(a_mm, b_mm):
    apart_mm2 = (a_mm**2).sum(axis=1)[:, None] + (b_mm**2).sum(axis=1) - 2 * a_mm @ b_mm.T
    return np.exp(-np.minimum(apart_mm2 / 300, 20))


cdef class Aligner:
    """Trusts the shapes of the codebook's arrays: `Codebook` checks them."""

    cdef Workspace work
    cdef Cover cover
    cdef object codebook
    cdef object arrays  # keeps alive what the model points to
    cdef float[3][LANDMARKS] enrolled_mm
    cdef float[3][PROBES] enrolled_probes_mm, probe_rays
    cdef float[PROBES][LANDMARKS] probe_weights  # a probe's depth follows that of the landmarks around it
    cdef readonly float fit  # of the last alignment

    def __init__(self, codebook, camera, tuning):
        cdef const int8_t[:, :, :, :, ::1] atoms = codebook.atoms
        cdef const uint8_t[:, :, ::1] visibility = codebook.visibility
        cdef const int8_t[:, :, ::1] negatives = codebook.negatives
        cdef const float[:, :, :, :, ::1] factors = codebook.square_factors
        cdef const uint8_t[:, ::1] ready = codebook.ready
        self.codebook, self.arrays = codebook, (atoms, visibility, negatives, factors, ready)
        model = &self.work.model
        model.tuning, self.work.lens = vars(tuning), lens_of(camera)
        model.atoms[0], model.atoms[1] = &atoms[0, 0, 0, 0, 0], &atoms[1, 0, 0, 0, 0]
        model.visibility, model.negatives = &visibility[0, 0, 0], &negatives[0, 0, 0]
        model.factors, model.ready = &factors[0, 0, 0, 0, 0], &ready[0, 0]
        model.pitch_count, model.yaw_count = visibility.shape[0], visibility.shape[1]
        model.mm_per_px, model.step_deg = codebook.mm_per_px, codebook.step_deg
        model.pivot_mm[0], model.pivot_mm[1], model.pivot_mm[2] = codebook.pivot_mm
        _store(codebook.points_mm.T, self.enrolled_mm[0])
        _store(codebook.rays.T, model.rays[0])
        _store(codebook.units_mm.transpose(0, 2, 1), model.units_mm[0][0])
        reach_mm = abs(codebook.units_mm).max(axis=2)
        _store(reach_mm.max(axis=1).clip(1), self.work.unit_reach_mm)
        _store((reach_mm / reach_mm.max(axis=1, keepdims=True).clip(1)) ** 2, model.unit_shares[0])

        _store(codebook.jaw_probes[:3], self.enrolled_probes_mm[0])
        _store(codebook.jaw_probes[3:6], model.probes_mm[1][0])
        _store(codebook.jaw_probes[6], model.probe_luma)
        _store(_nearness(codebook.points_mm, codebook.points_mm), model.neighbours[0])
        from_eyes_mm2 = ((codebook.points_mm[:, None, :2] - codebook.points_mm[:2, :2]) ** 2).sum(axis=2).min(axis=1)
        _store(np.exp(-np.minimum((from_eyes_mm2 / _IRIS_REACH_MM**2) ** 2, 20)), model.iris_shares)
        near = _nearness(codebook.jaw_probes[:3].T, codebook.points_mm)
        near /= near.sum(axis=1, keepdims=True)
        _store(near, self.probe_weights[0])
        _store((near @ codebook.rays).T, self.probe_rays[0])
        self.reshape(np.zeros(LANDMARKS), codebook.depth_covariance_mm2)

    def align(self, frame, Head head not None, int coarse_passes):
        """Move `head` from where it is expected to where `frame` shows it, and return the fit, from 0 to 1."""
        cdef float surprise_px = self.work.surprise_px
        self.work.frame, self.work.expected = frame_of(frame), head.state
        while True:
            self.work.layout.missing_cell, self.work.surprise_px = -1, surprise_px
            with nogil:
                self.fit = align(&self.work, coarse_passes)
            if self.work.layout.missing_cell < 0:
                break
            self.codebook.supply(*divmod(self.work.layout.missing_cell, self.work.model.yaw_count - 1))
        head.state = self.work.head
        find_cover(&self.work.model, &self.work.layout, &self.work.matches, &self.cover)
        return self.fit

    def remember(self):
        """Accept the last alignment: what it saw will help with the next frame."""
        cdef Py_ssize_t i
        self.work.last_fit = self.fit
        model = &self.work.model
        model.strain = self.cover.strain
        model.recent_share = model.tuning.recent_share * positive(1 - self.fit / model.tuning.face_fit)
        if model.recent_share:
            memcpy(model.recent, self.work.matches.patches, sizeof(model.recent))
        for i in range(LANDMARKS):
            model.distrust[i] = model.tuning.distrust * self.cover.landmarks[i]

    def forget(self):
        """The next alignment does not follow on from the last."""
        self.work.last_fit = self.work.model.recent_share = 0
        memset(self.work.model.strain, 0, sizeof(self.work.model.strain))
        memset(self.work.model.distrust, 0, sizeof(self.work.model.distrust))

    def box_px(self, Head head not None):
        """Left, top, width and height of a face with this pose, from brow to chin, within the last frame."""
        cdef double[9] m
        cdef double[3] seen_mm
        cdef float[2][OUTLINE_POINTS] points
        cdef float[2] low, high
        cdef Py_ssize_t i, axis
        to_matrix(head.state.quaternion, m)
        for i in range(OUTLINE_POINTS):
            rotate(m, _outline_mm[i], seen_mm)
            for axis in range(2):
                points[axis][i] = seen_mm[axis] + head.state.position_mm[axis]
                points[axis][i] /= max(seen_mm[2] + head.state.position_mm[2], 1)
        cdef Mapping to
        to.rays, to.lens = [1, 0, 0, 0, 1, 0, 0, 0, 1], self.work.lens
        trace(to, points[0], points[1], OUTLINE_POINTS)
        for axis in range(2):
            low[axis], high[axis] = self.work.frame.size[axis], 0
            for i in range(OUTLINE_POINTS):
                points[axis][i] = clamp(points[axis][i] + 0.5, 0, self.work.frame.size[axis])
                low[axis], high[axis] = min(low[axis], points[axis][i]), max(high[axis], points[axis][i])
        return low[0], low[1], high[0] - low[0], high[1] - low[1]

    def allow_for_irises(self, float travel_mm):
        """They have moved this far since the enrolment, and would drag the pose with them."""
        self.work.model.iris_travel_px = travel_mm / self.work.model.mm_per_px

    def fit_around(self, float x_mm, float y_mm, float width_mm, float height_mm):
        """The fit of one part of the face in the last alignment."""
        cdef float weight, total = 0, weights = 1e-3
        cdef Py_ssize_t i
        for i in range(LANDMARKS):
            weight = self.work.layout.visibility[i] * (2 * abs(self.enrolled_mm[0][i] - x_mm) < width_mm)
            weight *= 2 * abs(self.enrolled_mm[1][i] - y_mm) < height_mm
            total, weights = total + weight * self.work.matches.fits[i], weights + weight
        return total / weights

    def depth_evidence(self):
        """What the last alignment says about the depths: see evidence.pxd."""
        cdef float[:, ::1] out = np.empty((EVIDENCE_ROWS, LANDMARKS), np.float32)
        cdef Workspace* work = &self.work
        cdef Py_ssize_t i
        for i in range(RIGID):  # the prediction is no evidence
            work.prior_offsets[i], work.prior_deviations[i] = 0, 10 * work.prior_deviations[i]
        depth_evidence(
            &work.model, &work.layout, &work.matches, work.prior_offsets, work.prior_deviations, &work.search,
            &out[0, 0])
        return out.base

    def reshape(self, const double[:] depths_mm, const float[:, :] covariance_mm2):
        """Move each landmark along its ray, from where it was enrolled."""
        cdef float[LANDMARKS] depths
        cdef Py_ssize_t i, axis
        cdef float depth
        if depths_mm.shape[0] != LANDMARKS or min(covariance_mm2.shape[0], covariance_mm2.shape[1]) != LANDMARKS:
            raise ValueError("every landmark needs a depth and a variance")
        model = &self.work.model
        for i in range(LANDMARKS):
            depths[i] = depths_mm[i]
            model.doubt_mm[i] = sqrtf(positive(covariance_mm2[i, i]) + model.tuning.doubt_floor_mm ** 2)
            for axis in range(3):
                model.points_mm[axis][i] = self.enrolled_mm[axis][i] + depths[i] * model.rays[axis][i]
        for i in range(PROBES):
            depth = dot(self.probe_weights[i], depths, LANDMARKS)
            for axis in range(3):
                model.probes_mm[0][axis][i] = self.enrolled_probes_mm[axis][i] + depth * self.probe_rays[axis][i]

    @property
    def landmark_fits(self):
        """For each landmark of the last alignment, its visibility and its fit."""
        return [(self.work.layout.visibility[i], self.work.matches.fits[i]) for i in range(LANDMARKS)]

    @property
    def error(self):
        """What the L1 solve left unexplained in the last alignment: 0 for nothing, about 0.6 for everything."""
        return self.cover.error

    @property
    def clear_fit(self):
        """The fit of the part of the face that the L1 solve explains best."""
        return self.cover.clear_fit * wholeness(&self.work) if self.fit else 0.0

    @property
    def face_mm(self):
        """The middle of the face in the camera's frame, in the last alignment."""
        return self.work.layout.pivot_mm[0], self.work.layout.pivot_mm[1], self.work.layout.pivot_mm[2]

    @property
    def spent_s(self):
        """The time that each stage has taken in all alignments so far."""
        return dict(zip(STAGE_NAMES, self.work.watch.spent_s, strict=True))

    @property
    def surprise_px(self):
        """How far the last alignment moved the landmarks from where they were expected."""
        return self.work.surprise_px

    @property
    def view_deg(self):
        """Yaw and pitch of the last alignment, relative to the line of sight."""
        return self.work.layout.yaw_deg, self.work.layout.pitch_deg
