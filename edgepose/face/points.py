"""Indices into the landmark network's 468 points. Right and left are the person's own."""

COUNT = 468
RIGHT_EYE_CORNERS, LEFT_EYE_CORNERS = [33, 133], [263, 362]  # outer, inner
UPPER_LIDS, LOWER_LIDS = [159, 386], [145, 374]
BROWS = [105, 334, 107, 336]  # middles, then inner ends
MOUTH_CORNERS = [61, 291]
UPPER_LIP = 0  # outer edge
OVER_UPPER_LIP = [167, 393]
LOWER_JAW = [18, 182, 406, 199]  # under the lower lip, clear of the upper one, and the chin
INNER_LIPS = [13, 14]
INNER_UPPER_LIP = [191, 80, 81, 82, 13, 312, 311, 310, 415]  # from right to left
INNER_LOWER_LIP = [95, 88, 178, 87, 14, 317, 402, 318, 324]
NOSE_TIP = 1
FOREHEAD, CHIN = 10, 152
EARS = [234, 454]  # the outline just in front of the right and the left ear
# Mirror pairs that no expression moves.
RIGHT_SIDE = [33, 133, 234, 127, 93, 162, 21, 54, 116, 143, 129]
LEFT_SIDE = [263, 362, 454, 356, 323, 389, 251, 284, 345, 372, 358]
OUTLINE = [
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
]
KEY_POINTS = [159, 386, NOSE_TIP, INNER_LIPS[0], *EARS]  # nearest to the detector's six
# The right and the left eye's lower lid from the outer corner to the inner, and then the upper one between them.
EYE_OUTLINES = [
    [33, 7, 163, 144, 145, 153, 154, 155, 133, 246, 161, 160, 159, 158, 157, 173],
    [263, 249, 390, 373, 374, 380, 381, 382, 362, 466, 388, 387, 386, 385, 384, 398],
]
