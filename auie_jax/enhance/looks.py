"""One map from colour to colour: fitting it, using it as a model, and writing it as a LUT.

A map is one cell of a grid, (3, TERMS), with no local contrast.
"""

import hashlib
from collections.abc import Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import fingerprint, grids, guards, srgb, thumbnails, traces, transform
from auie_jax.enhance import steering
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Model, Shot
from auie_jax.errors import UserError
from auie_jax.transform import Correction

LUT_POINTS = 33
_ROUNDS = 4  # Of making up for what the limits near black and white take from a fit.
_MOST_GREY_GAIN = 4.0


@traces.jit()
def ordered(cell: jax.Array, pivot: jax.Array) -> jax.Array:
    """The map with its tones in order, and the same at the colour `pivot`."""
    return guards.in_order(cell[None, None], pivot[None, None])[0, 0]


@jax.jit
def mapped(cell: jax.Array, colours: jax.Array) -> jax.Array:
    """Colours (..., 3) in [0, 1], through a map that is `ordered`."""
    fields = transform.fields(Correction(cell[None, None], jnp.full((1, 1, 3), 0.5)))
    at_pixels = transform.Fields(*(planes[:, 0, 0] for planes in fields))
    return jnp.stack(transform.corrected(at_pixels, jnp.unstack(colours, axis=-1)), axis=-1)


def _predict(cell: np.ndarray, sample: Any) -> Correction:
    grid = np.broadcast_to(cell, (grids.CELLS, grids.CELLS, *cell.shape))
    return Correction(grid, *thumbnails.kept_view(sample, thumbnails.SIDE))._replace(dither=0.0)


def model(cell: np.ndarray) -> Model:
    digest = hashlib.sha256((cell.round(4) + 0).tobytes()).hexdigest()[:16]
    return Model(f"look-{digest}", fingerprint.stack([]), lambda sample: _predict(cell, sample))


_of_picture = jax.jit(transform.of_picture)


def fit(corrections: Iterable[Correction]) -> np.ndarray:
    """The map that is nearest to what these corrections do to their pictures."""
    found = list(corrections)
    first = found[0].grid[0, 0]
    if not first[:, grids.DETAIL].any() and all((c.grid == first).all() for c in found):
        return np.asarray(ordered(first, found[0].thumbnail.mean((0, 1))))  # It is a map already.
    before = np.stack([correction.thumbnail for correction in found])
    after = aim = np.stack([_of_picture(correction) for correction in found])
    for _ in range(_ROUNDS):
        cell = ordered(grids.fit(before, aim, 1)[0, 0], before.mean((0, 1, 2)))
        aim = aim + (after - mapped(cell, before)) / 2
    return np.asarray(cell)


def of_map(enhancer: Enhancer) -> np.ndarray:
    """The map of an enhancer whose model is one, with its controls."""
    grey = np.full((1, 1, 3), 0.5, np.float32)
    return np.asarray(ordered(enhancer.estimate(Shot(grey)).grid[0, 0], grey[0, 0]))


def neutral_at(cell: np.ndarray, spot: np.ndarray) -> np.ndarray:
    """The map with its channels balanced so that the colour `spot` comes out grey."""
    if guards.is_empty(list(jnp.asarray(spot))):
        raise UserError("that spot is black or blown out, and shows no colour. Pick another")
    for _ in range(4 * _ROUNDS):
        result = np.asarray(mapped(cell, spot))
        gains = (result @ srgb.LUMA / np.maximum(result, guards.LEVEL)).clip(max=_MOST_GREY_GAIN)
        offset = result @ srgb.LUMA - gains * result  # For a channel too weak for any gain.
        balanced = _recoloured(cell, spot, np.diag(gains), offset)
        cell = np.asarray(ordered(balanced, spot))
    return cell


_recoloured = jax.jit(steering.recoloured)


def cube(cell: np.ndarray) -> bytes:
    """Adobe's Cube format: keywords, and then a line for each point, with red changing fastest."""
    steps = np.linspace(0, 1, LUT_POINTS, dtype=np.float32)
    points = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    rows = np.asarray(mapped(cell, points.reshape(-1, 3))).tolist()
    header = ['TITLE "auie-jax look"', f"LUT_3D_SIZE {LUT_POINTS}", ""]
    return "\n".join([*header, *("{:.6f} {:.6f} {:.6f}".format(*row) for row in rows), ""]).encode()
