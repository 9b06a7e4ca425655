"""Applying a correction to an image of any size, in blocks of one compiled shape."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import grids, guards, pixels, transform
from auie_jax.enhance import hdr
from auie_jax.transform import Correction, Fields

BLOCK_ROWS, BLOCK_COLUMNS = 360, 640  # Tiles 720p, 1080p and 4K exactly.
Window = tuple[slice, slice]


class _Column(NamedTuple):
    """What a column of blocks shares.

    Attributes:
        starts, steps: Fields that are interpolated along the width only, as (rows, planes, width),
            and each row's difference from the next.
        left, height: The column's left edge, and the image's height.
    """

    starts: Fields
    steps: Fields
    margins: jax.Array
    dither: jax.Array
    left: jax.Array
    height: jax.Array


_fields = jax.jit(transform.fields)


@jax.jit
def _column(fields: Fields, margins: Any, dither: Any, left: int, size: Any) -> _Column:
    points = transform.column_points(margins, BLOCK_COLUMNS, start=left, length=size[1])

    def widened(cells: jax.Array) -> jax.Array:
        across = grids.interpolation(points, cells.shape[2]).T
        return jnp.matmul(cells.swapaxes(0, 1), across, precision="highest")

    steps = (jnp.diff(cells, axis=1, append=cells[:, -1:]) for cells in fields)
    wide = Fields(*map(widened, fields)), Fields(*map(widened, steps))
    return _Column(*wide, margins, dither, jnp.asarray(left), size[0])


def _corrected(column: _Column, top: int, planes: Any, step: Any) -> list[jax.Array]:
    """Interpolates rows inside the per-pixel expression, so that no weight reaches memory."""
    points = transform.row_points(column.margins, BLOCK_ROWS, start=top, length=column.height)

    def at_pixels(starts: jax.Array, steps: jax.Array) -> list[jax.Array]:
        position = grids.cell_positions(points, len(starts))
        index = position.astype(jnp.int32)

        def rows(cells: jax.Array) -> jax.Array:
            return cells.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)

        share = (position - index)[:, None]
        return [rows(starts[:, k]) + share * rows(steps[:, k]) for k in range(starts.shape[1])]

    pattern = guards.dither(top + jnp.arange(BLOCK_ROWS), column.left + jnp.arange(BLOCK_COLUMNS))
    fields = Fields(*map(at_pixels, column.starts, column.steps))
    return transform.corrected(fields, planes, step * column.dither * pattern)


@jax.jit
def _packed_block(column: _Column, top: int, block: jax.Array) -> jax.Array:
    """8-bit pixels, each in one word. With one output, XLA works the channels out together."""
    planes = [((block >> shift) & 255).astype(jnp.float32) * guards.LEVEL for shift in (0, 8, 16)]
    results = _corrected(column, top, planes, guards.LEVEL)
    red, green, blue = ((plane * 255 + 0.5).astype(jnp.int32) for plane in results)
    return red | green << 8 | blue << 16


@jax.jit
def _planar_block(column: _Column, top: int, block: Any) -> list[jax.Array]:
    """Deeper pixels, whose levels are too close to need dither. Floats may lie outside [0, 1]."""
    results = _corrected(column, top, [pixels.to_unit(plane) for plane in block], 0.0)
    if block[0].dtype == np.float32:
        return results
    return [pixels.from_unit(plane, block[0].dtype) for plane in results]


def _through(matrix: jax.Array, planes: Any) -> list[jax.Array]:
    """Planes through an affine colour matrix."""
    x = [plane.astype(jnp.float32) for plane in planes]
    return [row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3] for row in matrix[:3]]


@jax.jit
def _decoded_block(column: _Column, top: int, block: Any, decoding: jax.Array) -> list[jax.Array]:
    return _corrected(column, top, _through(decoding, block), decoding[0, 0])


@functools.partial(jax.jit, static_argnames=("peak", "dtype"))
def _coded(matrix: jax.Array, planes: Any, *, peak: int, dtype: Any) -> list[jax.Array]:
    return [(plane + 0.5).clip(0, peak).astype(dtype) for plane in _through(matrix, planes)]


@functools.partial(jax.jit, static_argnums=0)
def _hdr_block(
    signal: hdr.Signal, white: float, block: Any, decoding: jax.Array
) -> tuple[Any, Any]:
    nits = hdr.to_nits(signal, _through(decoding, block))
    return nits, hdr.tone_mapped(nits, white)


@functools.partial(jax.jit, static_argnums=0)
def _hdr_result(signal: hdr.Signal, white: float, nits: Any, before: Any, after: Any) -> Any:
    return hdr.from_nits(signal, hdr.restored(nits, before, after, white))


def _blocks(
    correction: Correction,
    size: tuple[int, ...],
    start: Callable[[_Column, Window, int], Any],
) -> Iterator[tuple[Window, Any]]:
    """Each window of an image, with what `start(column, window, buffer)` began for it.

    While XLA works on one block, this thread hands over the one before and fills the next, so
    `buffer` alternates between 0 and 1.
    """
    (height, width), fields = size, _fields(correction)
    running: list[tuple[Window, Any]] = []
    buffers = itertools.cycle((0, 1))
    for left in range(0, width, BLOCK_COLUMNS):
        column = _column(fields, correction.margins, float(correction.dither), left, size)
        for top in range(0, height, BLOCK_ROWS):
            bottom, right = min(top + BLOCK_ROWS, height), min(left + BLOCK_COLUMNS, width)
            window = slice(top, bottom), slice(left, right)
            running.append((window, start(column, window, next(buffers))))
            if len(running) == 2:
                yield running.pop(0)
    yield running.pop()


def _used(block: Any, window: Window) -> np.ndarray:
    """The corner of a block that a window fills."""
    return np.asarray(block)[tuple(slice(side.stop - side.start) for side in window)]


def _apply_bytes(image: np.ndarray, correction: Correction, out: np.ndarray) -> None:
    buffers = np.empty((2, BLOCK_ROWS, BLOCK_COLUMNS, 4), np.uint8)

    def start(column: _Column, window: Window, buffer: int) -> jax.Array:
        cv2.cvtColor(image[window], cv2.COLOR_RGB2RGBA, _used(buffers[buffer], window))
        return _packed_block(column, window[0].start, buffers[buffer].view(np.int32)[..., 0])

    for window, words in _blocks(correction, image.shape[:2], start):
        rgba = np.asarray(words)[..., None].view(np.uint8)
        cv2.cvtColor(_used(rgba, window), cv2.COLOR_RGBA2RGB, out[window])


def _apply_planes(image: np.ndarray, correction: Correction, out: np.ndarray) -> None:
    buffers = np.zeros((2, 3, BLOCK_ROWS, BLOCK_COLUMNS), image.dtype)

    def start(column: _Column, window: Window, buffer: int) -> list[jax.Array]:
        cv2.split(image[window], [_used(plane, window) for plane in buffers[buffer]])
        return _planar_block(column, window[0].start, buffers[buffer])

    for window, planes in _blocks(correction, image.shape[:2], start):
        cv2.merge([_used(plane, window) for plane in planes], out[window])


def apply(image: np.ndarray, correction: Correction) -> np.ndarray:
    """Corrects an H x W x 3 RGB image of uint8, uint16 or floats."""
    if not np.any(correction.grid):
        return image.copy()
    if image.dtype.kind == "f" and image.dtype != np.float32:
        return apply(image.astype(np.float32), correction).astype(image.dtype)
    out = np.empty(image.shape, image.dtype)
    (_apply_bytes if image.dtype == np.uint8 else _apply_planes)(image, correction, out)
    return out


def apply_coded(
    planes: Sequence[np.ndarray],
    correction: Correction,
    *,
    coding: np.ndarray,
    bits: int,
    viewer: hdr.Viewer | None = None,
) -> None:
    """Corrects video's Y, Cb and Cr planes in place, without ever rounding to RGB.

    Chroma may be half size. `coding` is `yuv.from_rgb`'s matrix. HDR needs the
    `viewer` whose sample the correction was estimated from.
    """
    buffers = np.zeros((2, 3, BLOCK_ROWS, BLOCK_COLUMNS), planes[0].dtype)
    decoding, encoding = (jnp.asarray(m.astype("f")) for m in (np.linalg.inv(coding), coding))

    def part(plane: np.ndarray, window: Window) -> np.ndarray:
        step = len(planes[0]) // len(plane)
        return plane[tuple(slice(side.start // step, side.stop // step) for side in window)]

    def start(column: _Column, window: Window, buffer: int) -> list[jax.Array]:
        for plane, block in zip(planes, buffers[buffer], strict=True):
            to = _used(block, window)
            cv2.resize(part(plane, window), to.shape[::-1], to, interpolation=cv2.INTER_NEAREST)
        # Compiled as one, these would store every interpolated weight, and be four times slower.
        if viewer is None:
            rgb = _decoded_block(column, window[0].start, buffers[buffer], decoding)
        else:
            nits, before = _hdr_block(viewer.signal, viewer.white, buffers[buffer], decoding)
            after = _planar_block(column, window[0].start, before)
            rgb = _hdr_result(viewer.signal, viewer.white, nits, before, after)
        return _coded(encoding, rgb, peak=2**bits - 1, dtype=buffers.dtype)

    for window, results in _blocks(correction, planes[0].shape, start):
        for result, plane in zip(results, planes, strict=True):
            to = part(plane, window)
            cv2.resize(_used(result, window), to.shape[::-1], to, interpolation=cv2.INTER_AREA)
