"""The controls, as arithmetic on a correction. So the apply step's guarantees cover them."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import filters, grids, guards, seawater, srgb, traces, transform
from auie_jax.guards import LEVEL, ramp
from auie_jax.transform import Correction

Values = Mapping[str, Any]  # By the names of `Controls`.
# Logarithms of each channel's gain, at the top of the range. Neither changes a grey's brightness.
_WARMTH, _TINT = (0.22, -0.035, -0.3), (0.15, -0.06, 0.15)
_GAMMA = 2.2  # One stop is this root of 2 in sRGB's values.
_CONTRAST_STOPS, _MID_GREY = 0.75, 0.45
_LIKENESS = (16 * LEVEL, 6 * LEVEL)  # Beside a subject, water is known by its colour alone.
_NEAR_WATER = (0.01, 0.1)  # Water's share of a neighbourhood.
_LEAST_BOOST, _MOST_DRAIN = 1.4, 0.8  # Of water's chroma, at the two ends of the range.
_NOISE = (3 * LEVEL) ** 2  # Colours that differ by less don't tell water from a subject.


def recoloured(grid: jax.Array, means: jax.Array, matrix: jax.Array, offset: Any) -> jax.Array:
    """The grid whose results go on through `matrix` and `offset`, exactly if it is diagonal."""
    slopes, before = grids.slopes_at(grid, means), grids.results_at(grid, means)

    def through(vectors: jax.Array) -> jax.Array:
        return (matrix * vectors[..., None, :]).sum(-1)

    square, detail = through(grid[..., grids.SQUARE]), through(grid[..., grids.DETAIL])
    new = grids.rebuilt(grid, means, through(slopes.mT).mT, square, detail)
    shift = through(before) + offset - before
    return new + shift[..., None] * (jnp.arange(grids.TERMS) == grids.CONSTANT)


def _toning(values: Values) -> tuple[jax.Array, jax.Array]:
    """Balance, exposure, contrast and saturation in turn, as one matrix and offset."""
    logarithms = values["warmth"] * jnp.array(_WARMTH) + values["tint"] * jnp.array(_TINT)
    gains = jnp.exp(logarithms + values["exposure"] * (np.log(2) / _GAMMA))
    contrast = jnp.exp(values["contrast"] * (np.log(2) * _CONTRAST_STOPS))
    saturation = jnp.eye(3) + values["saturation"] * (jnp.eye(3) - srgb.LUMA)
    return contrast * saturation * gains, (1 - contrast) * _MID_GREY


def _water_mask(thumbnail: jax.Array) -> jax.Array:
    smooth = seawater.open_water(thumbnail)
    weighted = jnp.concatenate([thumbnail.transpose(2, 0, 1) * smooth, smooth[None]])
    near = filters.blur(weighted, sigma=3.0, radius=7, mirror=True)
    unlike = jnp.abs(thumbnail.transpose(2, 0, 1) - near[:3] / (near[3] + 1e-6)).max(0)
    return jnp.maximum(smooth, ramp(unlike, _LIKENESS) * ramp(near[3], _NEAR_WATER))


def _solved(matrix: jax.Array, vector: jax.Array) -> jax.Array:
    """For symmetric 3 x 3 systems, by Cramer's rule: ONNX has no solver."""
    a, b, c = (matrix[..., row, :] for row in range(3))
    columns = [jnp.cross(b, c), jnp.cross(c, a), jnp.cross(a, b)]
    sums = jnp.stack([(column * vector).sum(-1) for column in columns], axis=-1)
    return sums / (a * columns[0]).sum(-1, keepdims=True)


def _chroma(image: jax.Array) -> jax.Array:
    return image - (image * srgb.LUMA).sum(-1, keepdims=True)


def _water_change(correction: Correction, original: jax.Array, amount: Any) -> jax.Array:
    """A grid to add. Each cell tells water from subjects by colour, so edges stay sharp."""
    cells, seen = len(correction.grid), correction.thumbnail
    mask = _water_mask(original)[..., None]
    own, now = _chroma(original), _chroma(transform.of_picture(correction))
    sizes = [jnp.sqrt(jnp.square(chroma).sum(-1, keepdims=True)) for chroma in (own, now)]
    fuller = own * jnp.maximum(_LEAST_BOOST * sizes[1] / (sizes[0] + LEVEL), 1) - now
    wanted = amount * jnp.where(amount > 0, fuller, _MOST_DRAIN * now)

    share, means = grids.cell_means(mask, cells), grids.cell_means(seen, cells)
    shift = grids.cell_means(mask * wanted, cells) / (share + 1e-3)
    spread = grids.cell_means(seen[..., None] * seen[..., None, :], cells)
    spread += _NOISE * jnp.eye(3) - means[..., None] * means[..., None, :]
    slope = _solved(
        spread / _NOISE, (grids.cell_means(mask * seen, cells) - share * means) / _NOISE
    )
    constant = share - (slope * means).sum(-1, keepdims=True)
    terms = jnp.concatenate([slope, constant, jnp.zeros_like(slope[..., :2])], axis=-1)
    return shift[..., None] * terms[..., None, :]


@traces.jit()
def steered(correction: Correction, values: Values, original: jax.Array) -> Correction:
    """With every control but strength. `original` is the thumbnail before any correction."""
    grid = correction.grid + _water_change(correction, original, values["water"])
    means = grids.cell_means(correction.thumbnail, len(grid))
    grid = recoloured(grid, means, *_toning(values))
    return correction._replace(grid=guards.without_halos(grid, correction.thumbnail))
