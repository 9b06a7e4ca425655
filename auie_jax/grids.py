"""A grid of local colour transforms: its layout, how it is interpolated, and how one is fitted.

A grid has the shape (rows, columns, 3, TERMS). In each cell, and for each output channel, it holds
the weights of red, green, blue, a constant, the channel's square and its local contrast. Their sum
is *added* to the pixel. So zeros change nothing, scaling a grid scales its effect, and grids can be
averaged. Cells are interpolated bilinearly.

Images are floats in [0, 1], with channels last unless they are called planes.
"""

import functools
from typing import Any

import jax
import jax.numpy as jnp

TERMS = 6
CELLS = 16  # On a side, where no network sets it. The shipped ones have as many, so code is shared.
CONSTANT, SQUARE = 3, 4
DETAIL = 5  # The index of the one term that depends on a pixel's surroundings.
# `fit`'s ridge terms, as variances: colours that vary by under 1 and 2.5 levels fix no slope.
_PULL_TO_ZERO, _PULL_TO_OVERALL = 1e-5, 1e-4


def centres(count: Any, *, start: Any = 0, length: Any = None) -> jax.Array:
    """Where `count` pixels from `start` on lie along a side of `length` pixels, from 0 to 1."""
    return (jax.lax.iota(jnp.float32, count) + start + 0.5) / (count if length is None else length)


def cell_positions(points: jax.Array, cells: int) -> jax.Array:
    """Points in [0, 1] as fractional cell indices. Outside the outer centres, edges extend."""
    return jnp.clip(points * cells - 0.5, 0, cells - 1)


def interpolation(points: jax.Array, cells: int) -> jax.Array:
    """The (points, cells) matrix of linear interpolation."""
    distance = cell_positions(points, cells)[:, None] - jnp.arange(cells, dtype=jnp.float32)
    return jnp.maximum(1 - jnp.abs(distance), 0)


def rows(array: jax.Array, places: jax.Array) -> jax.Array:
    """`array[places]` without the checks, which keep XLA from working on vectors."""
    return array.at[places].get(mode="promise_in_bounds", wrap_negative_indices=False)


def mixed(down: Any, planes: jax.Array, across: Any) -> jax.Array:
    """(..., rows, columns) through a (new rows, rows) and a (new columns, columns) matrix."""
    return jnp.matmul(down, jnp.matmul(planes, across.T, precision="highest"), precision="highest")


def cell_means(image: jax.Array, cells: int) -> jax.Array:
    """The mean of a square (S, S, ...) over the pixels that each of cells x cells acts on."""
    window = interpolation(centres(len(image)), cells).T
    window /= window.sum(1, keepdims=True)
    means = mixed(window, jnp.moveaxis(image, (0, 1), (-2, -1)), window)
    return jnp.moveaxis(means, (-2, -1), (0, 1))


def slopes_at(grid: jax.Array, means: jax.Array) -> jax.Array:
    """Each cell's 3 x 3 derivative of output by input, at its mean colour."""
    own = 1 + grid[..., DETAIL] + 2 * grid[..., SQUARE] * means
    return grid[..., :3] + jnp.eye(3) * own[..., None]


def _added_at(grid: jax.Array, means: jax.Array) -> jax.Array:
    """What each cell's matrix and square term add to its mean colour."""
    return (grid[..., :3] * means[..., None, :]).sum(-1) + grid[..., SQUARE] * means * means


def rebuilt(
    grid: jax.Array, means: jax.Array, slopes: jax.Array, square: jax.Array, detail: jax.Array
) -> jax.Array:
    """A grid with these slopes and terms, which takes each cell's mean where `grid` does."""
    matrix = grid[..., :3] + (slopes - slopes_at(grid, means))
    own = (grid[..., DETAIL] - detail) + 2 * (grid[..., SQUARE] - square) * means
    rest = jnp.stack([grid[..., CONSTANT], square, detail], axis=-1)
    new = jnp.concatenate([matrix + jnp.eye(3) * own[..., None], rest], axis=-1)
    shift = _added_at(grid, means) - _added_at(new, means)
    return new + shift[..., None] * (jnp.arange(TERMS) == CONSTANT)


def results_at(grid: jax.Array, means: jax.Array) -> jax.Array:
    """What each cell makes of its mean colour, before any limit."""
    return means + _added_at(grid, means) + grid[..., CONSTANT]


@functools.partial(jax.jit, static_argnums=2)
def fit(degraded: jax.Array, enhanced: jax.Array, cells: int) -> jax.Array:
    """The grid that best turns square images (N, S, S, 3) into their enhanced versions.

    Each cell is a weighted least-squares fit over its neighbourhood. A flat neighbourhood fixes
    only a constant, so cells are drawn towards the fit to the whole image, and that towards zero.
    Local contrast is left out: it would correct a colour by its surroundings.
    """

    def solve(gram: jax.Array, moment: jax.Array, prior: Any, pull: float) -> jax.Array:
        return jnp.linalg.solve(gram + pull * jnp.eye(DETAIL), moment + pull * prior)

    def fit_channel(c: int) -> jax.Array:
        own = degraded[..., c, None]
        design = jnp.concatenate([degraded, jnp.ones_like(own), own * own], axis=-1)
        both = jnp.concatenate([design, (enhanced - degraded)[..., c, None]], axis=-1)
        products = (design[..., :, None] * both[..., None, :]).mean(0)
        local = cell_means(products, cells)
        gram, moment = local[..., :-1], local[..., -1:]
        overall = solve(gram.mean((0, 1)), moment.mean((0, 1)), 0.0, _PULL_TO_ZERO)
        return solve(gram, moment, overall, _PULL_TO_OVERALL)[..., 0]

    grid = jnp.stack([fit_channel(c) for c in range(3)], axis=2)
    return jnp.pad(grid, ((0, 0), (0, 0), (0, 0), (0, TERMS - DETAIL)))
