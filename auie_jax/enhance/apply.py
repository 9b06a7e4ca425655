"""Applying a correction to an image of any size, in blocks of one compiled shape."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import orientation, pixels, transform

BLOCK_ROWS, BLOCK_COLUMNS = 270, 640  # Tiles 1080p and 4K exactly.
Window = tuple[slice, slice]


class Correction(NamedTuple):
    """What to do to one image: a grid (see `transform`), and the image's own thumbnail."""

    grid: Any
    thumbnail: Any

    def stored(self, turn: int) -> "Correction":
        """The same correction, for an image that is stored in the EXIF orientation `turn`."""
        return Correction(*(orientation.stored(part, turn) for part in self))


@jax.jit
def _widen(correction: Correction, left: int, width: int) -> list[jax.Array]:
    """Interpolates along the width only, which a whole column of blocks shares."""
    points = transform.centres(BLOCK_COLUMNS, start=left, length=width)
    return [
        jnp.matmul(
            jnp.moveaxis(cells, (0, 1), (-2, -1)),
            transform.interpolation(points, cells.shape[1]).T,
            precision="highest",
        )
        for cells in correction
    ]


@jax.jit
def _block(wide: list[jax.Array], planes: Any, top: int, height: int) -> list[jax.Array]:
    """Interpolates rows inside the per-pixel expression, so that no weight reaches memory."""
    points = transform.centres(BLOCK_ROWS, start=top, length=height)

    def rows(cells: jax.Array) -> jax.Array:
        position = transform.cell_positions(points, len(cells))
        index = position.astype(jnp.int32)
        above, below = (
            cells.at[i].get(mode="promise_in_bounds", wrap_negative_indices=False)
            for i in (index, jnp.minimum(index + 1, len(cells) - 1))
        )
        return above + (position - index)[:, None] * (below - above)

    grid, thumbnail = wide
    weights = [[rows(term) for term in channel] for channel in grid]
    rgb = [pixels.to_unit(plane) for plane in planes]
    result = transform.corrected(weights, rgb, [rows(channel) for channel in thumbnail])
    return [pixels.from_unit(plane, planes[0].dtype) for plane in result]


@functools.partial(jax.jit, static_argnames=("peak", "dtype"))
def _mixed(matrix: jax.Array, planes: Any, *, peak: int, dtype: Any) -> list[jax.Array]:
    """Planes through an affine colour matrix, clipped to [0, peak], and cut to `dtype`."""
    x = [plane.astype(jnp.float32) for plane in planes]
    sums = (row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3] for row in matrix[:3])
    return [plane.clip(0, peak).astype(dtype) for plane in sums]


@jax.jit
def _decoded_block(decoding: jax.Array, wide: Any, planes: Any, top: int, height: int) -> Any:
    return _block(wide, _mixed(decoding, planes, peak=1, dtype=np.float32), top, height)


def _blocks(
    run: Callable[..., list[jax.Array]],
    correction: Correction,
    like: np.ndarray,
    fill: Callable[[Window, list[np.ndarray]], object],
) -> Iterator[tuple[Window, list[np.ndarray]]]:
    """Each window of the image, with its three corrected planes.

    While XLA works on one block, this thread hands over the one before and fills the next.
    """
    height, width = like.shape[:2]
    buffers = itertools.cycle(np.zeros((2, 3, BLOCK_ROWS, BLOCK_COLUMNS), like.dtype))
    running: list[tuple[Window, int, int, list[jax.Array]]] = []

    def finished() -> tuple[Window, list[np.ndarray]]:
        window, rows, columns, planes = running.pop(0)
        return window, [np.asarray(plane)[:rows, :columns] for plane in planes]

    for left in range(0, width, BLOCK_COLUMNS):
        wide = _widen(correction, left, width)
        for top in range(0, height, BLOCK_ROWS):
            rows, columns = min(BLOCK_ROWS, height - top), min(BLOCK_COLUMNS, width - left)
            window, block = (slice(top, top + rows), slice(left, left + columns)), next(buffers)
            fill(window, list(block[:, :rows, :columns]))
            running.append((window, rows, columns, run(wide, block, top, height)))
            if len(running) == 2:
                yield finished()
    yield finished()


def apply(image: np.ndarray, correction: Correction) -> np.ndarray:
    """Corrects an H x W x 3 RGB image of uint8, uint16 or floats."""
    if image.dtype.kind == "f" and image.dtype != np.float32:
        return apply(image.astype(np.float32), correction).astype(image.dtype)
    out = np.empty(image.shape, image.dtype)
    for window, planes in _blocks(_block, correction, image, lambda w, to: cv2.split(image[w], to)):
        cv2.merge(planes, out[window])
    return out


def apply_coded(
    planes: Sequence[np.ndarray],
    out: Sequence[np.ndarray],
    correction: Correction,
    *,
    coding: np.ndarray,
    bits: int,
) -> None:
    """Corrects video's Y, Cb and Cr planes into `out`, without ever rounding to RGB.

    Chroma may be half size. `coding` is `yuv.from_rgb`'s matrix.
    """

    def part(plane: np.ndarray, window: Window) -> np.ndarray:
        step = len(planes[0]) // len(plane)
        return plane[tuple(slice(side.start // step, side.stop // step) for side in window)]

    def fill(window: Window, block: list[np.ndarray]) -> None:
        for plane, to in zip(planes, block, strict=True):
            cv2.resize(part(plane, window), to.shape[::-1], to, interpolation=cv2.INTER_NEAREST)

    decoding = jnp.asarray(np.linalg.inv(coding).astype(np.float32))
    rounding = jnp.asarray((coding + np.array([0, 0, 0, 0.5])).astype(np.float32))

    def run(wide: list[jax.Array], block: np.ndarray, top: int, height: int) -> list[jax.Array]:
        # Compiled as one, the two would store every interpolated weight, and be four times slower.
        rgb = _decoded_block(decoding, wide, block, top, height)
        return _mixed(rounding, rgb, peak=2**bits - 1, dtype=block.dtype)

    for window, results in _blocks(run, correction, planes[0], fill):
        for result, plane in zip(results, out, strict=True):
            to = part(plane, window)
            cv2.resize(result, to.shape[::-1], to, interpolation=cv2.INTER_AREA)
