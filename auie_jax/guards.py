"""The limits that keep any correction, from any weights, from damaging a picture.

Levels are shares of full scale. `grids` gives a grid's layout.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp

from auie_jax import grids
from auie_jax.grids import CONSTANT, DETAIL, SQUARE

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


def is_empty(planes: Sequence[jax.Array]) -> jax.Array:
    """Where a pixel is black or white. No correction changes those, so none learns from them."""
    darkest, brightest = (functools.reduce(pick, planes) for pick in (_smaller, _larger))
    return (brightest < BLACK) | (darkest > WHITE)


def bounded(planes: Sequence[jax.Array], changes: Sequence[jax.Array]) -> list[jax.Array]:
    """Adds each change, and eases it off as it nears the room that the pixel has on that side.

    A result never reaches the first or the last level, and black and white have no room at all.
    The curve is concave, so tones that the changes keep in order stay in order.
    """
    above_black = _OFF_BLACK * (functools.reduce(_larger, planes) - BLACK)
    below_white = _OFF_WHITE * (WHITE - functools.reduce(_smaller, planes))
    results = []
    for own, change in zip(planes, changes, strict=True):
        up, down = _smaller(1 - LEVEL - own, above_black), _smaller(own - LEVEL, below_white)
        room = _larger(jnp.where(change > 0, up, down), 1e-9)
        free = _larger(_smaller(change, _KNEE * room), -_KNEE * room)
        excess, rest = change - free, (1 - _KNEE) * room
        results.append(own + free + excess * rest / (jnp.abs(excess) + rest))
    return results


def dither(rows: jax.Array, columns: jax.Array) -> jax.Array:
    """A fixed pattern in (-0.5, 0.5), at these whole-number rows and columns."""
    phase = (_DITHER_DOWN * rows[:, None] + _DITHER_ACROSS * columns) & (_DITHER_PERIOD - 1)
    return (phase.astype(jnp.float32) + 0.5) * (1 / _DITHER_PERIOD) - 0.5


def _slopes(grid: jax.Array, means: jax.Array) -> jax.Array:
    """Each cell's 3 x 3 derivative of output by input, at its mean colour."""
    own = 1 + grid[..., DETAIL] + 2 * grid[..., SQUARE] * means
    return grid[..., :3] + jnp.eye(3) * own[..., None]


def _at_means(grid: jax.Array, means: jax.Array) -> jax.Array:
    """What each cell's matrix and square term add to its mean colour."""
    return (grid[..., :3] * means[..., None, :]).sum(-1) + grid[..., SQUARE] * means * means


def _rebuilt(
    grid: jax.Array, means: jax.Array, slopes: jax.Array, square: jax.Array, detail: jax.Array
) -> jax.Array:
    """A grid with these slopes and terms, which takes each cell's mean where `grid` does."""
    matrix = grid[..., :3] + (slopes - _slopes(grid, means))
    own = (grid[..., DETAIL] - detail) + 2 * (grid[..., SQUARE] - square) * means
    rest = jnp.stack([grid[..., CONSTANT], square, detail], axis=-1)
    new = jnp.concatenate([matrix + jnp.eye(3) * own[..., None], rest], axis=-1)
    shift = _at_means(grid, means) - _at_means(new, means)
    return new + shift[..., None] * (jnp.arange(grids.TERMS) == CONSTANT)


def in_order(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """The grid with every channel's slope along the grey axis at LEAST_SLOPE or more.

    That slope is linear in the pixel and in the grid, so it holds between cells as well.
    """
    means = jnp.clip(grids.cell_means(thumbnail, len(grid)), LEVEL, 1 - LEVEL)
    slopes = _slopes(grid, means)
    spare = slopes.sum(-1) - LEAST_SLOPE
    slopes += jnp.eye(3) * jnp.maximum(-spare, 0)[..., None]
    spare = jnp.maximum(spare, 0)
    square = jnp.clip(grid[..., SQUARE], -spare / (2 - 2 * means), spare / (2 * means))
    return _rebuilt(grid, means, slopes, square, grid[..., DETAIL])


def calmed(grid: jax.Array, thumbnail: jax.Array) -> jax.Array:
    """The grid with less gain in flat areas, and less local contrast at strong edges.

    The first would only show noise and blocks. The second would draw halos.
    """
    inner = thumbnail[1:-1, 1:-1]
    around = [thumbnail[:-2, 1:-1], thumbnail[2:, 1:-1], thumbnail[1:-1, :-2], thumbnail[1:-1, 2:]]
    ripple = jnp.abs(inner - sum(around) / 4).mean(-1, keepdims=True)
    steps = sum(jnp.square(jnp.square(inner - other)) for other in around)
    both = grids.cell_means(jnp.concatenate([ripple, steps], axis=-1), len(grid))
    most_gain = _FLAT_GAIN + _GAIN_PER_LEVEL / LEVEL * both[..., :1]
    most_detail = _HALO * jax.lax.rsqrt(jnp.sqrt(both[..., 1:]) + LEVEL**2)

    means = grids.cell_means(thumbnail, len(grid))
    slopes = _slopes(grid, means)
    gain = jnp.sqrt(jnp.square(slopes).sum(-1) + 1e-12)
    scale = jnp.where(gain > most_gain, most_gain / gain, 1)
    detail = jnp.clip(scale * grid[..., DETAIL], -most_detail, most_detail)
    return _rebuilt(grid, means, scale[..., None] * slopes, scale * grid[..., SQUARE], detail)
