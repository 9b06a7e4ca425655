"""A convolution layer whose gradients are fast on a CPU too. Features are NHWC.

There, XLA finds a kernel's gradient at a tenth to a half of the rate of a matrix product, and a
strided convolution's input gradient by multiplying mostly zeros.
"""

import functools
from collections.abc import Sequence
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp

from auie_jax import filters

Padding = tuple[tuple[int, int], ...]  # Before and after the rows, and then the columns.
_NO_PADDING = ((0, 0), (0, 0))


def _plain(padding: Padding, x: jax.Array, kernel: jax.Array, stride: int = 1) -> jax.Array:
    layout = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(x, kernel, (stride,) * 2, padding, dimension_numbers=layout)


_unstrided = jax.custom_vjp(_plain, nondiff_argnums=(0, 3))


def _forward(padding: Padding, x: jax.Array, kernel: jax.Array, _: int) -> tuple[jax.Array, Any]:
    return _plain(padding, x, kernel), (x, kernel)


def _backward(padding: Padding, _: int, saved: Any, slope: jax.Array) -> tuple[jax.Array, ...]:
    """The kernel's gradient is one product: columns shift in the input, and rows in the slope."""
    x, kernel = saved
    side, _, inputs, outputs = kernel.shape
    height, width = x.shape[1], slope.shape[2]
    around = tuple((side - 1 - before, side - 1 - after) for before, after in padding)
    wide = jnp.pad(x, ((0, 0), (0, 0), padding[1], (0, 0)))
    tall = jnp.pad(slope, ((0, 0), around[0], (0, 0), (0, 0)))
    columns = jnp.concatenate([wide[:, :, j : j + width] for j in range(side)], axis=-1)
    rows = jnp.concatenate([tall[:, i : i + height] for i in reversed(range(side))], axis=-1)
    product = columns.reshape(-1, side * inputs).T @ rows.reshape(-1, side * outputs)
    turned = kernel[::-1, ::-1].swapaxes(2, 3)
    of_input = _plain(_NO_PADDING, jnp.pad(slope, ((0, 0), *around, (0, 0))), turned)
    return of_input, product.reshape(side, inputs, side, outputs).transpose(2, 0, 1, 3)


_unstrided.defvjp(_forward, _backward)


def _convolve(
    x: jax.Array, kernel: jax.Array, strides: Sequence[int], padding: str, **_: Any
) -> jax.Array:
    """For a square kernel whose side is a multiple of the stride."""
    stride = strides[0]
    pads = tuple(jax.lax.padtype_to_pads(x.shape[1:3], kernel.shape[:2], strides, padding))
    if jax.default_backend() != "cpu":
        return _plain(pads, x, kernel, stride)
    if stride == 1:
        return _unstrided(pads, x, kernel, 1)
    x = filters.patches(jnp.pad(x, ((0, 0), *pads, (0, 0))), stride)
    kernel = jnp.moveaxis(filters.patches(jnp.moveaxis(kernel, -1, 0), stride), 0, -1)
    return _unstrided(_NO_PADDING, x, kernel, 1)


Conv = functools.partial(nn.Conv, conv_general_dilated=_convolve)
