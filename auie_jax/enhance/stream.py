"""Enhancing a sequence of frames without flicker."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import grids, pixels, thumbnails, transform
from auie_jax.enhance.apply import apply
from auie_jax.enhance.checks import checked
from auie_jax.enhance.controls import Controls
from auie_jax.enhance.model import Model, Shot
from auie_jax.errors import UserError
from auie_jax.guards import LEVEL
from auie_jax.transform import Correction

SMOOTHING_SECONDS = 1.0
# The model runs this many times in the average's time constant, and whenever the frame's mean
# colour has moved by more than this. The frames between need only a glance, on a coarser lattice.
_ESTIMATES, _DRIFT, _GLANCE = 5, 2 * LEVEL, 256
# A cut is a change between two frames, in mean level over 8 x 8 regions, that is above a floor
# and far above the recent changes, or that is large whatever came before.
_CUT_FLOOR, _CUT_RATIO, _CUT_CERTAIN = 0.025, 5.0, 0.15
_MOTION_RATE = 0.2  # The recent changes are those of about five frames.
_MOST_SHIFT = 3 * LEVEL  # Enough for flicker, and too little to hold back a fade.
_FULL_CORRECTION = 0.02  # A grid's mean weight. Typical ones are above this.
_MOST_EXCESS = 4 * LEVEL  # How much brighter the average may leave a frame than its own correction.
_AIM = 0.9  # Of that limit, so that a step or two reaches it though results aren't linear in grids.
# Brightness is the RMS of each pixel's largest channel. Below the first, a frame is the black end
# of a fade, which is expected to reach the second.
_BLACK, _TYPICAL = 0.03, 0.55
_WAVER = 0.85  # Footage dims to this share of its recent brightness without being in a fade.
_LEAST_FADE = 0.02
_IDENTITY = np.eye(3, grids.TERMS, dtype=np.float32)
# Until a fade from black ends, nobody knows how bright it will get. So its results are held back by
# their brightness's lag over this time.
_RISE_SECONDS, _RISEN = 0.35, 0.995


def _mean_colour(grid: Any, thumbnail: np.ndarray) -> np.ndarray:
    """Of the result, near enough, from each cell's own."""
    means: Any = cv2.resize(thumbnail, grid.shape[:2], interpolation=cv2.INTER_AREA)
    return np.asarray(grids.results_at(grid, means)).clip(0, 1).mean((0, 1))


@jax.jit
def _reframed(grid: jax.Array, old: jax.Array, new: jax.Array) -> jax.Array:
    """A grid that lay between the margins `old`, for the picture between `new`."""

    def matrix(before: jax.Array, now: jax.Array) -> jax.Array:
        points = now[0] + (1 - now.sum()) * grids.centres(len(grid))
        return grids.interpolation(thumbnails.inside(points, before), len(grid))

    down, across = matrix(old[::2, 1], new[::2, 1]), matrix(old[1, ::2], new[1, ::2])
    return jnp.einsum("yi,xj,ijct->yxct", down, across, grid, precision="highest")


def _dimmed(correction: Correction, fade: float) -> Correction:
    """The correction that does to an image times `fade` what this one does to it, times `fade`."""
    scales = np.ones(grids.TERMS, np.float32)
    scales[grids.CONSTANT], scales[grids.SQUARE] = fade, 1 / fade
    thumbnail = np.float32(fade) * correction.thumbnail
    return correction._replace(grid=correction.grid * scales, thumbnail=thumbnail)


def _presence(grid: np.ndarray) -> float:
    """From 0, for footage that the model leaves alone and a stream must too, to 1."""
    return min(float(np.abs(grid).mean()) / _FULL_CORRECTION, 1)


def _kept(elapsed: float, seconds: float) -> float:
    """What remains of a weight that decays with the time constant `seconds`."""
    return math.exp(-elapsed / seconds) if seconds else 0.0


