"""The limits that keep any correction, from any weights, from damaging a picture.

Levels are shares of full scale. `grids` gives a grid's layout.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from auie_jax import grids
from auie_jax.grids import DETAIL, SQUARE

LEVEL = 1 / 255
# A pixel is empty if all its channels are beyond one of these. Compression leaves bars, borders
# and blown-out lights a few levels short of the ends.
BLACK, WHITE = 4.5 * LEVEL, 249.5 * LEVEL
# How fast the room to move opens up, away from black and from white. Dark frames need the first
# to be steep. The second steepens the tones around a lamp, so it is gentle.
_OFF_BLACK, _OFF_WHITE = 12.0, 4.0
_KNEE = 0.7  # The share of the room that a change may use in full.
LEAST_SLOPE = 0.3  # Along the grey axis. Any flatter, and a lamp reads as a grey disc.
# The gain that flat water may have, and what each level of texture adds to that. JPEG's blocks
# stay hidden up to about twice their height.
_FLAT_GAIN, _GAIN_PER_LEVEL = 2.0, 2.5
_HALO = 4 * LEVEL  # The most that local contrast may shift between two pixels of a thumbnail.
# Steps along rows and columns, of 128. Near the R2 sequence's, which spreads values evenly.
_DITHER_DOWN, _DITHER_ACROSS, _DITHER_PERIOD = 73, 97, 128


def _larger(a: Any, b: Any) -> jax.Array:
    """One instruction on a CPU, where `jnp.maximum` takes several to look for NaN."""
    return jnp.where(a > b, a, b)


def _smaller(a: Any, b: Any) -> jax.Array:
    return jnp.where(a < b, a, b)


def clipped(value: jax.Array, low: Any, high: Any) -> jax.Array:
    return _larger(_smaller(value, high), low)


def ramp(value: jax.Array, ends: tuple[float, float]) -> jax.Array:
    """0 at the first of `ends` and 1 at the second, which may be the smaller."""
    return jnp.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1)


def is_empty(planes: Sequence[jax.Array]) -> jax.Array:
    """Where a pixel is black or white. No correction colours those, so none learns from them."""
    darkest, brightest = (functools.reduce(pick, planes) for pick in (_smaller, _larger))
    return (brightest < BLACK) | (darkest > WHITE)


def bounded(planes: Sequence[jax.Array], changes: Sequence[jax.Array]) -> list[jax.Array]:
    """Adds each change, and eases it off as it nears the room that the pixel has on that side.

    No result reaches the first or the last level. Black is never lifted, nor white dimmed.
    The curve is concave, so tones that the changes keep in order stay in order.
    """
    rise = _larger(_KNEE * _OFF_BLACK * (functools.reduce(_larger, planes) - BLACK), 0.0)
    fall = _smaller(_KNEE * _OFF_WHITE * (functools.reduce(_smaller, planes) - WHITE), 0.0)
    results = []
    for own, change in zip(planes, changes, strict=True):
        within = _KNEE * clipped(own, LEVEL, 1 - LEVEL)
        low, high = (
            _larger(_KNEE * LEVEL - within, fall),
            _smaller(_KNEE * (1 - LEVEL) - within, rise),
        )
        free = clipped(change, low, high)
        # Where there is any excess, `free` is the knee's share of the room on that side.
        excess, rest = change - free, (1 - _KNEE) / _KNEE * jnp.abs(free) + 1e-10
        results.append(own + free + excess * rest / (jnp.abs(excess) + rest))
    return results


def dither(rows: jax.Array, columns: jax.Array) -> jax.Array:
    """A fixed pattern in (-0.5, 0.5), at these whole-number rows and columns."""
    phase = (_DITHER_DOWN * rows[:, None] + _DITHER_ACROSS * columns) & (_DITHER_PERIOD - 1)
    return (phase.astype(jnp.float32) + 0.5) * (1 / _DITHER_PERIOD) - 0.5


def in_order(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """The grid with every channel's slope along the grey axis at LEAST_SLOPE or more.

    That slope is linear in the pixel and in the grid, so it holds between cells as well.
    """
    means = jnp.clip(grids.cell_means(thumbnail, len(grid)), LEVEL, 1 - LEVEL)
    slopes = grids.slopes_at(grid, means)
    spare = slopes.sum(-1) - LEAST_SLOPE
    slopes += jnp.eye(3) * jnp.maximum(-spare, 0)[..., None]
    spare = jnp.maximum(spare, 0)
    square = jnp.clip(grid[..., SQUARE], -spare / (2 - 2 * means), spare / (2 * means))
    return grids.rebuilt(grid, means, slopes, square, grid[..., DETAIL])


def _differences(thumbnail: jax.Array) -> list[jax.Array]:
    """Each inner pixel, minus each of its four neighbours."""
    around = [thumbnail[:-2, 1:-1], thumbnail[2:, 1:-1], thumbnail[1:-1, :-2], thumbnail[1:-1, 2:]]
    return [thumbnail[1:-1, 1:-1] - other for other in around]


def _limited_detail(detail: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """Local contrast draws halos at strong edges. The fourth power finds a cell's strongest."""
    steps: Any = sum(jnp.square(jnp.square(step)) for step in _differences(thumbnail))
    most = _HALO * jax.lax.rsqrt(jnp.sqrt(grids.cell_means(steps, len(detail))) + LEVEL**2)
    return jnp.clip(detail, -most, most)


def without_halos(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """For a grid that was `calmed`, and has been amplified since."""
    means = grids.cell_means(thumbnail, len(grid))
    detail = _limited_detail(grid[..., DETAIL], thumbnail)
    return grids.rebuilt(grid, means, grids.slopes_at(grid, means), grid[..., SQUARE], detail)


def calmed(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """The grid without halos, and with less gain in flat areas, which have only noise to show."""
    ripple = jnp.abs(sum(_differences(thumbnail)) / 4).mean(-1, keepdims=True)
    most = _FLAT_GAIN + _GAIN_PER_LEVEL / LEVEL * grids.cell_means(ripple, len(grid))
    means = grids.cell_means(thumbnail, len(grid))
    slopes = grids.slopes_at(grid, means)
    gain = jnp.sqrt(jnp.square(slopes).sum(-1) + 1e-12)
    scale = jnp.where(gain > most, most / gain, 1)
    detail = _limited_detail(scale * grid[..., DETAIL], thumbnail)
    return grids.rebuilt(grid, means, scale[..., None] * slopes, scale * grid[..., SQUARE], detail)
