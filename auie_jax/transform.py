"""A grid of local colour transforms: the one form that every correction takes.

A grid has the shape (rows, columns, 3, TERMS). In each cell, and for each output channel, it holds
the weights of red, green, blue, a constant, the channel's square and its local contrast. Their sum
is *added* to the pixel. So zeros change nothing, scaling a grid scales its effect, and grids can be
averaged. Cells are interpolated bilinearly.

Images are floats in [0, 1], with channels last unless they are called planes.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

TERMS = 6
CONSTANT, SQUARE = 3, 4
DETAIL = 5  # The index of the one term that depends on a pixel's surroundings.
THUMBNAIL = 64
LATTICE = 512
# `fit`'s ridge terms, as variances: colours that vary by under 1 and 2.5 levels fix no slope.
_PULL_TO_ZERO, _PULL_TO_OVERALL = 1e-5, 1e-4


def corrected(weights: Any, planes: Sequence[jax.Array], surround: Any) -> list[jax.Array]:
    """Unclipped output planes, from per-pixel `weights[channel][term]` and `surround[channel]`."""
    red, green, blue = planes
    return [
        own + r * red + g * green + b * blue + constant + square * own * own + detail * (own - near)
        for (r, g, b, constant, square, detail), own, near in zip(
            weights, planes, surround, strict=True
        )
    ]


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


def _upsampled(cells: jax.Array, height: Any, width: Any) -> jax.Array:
    """One plane of cells, at full size. In this order, its gradient needs no large transpose."""
    tall = interpolation(centres(height), cells.shape[0]) @ cells
    return tall @ interpolation(centres(width), cells.shape[1]).T


def apply_planes(
    grid: jax.Array, thumbnail: jax.Array, planes: Sequence[jax.Array]
) -> list[jax.Array]:
    """Applies a grid to one whole image, differentiably and without clipping."""
    full = functools.partial(_upsampled, height=planes[0].shape[0], width=planes[0].shape[1])
    weights = [[full(grid[..., c, k]) for k in range(TERMS)] for c in range(3)]
    return corrected(weights, planes, [full(thumbnail[..., c]) for c in range(3)])


def apply(grid: jax.Array, thumbnail: jax.Array, image: jax.Array) -> jax.Array:
    return jnp.stack(apply_planes(grid, thumbnail, [image[..., c] for c in range(3)]), axis=-1)


def sample(image: Any) -> Any:
    """LATTICE x LATTICE evenly spaced pixels of a NumPy or JAX image, at a cost set by LATTICE."""
    xp = image.__array_namespace__()
    points = xp.asarray((np.arange(LATTICE, dtype=np.float32) + 0.5) / LATTICE)
    rows, columns = ((points * side).astype(np.int32) for side in image.shape[:2])
    # NumPy's `take` would first copy the whole of a view, such as a crop or BGR reversed.
    band = image[rows] if xp is np else xp.take(image, rows, axis=0)
    return xp.take(band, columns, axis=1)


@functools.partial(jax.jit, static_argnums=2)
def fit(degraded: jax.Array, enhanced: jax.Array, cells: int) -> jax.Array:
    """The grid that best turns square images (N, S, S, 3) into their enhanced versions.

    Each cell is a weighted least-squares fit over its neighbourhood. A flat neighbourhood fixes
    only a constant, so cells are drawn towards the fit to the whole image, and that towards zero.
    Local contrast is left out: it would correct a colour by its surroundings.
    """
    window = interpolation(centres(degraded.shape[1]), cells)
    window /= window.sum(0)

    def solve(gram: jax.Array, moment: jax.Array, prior: Any, pull: float) -> jax.Array:
        return jnp.linalg.solve(gram + pull * jnp.eye(DETAIL), moment + pull * prior)

    def fit_channel(c: int) -> jax.Array:
        own = degraded[..., c, None]
        design = jnp.concatenate([degraded, jnp.ones_like(own), own * own], axis=-1)
        both = jnp.concatenate([design, (enhanced - degraded)[..., c, None]], axis=-1)
        products = (design[..., :, None] * both[..., None, :]).mean(0)
        local = jnp.einsum("yi,xj,yxab->ijab", window, window, products, precision="highest")
        gram, moment = local[..., :-1], local[..., -1:]
        overall = solve(gram.mean((0, 1)), moment.mean((0, 1)), 0.0, _PULL_TO_ZERO)
        return solve(gram, moment, overall, _PULL_TO_OVERALL)[..., 0]

    grid = jnp.stack([fit_channel(c) for c in range(3)], axis=2)
    return jnp.pad(grid, ((0, 0), (0, 0), (0, 0), (0, TERMS - DETAIL)))
