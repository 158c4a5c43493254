"""From the readings of a face's parts to what is published of them."""

import math

from ...core.geometry import Vector
from ...core.pose import Expression
from ..evidence import EyeReading, Parts
from .speech import Speech

RELAXED = Expression(0, 0, 0, 0, 0, 0)
_OPEN_MM = 5.5, 7.5, 10.5  # between open lids: the least, the usual and the most
_OPENING_S, _NARROWING_S, _CONTRAST_S = 0.7, 6.0, 0.5
_IRIS_CONTRAST, _PLAIN_CONTRAST = 0.06, 0.12  # skin has less than the first, and lashes than the second
_BLURRING_DEG_S, _BLINK_S = 70.0, 0.5
_SKIN_LUMA = 0.3  # an eye that is darker than this share of the lower face is behind dark glasses
_GAZE_CLOSURE, _WINK = 0.75, 0.7  # eyes that are shut further, or one so much further than the other, give no gaze
_SACCADE_RAD = 0.05  # a smaller step of the gaze is mostly noise


def _within(least: float, value: float, most: float = 1.5) -> float:
    return least if value < least else most if value > most else value  # a third of the time of min and max


def _expression(parts: Parts, eyes_closed: float) -> Expression:
    gap_mm, lower_lip_mm, width_mm, corners_mm, upper_lip_mm = parts.mouth_mm or (0,) * 5
    (brows_mm,) = parts.brows_mm or (0,)
    # A smile bares the teeth with the jaw shut, and an open jaw takes the corners down with it.
    jaw_mm, smile_mm = lower_lip_mm + 0.6 * gap_mm - 0.3 * width_mm, width_mm + 0.3 * corners_mm
    droop_mm = _within(-15, corners_mm + _within(0, lower_lip_mm, 50) + 2, 0)
    return Expression(
        _within(0.0, jaw_mm / 28),
        _within(-1.0, width_mm / 14),
        _within(-1.0, _within(0, smile_mm / 15) + droop_mm / 7),
        _within(0.0, upper_lip_mm / 5),
        _within(-1.0, brows_mm / 8),
        eyes_closed,
    )


class _Lids:
    """One eye. What it is like when open is learned only while an iris shows, so shut eyes never become the rule."""

    def __init__(self) -> None:
        self._open_mm, self._contrast = 0.0, 0.0

    def closure(self, eye: EyeReading, step_s: float, steady: float) -> float:
        low_mm, usual_mm, high_mm = _OPEN_MM
        if eye.contrast > _PLAIN_CONTRAST and eye.gap_mm > 0.6 * max(self._open_mm, low_mm):
            lag_s = _OPENING_S if eye.gap_mm > self._open_mm else _NARROWING_S
            self._open_mm += (eye.gap_mm - self._open_mm) * (step_s / lag_s if self._open_mm else 1)
            self._contrast += (eye.contrast - self._contrast) * step_s / _CONTRAST_S
        openness = eye.gap_mm / _within(low_mm, self._open_mm or usual_mm, high_mm)
        if eye.contrast < self._contrast:  # a quick blink blurs the lids, but the iris goes
            openness *= (eye.contrast / self._contrast) ** (steady / 2)
        return _within(0.0, (0.95 - openness) / 0.8, 1.0)


class Signs:
    def __init__(self) -> None:
        self.expression, self.speaking = RELAXED, False
        self.eyes: tuple[float, float] | None = None  # left, right
        self.gaze: Vector | None = None
        self._lids, self._speech = (_Lids(), _Lids()), Speech()
        self._t = self._iris_t = -math.inf
        self._view_deg = 0.0, 0.0

    def read(self, t: float, parts: Parts) -> None:
        step_s, step_deg = min(t - self._t, 0.2), math.dist(parts.view_deg, self._view_deg)
        gaze, self.eyes, self.gaze, self._t, self._view_deg = self.gaze, None, None, t, parts.view_deg
        # Dark glasses have lids for the network, but not the colour of skin.
        if parts.eyes and parts.eyes[0].luma + parts.eyes[1].luma > 2 * _SKIN_LUMA:
            right, left = parts.eyes
            iris = left.contrast + right.contrast > 2 * _IRIS_CONTRAST
            self._iris_t = t if iris else self._iris_t
            # A turn blurs an iris, and then hides it.
            steady = 1 / (
                1 + (step_deg / (_BLURRING_DEG_S * step_s + 1e-3)) ** 2 + (math.hypot(*parts.view_deg) / 30) ** 6
            )
            eyes = self._lids[0].closure(left, step_s, steady), self._lids[1].closure(right, step_s, steady)
            # Without an iris they are covered, unless they are shut under brows that show.
            if iris or (parts.brows_mm and (min(eyes) > 0.4 or t - self._iris_t < _BLINK_S)):
                self.eyes = eyes
                if iris and min(eyes) < _GAZE_CLOSURE and abs(eyes[0] - eyes[1]) < _WINK:
                    self.gaze = _steadied(gaze, left.way, right.way)
        self.expression = _expression(parts, min(self.eyes) if self.eyes else 0.0)
        self.speaking = self._speech.speaking(t, parts.lips_apart_mm, step_deg)


def _steadied(last: Vector | None, left: Vector, right: Vector) -> Vector:
    """Both eyes count alike, whichever shows better: their errors are mirror images, and cancel."""
    x, y, z = (right[0] + left[0]) / 2, (right[1] + left[1]) / 2, (right[2] + left[2]) / 2
    if last:
        kept = 0.7 / (1 + (math.dist(last, (x, y, z)) / _SACCADE_RAD) ** 4)
        x, y, z = x + kept * (last[0] - x), y + kept * (last[1] - y), z + kept * (last[2] - z)
    length = math.hypot(x, y, z)
    return x / length, y / length, z / length
