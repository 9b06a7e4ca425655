"""Applying a correction to an image of any size, in blocks of two compiled shapes."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import cv2
import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import guards, pixels, traces, transform
from auie_jax.enhance import bands, hdr
from auie_jax.enhance.bands import Band
from auie_jax.transform import Correction, Fields

BLOCK_ROWS, BLOCK_COLUMNS = 360, 640  # Tiles 720p, 1080p and 4K exactly.
_LOW_ROWS = 120  # For what is left at the bottom, which in a small frame is much of it.
Window = tuple[slice, slice]


class Place(NamedTuple):
    """Where some pixels start in an image, and that image's size."""

    top: int
    left: int
    height: int
    width: int


_fields = traces.jit()(transform.fields)


@traces.jit()
def _column(fields: Fields, margins: Any, dither: Any, left: int, size: Any) -> Band:
    return bands.of(fields, margins, dither, left=left, width=BLOCK_COLUMNS, size=size)


def _corrected(column: Band, top: int, planes: Any, step: Any) -> list[jax.Array]:
    return bands.corrected(bands.unstacked(column), top, planes, step)


def _packed(planes: Sequence[jax.Array], bits: int) -> jax.Array:
    """A pixel in one word. With one output, XLA works the channels out together."""
    first, second, third = ((plane + 0.5).astype(jnp.int32) for plane in planes)
    return first | second << bits | third << 2 * bits


@traces.jit()
def _packed_block(column: Band, top: int, block: jax.Array) -> jax.Array:
    """8-bit RGB, each pixel in one word."""
    planes = [((block >> shift) & 255).astype(jnp.float32) * guards.LEVEL for shift in (0, 8, 16)]
    return _packed([255 * plane for plane in _corrected(column, top, planes, guards.LEVEL)], 8)


@traces.jit()
def _planar_block(column: Band, top: int, block: Any) -> list[jax.Array]:
    """Deeper pixels, whose levels are too close to need dither. Floats may lie outside [0, 1]."""
    results = _corrected(column, top, [pixels.to_unit(plane) for plane in block], 0.0)
    if block[0].dtype == np.float32:
        return results
    return [pixels.from_unit(plane, block[0].dtype) for plane in results]


def _through(matrix: jax.Array, planes: Any) -> list[jax.Array]:
    """Planes through an affine colour matrix."""
    x = [plane.astype(jnp.float32) for plane in planes]
    return [row[0] * x[0] + row[1] * x[1] + row[2] * x[2] + row[3] for row in matrix[:3]]


def _coded(encoding: jax.Array, planes: Any, bits: int) -> list[jax.Array]:
    return [guards.clipped(plane, 0, 2**bits - 1) for plane in _through(encoding, planes)]


@traces.jit(static=(0,))
def _video_block(bits: int, column: Band, top: int, block: Any, coding: jax.Array) -> jax.Array:
    """`coding` is the matrix from RGB, and then its inverse."""
    rgb = _corrected(column, top, _through(coding[1], block), coding[1, 0, 0])
    return _packed(_coded(coding[0], rgb, bits), bits)


@traces.jit(static=(0,))
def _unpacked(bits: int, words: jax.Array) -> list[jax.Array]:
    dtype = np.uint8 if bits == 8 else np.uint16
    return [((words >> bits * place) & (2**bits - 1)).astype(dtype) for place in range(3)]


@functools.partial(jax.jit, static_argnums=(0, 1))
def _hdr_coded(bits: int, dtype: Any, planes: Any, encoding: jax.Array) -> list[jax.Array]:
    return [(plane + 0.5).astype(dtype) for plane in _coded(encoding, planes, bits)]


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
    shape: tuple[int, ...],
    place: Place | None,
    buffers: np.ndarray,
    start: Callable[[Band, int, Window, np.ndarray], Any],
) -> Iterator[tuple[Window, Any]]:
    """Each window of some pixels, with what `start(column, top, window, buffer)` began for it.

    While XLA works on one block, this thread hands over the one before and fills the next. So
    there are two `buffers`, each with its rows on the last axis but one.
    """
    (height, width), fields = shape[:2], _fields(correction)
    place = place or Place(0, 0, height, width)
    low = height % BLOCK_ROWS if height % BLOCK_ROWS <= 2 * _LOW_ROWS else 0
    tops = [*range(0, height - low, BLOCK_ROWS), *range(height - low, height, _LOW_ROWS), height]
    running: list[tuple[Window, Any]] = []
    turns = itertools.cycle(buffers)
    for left in range(0, width, BLOCK_COLUMNS):
        dither, size = float(correction.dither), (place.height, place.width)
        column = _column(fields, correction.margins, dither, place.left + left, size)
        for top, bottom in itertools.pairwise(tops):
            window = slice(top, bottom), slice(left, min(left + BLOCK_COLUMNS, width))
            buffer = next(turns)[..., : BLOCK_ROWS if bottom - top > _LOW_ROWS else _LOW_ROWS, :]
            running.append((window, start(column, place.top + top, window, buffer)))
            if len(running) == 2:
                yield running.pop(0)
    yield running.pop()


