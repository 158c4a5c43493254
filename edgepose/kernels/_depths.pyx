"""The normal equations of the landmarks' depths. evidence.pxd describes the evidence that they sum."""

import numpy as np

from sizes cimport LANDMARKS, PARAMETERS

from .evidence cimport EVIDENCE_ROWS
from .l1 cimport invert


cdef class DepthEquations:
    # Doubles, since evidence is added and taken out again for as long as the tracker runs.
    cdef double[LANDMARKS][LANDMARKS] information
    cdef double[LANDMARKS] pull
    cdef float[:, ::1] covariance
    cdef double[::1] depths
    cdef readonly object depths_mm, covariance_mm2  # `solve` changes them in place

    def __init__(self, covariance_mm2):
        if covariance_mm2.shape != (LANDMARKS, LANDMARKS):
            raise ValueError("every landmark needs a row and a column")
        self.information = np.linalg.inv(covariance_mm2.astype(float)).tolist()
        self.covariance = self.covariance_mm2 = np.array(covariance_mm2, np.float32, order="C")
        self.depths = self.depths_mm = np.zeros(LANDMARKS)

    def add(self, const float[:, ::1] evidence, const double[::1] measured_at_mm, double weight):
        """The same call with the opposite weight undoes it."""
        cdef float[LANDMARKS] row
        cdef const float* rows = &evidence[0, 0]
        cdef double along
        cdef float total
        cdef Py_ssize_t i, j, k
        if (evidence.shape[0], evidence.shape[1], measured_at_mm.shape[0]) != (EVIDENCE_ROWS, LANDMARKS, LANDMARKS):
            raise ValueError("that is not an aligner's evidence")
        for i in range(LANDMARKS):
            for j in range(LANDMARKS):
                total = 0
                for k in range(PARAMETERS):
                    total -= rows[k * LANDMARKS + i] * rows[k * LANDMARKS + j]
                row[j] = total
            row[i] += evidence[PARAMETERS, i]
            along = 0
            for j in range(LANDMARKS):
                self.information[i][j] += weight * row[j]
                along += row[j] * measured_at_mm[j]
            self.pull[i] += weight * (along - evidence[PARAMETERS + 1, i])

    def solve(self):
        cdef double[LANDMARKS] rest
        cdef float* covariance = &self.covariance[0, 0]
        cdef double total
        cdef Py_ssize_t i, j
        for i in range(LANDMARKS):
            total = self.pull[i]
            for j in range(LANDMARKS):
                total -= self.information[i][j] * self.depths[j]
                covariance[i * LANDMARKS + j] = self.information[i][j]
            rest[i] = total
        invert(covariance, LANDMARKS)
        # Only the change goes through the inverse, so its single precision leaves no lasting error.
        for i in range(LANDMARKS):
            total = 0
            for j in range(LANDMARKS):
                total += covariance[i * LANDMARKS + j] * rest[j]
            self.depths[i] += total
