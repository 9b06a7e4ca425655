"""A correction, and the one definition of what it does to a pixel.

Training calls `apply`. Photos, video and ONNX go through the same `fields` and `corrected`, in
blocks (`enhance.bands`). Images are floats in [0, 1], with channels last unless called planes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import grids, guards, orientation, thumbnails, traces
from auie_jax.grids import CONSTANT, DETAIL, SQUARE

NO_MARGINS = np.zeros((3, 3), np.float32)


@traces.record
class Correction(NamedTuple):
    """What to do to one image.

    Attributes:
        grid: See `grids`. It spans the picture between the margins.
        thumbnail, margins: See `thumbnails.View`.
        dither: 1, or 0 where equal colours must give equal results.
    """

    grid: Any
    thumbnail: Any
    margins: Any = NO_MARGINS
    dither: Any = 1.0

    def stored(self, turn: int) -> "Correction":
        """The same correction, for an image that is stored in the EXIF orientation `turn`."""
        parts = (self.grid, self.thumbnail, self.margins)
        grid, thumbnail, margins = (orientation.stored(part, turn) for part in parts)
        return Correction(grid, thumbnail, margins, self.dither)


@traces.record
class Fields(NamedTuple):
    """A correction as planes of cells to interpolate, (planes, rows, columns).

    Attributes:
        weights: For each output channel in turn, those of red, green, blue and its own square.
        offsets: For each channel, at about the thumbnail's size, which local contrast needs.
    """

    weights: Any
    offsets: Any


def fields(correction: Correction) -> Fields:
    grid = guards.in_order(correction.grid, correction.thumbnail)
    matrix = grid[..., :3] + jnp.eye(3) * grid[..., DETAIL, None]
    weights = jnp.concatenate([matrix, grid[..., SQUARE, None]], axis=-1)
    # With an odd multiple of the cells, each cell's centre is a sample. Otherwise the offsets would
    # bend beside the weights and not with them, and the grid would show in smooth water.
    points = grids.centres(len(grid) * (len(correction.thumbnail) // len(grid) | 1))

    def finer(cells: jax.Array) -> jax.Array:
        matrix = grids.interpolation(points, len(cells))
        return grids.mixed(matrix, cells.transpose(2, 0, 1), matrix)

    offsets = finer(grid[..., CONSTANT]) - finer(grid[..., DETAIL]) * finer(correction.thumbnail)
    return Fields(weights.reshape(*grid.shape[:2], -1).transpose(2, 0, 1), offsets)


def corrected(at_pixels: Fields, planes: Sequence[jax.Array], noise: Any = 0.0) -> list[jax.Array]:
    """The output planes, from fields that are interpolated to each pixel.

    `noise` enters only the change. So it grows with the gain, by just enough to fill the gaps that
    the gain opens between levels, and it is nothing where nothing changes.
    """
    red, green, blue = noisy = [plane + noise for plane in planes]
    changes = []
    for channel, own in enumerate(noisy):
        r, g, b, square = at_pixels.weights[4 * channel : 4 * channel + 4]
        changes.append(
            at_pixels.offsets[channel] + r * red + g * green + b * blue + square * own * own
        )
    return guards.bounded(planes, changes)


def row_points(margins: jax.Array, count: Any, **window: Any) -> jax.Array:
    """Where rows lie in the picture. `window` is as for `grids.centres`."""
    return thumbnails.inside(grids.centres(count, **window), margins[::2, 1])


def column_points(margins: jax.Array, count: Any, **window: Any) -> jax.Array:
    return thumbnails.inside(grids.centres(count, **window), margins[1, ::2])


def apply(correction: Correction, image: jax.Array) -> jax.Array:
    """Corrects one whole image, differentiably and without dither."""
    height, width, _ = image.shape
    rows, columns = row_points(correction.margins, height), column_points(correction.margins, width)

    def at_pixels(cells: jax.Array) -> list[jax.Array]:
        down, across = (grids.interpolation(points, cells.shape[1]) for points in (rows, columns))
        return [down @ plane @ across.T for plane in cells]

    planes = [image[..., c] for c in range(3)]
    return jnp.stack(corrected(Fields(*map(at_pixels, fields(correction))), planes), axis=-1)


def of_picture(correction: Correction) -> jax.Array:
    """The corrected thumbnail."""
    return apply(correction._replace(margins=NO_MARGINS), correction.thumbnail)