class _Average:
    """A mean whose weights decay with age. It starts empty, so its first value doesn't linger."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._weight = seconds, 0.0
        self.mean = np.zeros((), np.float32)

    def add(self, value: np.ndarray, elapsed: float, weight: float) -> np.ndarray:
        self._weight = _kept(elapsed, self._seconds) * self._weight + weight
        self.mean = self.mean + (value - self.mean) * np.float32(weight / self._weight)
        return self.mean


class _Scene:
    """Follows the footage's layout and brightness, to tell cuts and fades."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._layout: np.ndarray | None = None
        self._brightness = self._full = self._motion = 0.0
        self._lagging = math.inf  # The brightness of a moment ago, in a fade from black.

    def follow(self, sample: np.ndarray, elapsed: float) -> tuple[bool, float]:
        """Whether the frame is a cut, and its share of the scene's full brightness."""
        layout = cv2.resize(sample, (8, 8), interpolation=cv2.INTER_AREA)
        red, green, blue = cv2.split(sample)
        largest = np.maximum(np.maximum(red, green), blue)
        brightness = max(float(np.sqrt(np.square(largest).mean())), 1e-6)
        is_cut = self._is_cut(layout, brightness)
        self._layout, self._brightness = layout, brightness
        past = 0.0 if is_cut else _kept(elapsed, self._seconds) * (self._full - brightness)
        self._full = brightness + max(past, 0)
        if brightness < _BLACK and self._seconds:
            self._full, self._lagging = max(self._full, _TYPICAL), brightness
        elif self._lagging < _RISEN * brightness:
            self._lagging = brightness + _kept(elapsed, _RISE_SECONDS) * (
                self._lagging - brightness
            )
        else:
            self._lagging = math.inf
        return is_cut, min(max(brightness / (_WAVER * self._full), _LEAST_FADE), 1)

    @property
    def risen(self) -> float:
        """How far a fade from black is let through, from 0 to 1."""
        return min(self._lagging / self._brightness, 1)

    def _is_cut(self, layout: np.ndarray, brightness: float) -> bool:
        if self._layout is None:
            return False
        # Both frames are compared at the dimmer one's brightness, so a fade is no change.
        change = float(np.abs(layout / brightness - self._layout / self._brightness).mean())
        change, usual = change * min(brightness, self._brightness), self._motion
        self._motion += _MOTION_RATE * (min(change, 2 * usual + _CUT_FLOOR) - usual)
        return change > min(max(_CUT_FLOOR, _CUT_RATIO * usual), _CUT_CERTAIN)


class _Estimate(NamedTuple):
    """The model's correction of a frame, with that frame's time and mean colour."""

    own: Correction
    seconds: float
    colour: np.ndarray


def _brightened(sample: np.ndarray, fade: float) -> np.ndarray:
    """In its own type, or the first fade would wait for the model to compile again."""
    if fade == 1:
        return sample
    return pixels.from_unit(pixels.to_unit(sample) / np.float32(fade), sample.dtype)


