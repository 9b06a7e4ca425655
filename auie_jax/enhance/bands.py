"""A correction over some columns of an image, which is then cheap to apply to any rows of those."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from auie_jax import grids, guards, traces, transform
from auie_jax.transform import Fields


@traces.record
class Band(NamedTuple):
    """Fields that are interpolated along the width only.

    Attributes:
        starts, steps: As (rows, planes, width), and each row's difference from the next. The last
            row of `starts` is there twice.
        margins, dither: See `Correction`.
        left, height: The band's left edge, and the image's height.
    """

    starts: Fields
    steps: Fields
    margins: Any
    dither: Any
    left: Any
    height: Any


def of(fields: Fields, margins: Any, dither: Any, *, left: Any, width: Any, size: Any) -> Band:
    """`size` is the image's height and width."""
    points = transform.column_points(margins, width, start=left, length=size[1])

    def widened(cells: jax.Array) -> jax.Array:
        across = grids.interpolation(points, cells.shape[2]).T
        rows = cells.swapaxes(0, 1)
        return jnp.matmul(jnp.concatenate([rows, rows[-1:]]), across, precision="highest")

    starts = Fields(*map(widened, fields))
    steps = Fields(*(rows[1:] - rows[:-1] for rows in starts))
    return Band(starts, steps, margins, dither, left, size[0])


def unstacked(band: Band) -> Band:
    """With lists of planes, as `corrected` takes it."""

    def planes(fields: Fields) -> Fields:
        return Fields(*([rows[:, k] for k in range(rows.shape[1])] for rows in fields))

    return band._replace(starts=planes(band.starts), steps=planes(band.steps))


def corrected(band: Band, top: Any, planes: Sequence[jax.Array], step: Any) -> list[jax.Array]:
    """Rows from `top` on, whose levels are `step` apart.

    They are interpolated inside the per-pixel expression, so that XLA stores no weight.
    """
    height, width = planes[0].shape
    points = transform.row_points(band.margins, height, start=top, length=band.height)

    def at_pixels(starts: list[jax.Array], steps: list[jax.Array]) -> list[jax.Array]:
        position = grids.cell_positions(points, len(steps[0]))
        index = position.astype(jnp.int32)
        share, pairs = (position - index)[:, None], zip(starts, steps, strict=True)
        return [grids.rows(start, index) + share * grids.rows(step, index) for start, step in pairs]

    rows, columns = (jax.lax.iota(jnp.int32, side) for side in (height, width))
    noise = step * band.dither * guards.dither(top + rows, band.left + columns)
    return transform.corrected(Fields(*map(at_pixels, band.starts, band.steps)), planes, noise)
