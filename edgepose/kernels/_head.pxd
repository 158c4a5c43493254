from sizes cimport UNITS


cdef struct HeadState:
    double[4] quaternion  # head to camera
    double[3] position_mm
    double[UNITS] expression


cdef class Head:
    cdef HeadState state
