"""What a model sees of an image: a small copy of the picture, without margins or empty areas."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import grids, guards, pixels, traces

SIDE = 64
LATTICE = 512  # With fewer, which pixels it happens to pick can sway a model.


@traces.record
class View(NamedTuple):
    """`margins` is 3 x 3. The middle of each edge holds that margin's share of the image's side.

    Laid out so, margins turn and flip as the thumbnail does.
    """

    thumbnail: jax.Array
    margins: jax.Array


def lattice(side: Any, count: int = LATTICE, xp: Any = np) -> Any:
    """The places of `count` evenly spaced pixels along a side."""
    points = xp.asarray((np.arange(count, dtype=np.float32) + 0.5) / count)
    return (points * side).astype(np.int32)


def sample(image: Any, count: int = LATTICE) -> Any:
    """`count` x `count` pixels of a NumPy or JAX image, at a cost that its size doesn't raise."""
    xp = image.__array_namespace__()
    rows, columns = (lattice(side, count, xp) for side in image.shape[:2])
    if xp is not np:
        return xp.take(xp.take(image, rows, axis=0), columns, axis=1)
    # NumPy's `take` would first copy the whole of a view, such as a crop or BGR reversed.
    if image.dtype not in (np.uint8, np.uint16):
        return image[rows].take(columns, axis=1)
    import cv2  # Not above, so that the train step loads with JAX alone.

    out = np.empty((count, count, *image.shape[2:]), image.dtype)
    for part in pixels.light_rows(out):  # OpenCV picks the same columns three times as fast.
        to = out[part]
        cv2.resize(image[rows[part]], (count, len(to)), to, interpolation=cv2.INTER_NEAREST_EXACT)
    return out


def inside(points: jax.Array, margins: jax.Array) -> jax.Array:
    """Points along a side of the image, as points along the picture between these two margins."""
    return (points - margins[0]) / (1 - margins[0] - margins[1])


def _margins(counts: jax.Array) -> jax.Array:
    """The shares of a side before and after the picture, from each line's count of its pixels."""
    place = jnp.arange(len(counts), dtype=jnp.float32) / len(counts)
    held = counts > 0
    ends = jnp.stack([jnp.where(held, place, 1).min(), jnp.where(held, place[::-1], 1).min()])
    return jnp.where(counts.max() > 0, ends, 0)


def _covered(margins: jax.Array, places: Any, lines: int, side: int) -> jax.Array:
    """How much of each of `side` new lines, between two margins, the old lines at `places` fill."""
    first, last = (side * inside((places + end) / lines, margins) for end in (0, 1))
    start = jnp.arange(side, dtype=jnp.float32)[:, None]
    return jnp.maximum(jnp.minimum(last, start + 1) - jnp.maximum(first, start), 0)


def _averaged_rows(planes: list[jax.Array], margins: jax.Array, side: int) -> jax.Array:
    """A new row has only a few old ones in it, which are faster to add than a matrix product."""
    lines = len(planes[0])
    tops = lines * (margins[0] + (1 - margins.sum()) * jnp.arange(side, dtype=jnp.float32) / side)
    places = jnp.floor(tops)[:, None] + jnp.arange(-(-lines // side) + 1, dtype=jnp.float32)
    shares = _covered(margins, places, lines, side).T
    rows = jnp.minimum(places, lines - 1).astype(jnp.int32).T
    taps = [(shares[k][:, None], rows[k]) for k in range(len(rows))]
    return jnp.stack([sum(share * grids.rows(plane, at) for share, at in taps) for plane in planes])


@functools.partial(jax.jit, static_argnums=1)
def view(image: jax.Array, side: int) -> View:
    """Of a square image, in any type. Empty pixels take the colours that are nearest to them."""
    lines, planes = (
        len(image),
        [guards.clipped(pixels.to_unit(image[..., c]), 0, 1) for c in range(3)],
    )
    held = jnp.where(guards.is_empty(planes), 0.0, 1.0)
    vertical, horizontal = _margins(held.sum(1)), _margins(held.sum(0))
    across = _covered(horizontal, jnp.arange(lines, dtype=jnp.float32), lines, side)
    rows = _averaged_rows([*(held * plane for plane in planes), held], vertical, side)
    sums = jnp.matmul(rows, across.T, precision="highest")
    # The tails are heavy, so that the middle of a large empty area gets a colour too.
    nearness = (1 / (1 + np.subtract.outer(*[np.arange(side)] * 2) ** 2.0) ** 1.5).astype("f")
    spread = grids.mixed(nearness, sums, nearness)
    filled = sums[:3] + (1 - sums[3]) * spread[:3] / (spread[3] + 1e-20)
    edges = np.array([[1, 0, 0], [0, 0, 1]], np.float32)
    middle = np.array([0, 1, 0], np.float32)
    margins = (vertical @ edges)[:, None] * middle + middle[:, None] * (horizontal @ edges)
    return View(filled.transpose(1, 2, 0), margins)


kept_view = traces.jit(static=(1,))(view)  # For one image. JAX can't batch a kept trace.
