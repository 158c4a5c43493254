# What the aligner knows of one face.

from libc.stdint cimport int8_t, uint8_t

from sizes cimport LANDMARKS, PIXELS, PROBES, UNITS


cdef struct Tuning:  # see tuning.py
    int l1_iterations
    float l1_threshold
    float occlusion_error
    float negative_weight
    float recent_share
    float face_fit
    float match_precision
    float match_floor_px
    float doubt_floor_mm
    float outlier_sigmas
    int coarse_evaluations
    int fine_evaluations
    float shortcut_px
    float seek_px
    float recoarse_px
    float rematch_rad
    float turn_prior_rad
    float distance_prior
    float expression_prior_mm
    float expression_slack
    float jaw_likeness
    float distrust
    float covered_error
    float strain_mm
    float strain_error


cdef struct Model:
    Tuning tuning
    float[3][LANDMARKS] points_mm  # head frame
    float[UNITS][3][LANDMARKS] units_mm
    float[3][LANDMARKS] rays  # that each point was enrolled on
    float[LANDMARKS] doubt_mm  # one standard deviation of its depth along that ray
    float[2][3][PROBES] probes_mm  # their places, and their motion as the jaw opens
    float[PROBES] probe_luma
    double[3] pivot_mm  # the virtual camera looks at this point of the face
    double mm_per_px
    double step_deg
    Py_ssize_t yaw_count
    Py_ssize_t pitch_count
    const int8_t* atoms[2]  # fine and coarse: [pitch][yaw][landmark][pixel]
    const uint8_t* visibility  # [pitch][yaw][landmark]
    const int8_t* negatives  # [landmark][atom][pixel]
    const float* factors  # [pitch cell][yaw cell][landmark][atom][atom]
    const uint8_t* ready  # [pitch cell][yaw cell]: whether its views have been drawn
    float[LANDMARKS][PIXELS] recent  # each landmark's patch in the last frame
    float recent_share  # 0 unless the enrolled atoms fitted that frame poorly
    float[LANDMARKS][LANDMARKS] neighbours  # 1 for the landmark itself, falling with distance
    float[UNITS][LANDMARKS] unit_shares  # how far each expression moves each landmark, 1 at most
    float[UNITS] strain  # in the last frame
    float[LANDMARKS] iris_shares  # how far each patch follows an iris
    float iris_travel_px  # since the enrolment
    float[LANDMARKS] distrust  # 0 to 1: high for a landmark that has lately been covered
