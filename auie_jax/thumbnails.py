"""What a model sees of an image: a small copy of the picture, without margins or empty areas."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import grids, guards

SIDE = 64
LATTICE = 512  # With fewer, which pixels it happens to pick can sway a model.


class View(NamedTuple):
    """`margins` is 3 x 3. The middle of each edge holds that margin's share of the image's side.

    Laid out so, margins turn and flip as the thumbnail does.
    """

    thumbnail: jax.Array
    margins: jax.Array


def sample(image: Any) -> Any:
    """LATTICE x LATTICE evenly spaced pixels of a NumPy or JAX image, at a cost set by LATTICE."""
    xp = image.__array_namespace__()
    points = xp.asarray((np.arange(LATTICE, dtype=np.float32) + 0.5) / LATTICE)
    rows, columns = ((points * side).astype(np.int32) for side in image.shape[:2])
    # NumPy's `take` would first copy the whole of a view, such as a crop or BGR reversed.
    band = image[rows] if xp is np else xp.take(image, rows, axis=0)
    return xp.take(band, columns, axis=1)


def inside(points: jax.Array, margins: jax.Array) -> jax.Array:
    """Points along a side of the image, as points along the picture between these two margins."""
    return (points - margins[0]) / (1 - margins[0] - margins[1])


def _margins(counts: jax.Array) -> jax.Array:
    """The shares of a side before and after the picture, from each line's count of its pixels."""
    place = jnp.arange(len(counts), dtype=jnp.float32) / len(counts)
    held = counts > 0
    ends = jnp.stack([jnp.where(held, place, 1).min(), jnp.where(held, place[::-1], 1).min()])
    return jnp.where(counts.max() > 0, ends, 0)


def _averaging(margins: jax.Array, lines: int, side: int) -> jax.Array:
    """The (side, lines) matrix that averages the lines between two margins by area."""
    edges = side * inside(jnp.arange(lines + 1, dtype=jnp.float32) / lines, margins)
    start = jnp.arange(side, dtype=jnp.float32)[:, None]
    return jnp.maximum(jnp.minimum(edges[1:], start + 1) - jnp.maximum(edges[:-1], start), 0)


@functools.partial(jax.jit, static_argnums=1)
def view(image: jax.Array, side: int) -> View:
    """Of a square image in [0, 1]. Empty pixels take the colours that are nearest to them."""
    planes = [image[..., c] for c in range(3)]
    held = jnp.where(guards.is_empty(planes), 0.0, 1.0)
    vertical, horizontal = _margins(held.sum(1)), _margins(held.sum(0))
    down, across = (_averaging(margins, len(image), side) for margins in (vertical, horizontal))
    sums = grids.mixed(down, jnp.stack([*(held * plane for plane in planes), held]), across)
    # The tails are heavy, so that the middle of a large empty area gets a colour too.
    nearness = (1 / (1 + np.subtract.outer(*[np.arange(side)] * 2) ** 2.0) ** 1.5).astype("f")
    spread = grids.mixed(nearness, sums, nearness)
    filled = sums[:3] + (1 - sums[3]) * spread[:3] / (spread[3] + 1e-20)
    edges = np.array([[1, 0, 0], [0, 0, 1]], np.float32)
    middle = np.array([0, 1, 0], np.float32)
    margins = (vertical @ edges)[:, None] * middle + middle[:, None] * (horizontal @ edges)
    return View(filled.transpose(1, 2, 0), margins)
