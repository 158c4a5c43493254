"""The one identity score: the log-odds that a face is a track's."""

import math

from ...core.tuning import Tuning
from ..evidence import Likeness, Look, Reading

# Log-odds for a unit of correlation, of merit, and of the logarithm of the difference in colour.
_SHAPE_ODDS, _MERIT_ODDS, _CHROMA_ODDS = 15.0, 20.0, 5.0
_COLOUR_ODDS = -6.0, 2.0  # the light can change all colour, and strangers can share it
_CHROMA_NOISE = 0.01
_LOSS_A_DEGREE = 0.005  # of a correlation, as the views part
_BLIND_DEG = 30.0  # a face that has turned this far has an excuse for looking different


def support(reading: Reading, tuning: Tuning) -> float:
    """The fit, or what the clear part of a covered face stands for."""
    return max(reading.fit, reading.clear_fit - tuning.covered_discount)


def merit(reading: Reading, tuning: Tuning) -> float:
    return support(reading, tuning) / (1 - _LOSS_A_DEGREE * min(reading.turn_deg, 55))


def merit_odds(reading: Reading, even_merit: float, tuning: Tuning) -> float:
    return _MERIT_ODDS * (merit(reading, tuning) - even_merit)


def likeness_odds(look: Look, likeness: tuple[Likeness, ...], shortfall: float, tuning: Tuning) -> float:
    """By the earlier look that it is most like, and the `shortfall` of its clear fit from the person's best."""

    fitting = (tuning.like_shortfall - shortfall) * look.detail**2

    def odds(each: Likeness) -> float:
        allowance = 1.2 * _LOSS_A_DEGREE * min(each.turn_deg, _BLIND_DEG)
        shape = _SHAPE_ODDS * (each.shading - tuning.like_shading + fitting + allowance)
        colour = 0.0
        if each.chroma is not None:
            colour = _CHROMA_ODDS * math.log((tuning.like_chroma + _CHROMA_NOISE) / (each.chroma + _CHROMA_NOISE))
        # A hidden, small or turned face cannot look like a stranger's, but it can fail to look like its own.
        trust = min(look.clarity * look.detail, each.clarity) * math.exp(
            -(each.turn_deg**2 + look.turn_deg**2 / 2) / (2 * _BLIND_DEG**2)
        )
        shape, colour = max(shape, -tuning.sure_odds), min(max(colour, _COLOUR_ODDS[0]), _COLOUR_ODDS[1])
        if colour < 0:  # where the shading is alike as no stranger's is, it is the light that has changed
            colour *= trust * min(max(0.9 - each.shading, 0) / (0.9 - tuning.like_shading), 1) * min(2 * trust, 1)
        return min(shape, 0) * trust**2 + max(shape, 0) + colour

    # One blind look must not excuse what a comparable one shows.
    nearest_deg = min((each.turn_deg for each in likeness), default=0)
    return max((odds(each) for each in likeness if each.turn_deg < nearest_deg + _BLIND_DEG / 2), default=0.0)