def _buffers(dtype: Any, *planes: int) -> np.ndarray:
    """XLA reads an array where it lies only if that is at a multiple of 64 bytes."""
    shape = (2, *planes, BLOCK_ROWS, BLOCK_COLUMNS)
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _used(block: Any, window: Window) -> np.ndarray:
    """The corner of a block that a window fills."""
    return np.asarray(block)[tuple(slice(side.stop - side.start) for side in window)]


def _bytes(words: Any, window: Window) -> np.ndarray:
    return _used(np.asarray(words)[..., None].view(np.uint8), window)


def _repack(source: np.ndarray, code: int, target: np.ndarray) -> None:
    for rows in pixels.light_rows(source):
        cv2.cvtColor(source[rows], code, target[rows])


def apply(image: np.ndarray, correction: Correction, place: Place | None = None) -> np.ndarray:
    """Corrects an H x W x 3 RGB image of uint8, uint16 or floats, or the part of one at `place`."""
    if not np.any(correction.grid):
        return image.copy()
    if image.dtype.kind == "f" and image.dtype != np.float32:
        return apply(image.astype(np.float32), correction, place).astype(image.dtype)

    def start_words(column: Band, top: int, window: Window, buffer: np.ndarray) -> jax.Array:
        _repack(image[window], cv2.COLOR_RGB2RGBA, _bytes(buffer, window))
        return _packed_block(column, top, buffer)

    def start_planes(column: Band, top: int, window: Window, buffer: np.ndarray) -> Any:
        cv2.split(image[window], [_used(plane, window) for plane in buffer])
        return _planar_block(column, top, list(buffer))

    out, blocks = (
        np.empty(image.shape, image.dtype),
        functools.partial(_blocks, correction, image.shape, place),
    )
    if image.dtype == np.uint8:
        for window, words in blocks(_buffers(np.int32), start_words):
            _repack(_bytes(words, window), cv2.COLOR_RGBA2RGB, out[window])
    else:
        for window, planes in blocks(_buffers(image.dtype, 3), start_planes):
            cv2.merge([_used(plane, window) for plane in planes], out[window])
    return out


def apply_coded(
    planes: Sequence[np.ndarray],
    correction: Correction,
    *,
    coding: np.ndarray,
    bits: int,
    viewer: hdr.Viewer | None = None,
    place: Place | None = None,
) -> None:
    """Corrects video's Y, Cb and Cr planes in place, without ever rounding to RGB.

    Chroma may be half size. `coding` is `yuv.from_rgb`'s matrix. HDR needs the `viewer` whose
    sample the correction was estimated from. Only HDR may have more than 10 `bits`.
    """
    encoding, decoding = matrices = np.array([coding, np.linalg.inv(coding)], np.float32)

    def part(plane: np.ndarray, window: Window) -> np.ndarray:
        step = len(planes[0]) // len(plane)
        return plane[tuple(slice(side.start // step, side.stop // step) for side in window)]

    def start(column: Band, top: int, window: Window, buffer: np.ndarray) -> list[jax.Array]:
        for plane, block in zip(planes, buffer, strict=True):
            to = _used(block, window)
            cv2.resize(part(plane, window), to.shape[::-1], to, interpolation=cv2.INTER_NEAREST)
        # Compiled as one, these would store every interpolated weight, and be four times slower.
        if viewer is None:
            return _unpacked(bits, _video_block(bits, column, top, list(buffer), matrices))
        nits, before = _hdr_block(viewer.signal, viewer.white, list(buffer), decoding)
        after = _planar_block(column, top, before)
        rgb = _hdr_result(viewer.signal, viewer.white, nits, before, after)
        return _hdr_coded(bits, buffer.dtype, rgb, encoding)

    buffers = _buffers(planes[0].dtype, 3)
    for window, results in _blocks(correction, planes[0].shape, place, buffers, start):
        for result, plane in zip(results, planes, strict=True):
            to = part(plane, window)
            cv2.resize(_used(result, window), to.shape[::-1], to, interpolation=cv2.INTER_AREA)
