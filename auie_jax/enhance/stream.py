"""Enhancing a sequence of frames without flicker."""

import math
from collections.abc import Callable

import jax
import numpy as np

from auie_jax import transform
from auie_jax.enhance.apply import Correction, apply
from auie_jax.errors import UserError

SMOOTHING_SECONDS = 1.0
# A cut is a change between two frames, in mean level over 8 x 8 regions, that is above a floor
# and far above the recent changes, or that is large whatever came before.
_CUT_FLOOR, _CUT_RATIO, _CUT_CERTAIN = 0.025, 5.0, 0.15
_MOTION_RATE = 0.2  # The recent changes are those of about five frames.
_MOST_SHIFT = 3 / 255  # Enough for flicker, and too little to hold back a fade.
_FULL_CORRECTION = 0.02  # A grid's mean weight. Typical ones are above this.


@jax.jit
def _mean_colour(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    return transform.apply(grid, thumbnail, thumbnail).clip(0, 1).mean((0, 1))


class _Average:
    """A mean whose weights decay with age. It starts empty, so its first value doesn't linger."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._weight = seconds, 0.0
        self._mean = np.zeros((), np.float32)

    def add(self, value: np.ndarray, elapsed: float) -> np.ndarray:
        kept = math.exp(-elapsed / self._seconds) if self._seconds else 0.0
        self._weight = kept * self._weight + 1
        self._mean = self._mean + (value - self._mean) / self._weight
        return self._mean


class Stream:
    """Call it on each frame in turn. It averages corrections over time, and starts afresh at a cut.

    Args:
        estimate: The correction for one frame alone.
        fps: The frame rate, for calls that don't give a time.
        smoothing: The average's time constant in seconds. 0 treats each frame alone.
    """

    def __init__(
        self,
        estimate: Callable[[np.ndarray], Correction],
        *,
        fps: float = 30.0,
        smoothing: float = SMOOTHING_SECONDS,
    ) -> None:
        if not (fps > 0 and smoothing >= 0):
            raise UserError("fps must be above 0, and smoothing 0 or more")
        self._estimate, self._interval, self._smoothing = estimate, 1 / fps, smoothing
        self._seconds = self._motion = 0.0
        self._layout: np.ndarray | None = None
        self.reset()

    def reset(self) -> None:
        """Forgets the past, as a cut does."""
        self._grid, self._colour = _Average(self._smoothing), _Average(self._smoothing / 4)

    def __call__(self, frame: np.ndarray, seconds: float | None = None) -> np.ndarray:
        """The enhanced frame. `seconds` is its timestamp, for rates that vary."""
        return apply(frame, self.correction(frame, seconds))

    def correction(self, frame: np.ndarray, seconds: float | None = None) -> Correction:
        grid, thumbnail = self._estimate(frame)
        if self._is_cut(thumbnail):
            self.reset()
        seconds = self._seconds + self._interval if seconds is None else seconds
        elapsed, self._seconds = abs(seconds - self._seconds), seconds
        grid = self._grid.add(grid, elapsed).copy()
        # More contrast also means more of the footage's own flicker, so the mean colour is
        # steadied too, in so far as there is a correction at all.
        colour = np.asarray(_mean_colour(grid, thumbnail))
        shift = (self._colour.add(colour, elapsed) - colour).clip(-_MOST_SHIFT, _MOST_SHIFT)
        grid[..., transform.CONSTANT] += shift * min(np.abs(grid).mean() / _FULL_CORRECTION, 1)
        return Correction(grid, thumbnail)

    def _is_cut(self, thumbnail: np.ndarray) -> bool:
        layout = thumbnail.reshape(8, len(thumbnail) // 8, 8, -1, 3).mean((1, 3))
        change = 0.0 if self._layout is None else float(np.abs(layout - self._layout).mean())
        self._layout, usual = layout, self._motion
        self._motion += _MOTION_RATE * (min(change, 2 * usual + _CUT_FLOOR) - usual)
        return change > min(max(_CUT_FLOOR, _CUT_RATIO * usual), _CUT_CERTAIN)