def _halved(sample: np.ndarray) -> np.ndarray:
    """In floats, which at the full size would take longer than all that is done with them."""
    known = sample if sample.dtype.kind == "u" else sample.astype(np.float32, copy=False)
    return pixels.to_unit(cv2.resize(known, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


class Stream:
    """Call it on each frame in turn. It averages corrections over time, and starts afresh at a cut.

    A frame in a fade is estimated at its scene's full brightness, and the correction is dimmed with
    it. Otherwise the model would undo the fade, and its gain would flash on the frames that follow.

    Args:
        fps: The frame rate, for calls that don't give a time.
        smoothing: The average's time constant in seconds. 0 treats each frame alone.
    """

    def __init__(
        self,
        model: Model,
        controls: Controls,
        *,
        fps: float = 30.0,
        smoothing: float = SMOOTHING_SECONDS,
    ) -> None:
        if not (fps > 0 and smoothing >= 0):
            raise UserError("fps must be above 0, and smoothing 0 or more")
        self._model, self._controls = model, controls
        self._interval, self._smoothing = 1 / fps, smoothing
        self._seconds, self._margins = 0.0, transform.NO_MARGINS
        self.reset()

    def reset(self) -> None:
        """Forgets the past, as a cut does."""
        self._scene = _Scene(2 * self._smoothing)  # Fades take longer than the average does.
        self._restart()

    def _restart(self) -> None:
        self._grid, self._colour = _Average(self._smoothing), _Average(self._smoothing / 4)
        self._latest: _Estimate | None = None

    def __call__(
        self, frame: np.ndarray, seconds: float | None = None, **controls: float
    ) -> np.ndarray:
        """The enhanced frame. `seconds` is its timestamp, for rates that vary.

        New values of `controls` hold from this frame on.
        """
        shot = Shot(checked(frame))
        return apply(shot.rgb, self.correction(shot.sample, seconds, **controls))

    def correction(
        self, sample: Callable[[int], np.ndarray], seconds: float | None = None, **controls: float
    ) -> Correction:
        """Of the upright frame, whose `Shot.sample` is given."""
        seconds = self._seconds + self._interval if seconds is None else seconds
        elapsed, self._seconds = abs(seconds - self._seconds), seconds
        glance = sample(_GLANCE)
        is_cut, fade = self._scene.follow(small := _halved(glance), elapsed)
        if controls and (changed := self._controls.changed(controls)) != self._controls:
            self._controls, is_cut = changed, True
        if is_cut:
            self._restart()
        if self._latest and not self._latest.own.dither:
            return self._model.estimate(glance, self._controls)
        latest, colour = self._latest, np.array(cv2.mean(small)[:3]) / fade
        is_due = latest is None or fade < 1 or self._is_stale(latest, colour)
        if latest is None or is_due:
            full = _brightened(sample(thumbnails.LATTICE), fade)
            latest = _Estimate(self._model.estimate(full, self._controls), seconds, colour)
        self._latest, own = latest, latest.own
        if not own.dither:  # A fixed map has nothing to steady, and must match its LUT.
            return own
        if self._smoothing:  # Local contrast needs this frame's own thumbnail.
            view = thumbnails.kept_view(_brightened(glance, fade), len(own.thumbnail))
            own = Correction(own.grid, *map(np.asarray, view))
        # A dark frame has few levels to estimate from, and a black one has none.
        grid = self._steadied(own, elapsed, fade**4, is_due)
        gain = 1 + (self._scene.risen - 1) * _presence(grid)
        grid = np.float32(gain) * grid + np.float32(gain - 1) * _IDENTITY
        return _dimmed(own._replace(grid=grid), fade)

    def _is_stale(self, latest: _Estimate, colour: np.ndarray) -> bool:
        is_old = abs(self._seconds - latest.seconds) >= self._smoothing / _ESTIMATES
        return is_old or np.abs(colour - latest.colour).max() > _DRIFT

    def _steadied(self, own: Correction, elapsed: float, weight: float, is_new: bool) -> np.ndarray:
        if self._grid.mean.ndim and not np.array_equal(own.margins, self._margins):
            self._grid.mean = np.asarray(_reframed(self._grid.mean, self._margins, own.margins))
        self._margins = own.margins
        grid = self._grid.add(own.grid, elapsed, weight)
        colour = _mean_colour(grid, own.thumbnail)
        alone = _mean_colour(own.grid, own.thumbnail) if is_new else colour
        # When a lamp comes on, the gain of the darker past must go at once.
        while (excess := (colour - alone).max()) > _MOST_EXCESS:
            grid = self._grid.mean = own.grid + _AIM * _MOST_EXCESS / excess * (grid - own.grid)
            colour = _mean_colour(grid, own.thumbnail)
        # More contrast also means more of the footage's own flicker, so the mean colour is
        # steadied too, in so far as there is a correction at all.
        shift = (self._colour.add(colour, elapsed, weight) - colour).clip(-_MOST_SHIFT, _MOST_SHIFT)
        grid = grid.copy()
        grid[..., grids.CONSTANT] += shift * _presence(grid)
        return grid
