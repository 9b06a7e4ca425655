"""Losses on pixels."""

import functools

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from auie_jax import filters
from auie_jax.similarity import SSIM_RADIUS, SSIM_SIGMA, ssim_map

_COLOUR_SIGMA = 3  # In pixels: enough to remove texture and leave colour.
_ERROR_FLOOR = 1e-4  # 40 dB, beyond which a picture gains nothing that shows.


def alternating(
    enhanced: jax.Array, reference: jax.Array, *, epoch: ArrayLike, period: ArrayLike
) -> jax.Array:
    """Eq. 5: L1 in the first half of each `period` of epochs, and L2 in the second."""
    error = enhanced - reference
    use_l1 = 2 * jnp.mod(epoch, period) < period
    return jnp.mean(jnp.where(use_l1, jnp.abs(error), jnp.square(error)))


def ssim(enhanced: jax.Array, reference: jax.Array) -> jax.Array:
    """Eq. 6: one minus the SSIM metric."""
    window = functools.partial(filters.blur, sigma=SSIM_SIGMA, radius=SSIM_RADIUS)
    planes = (images.transpose(0, 3, 1, 2) for images in (enhanced, reference))
    return 1 - jnp.mean(ssim_map(*planes, window=window))


def colour(enhanced: jax.Array, reference: jax.Array) -> jax.Array:
    """Eq. 7, as a mean of squares. The blur is linear, so only the difference needs it."""
    error = (enhanced - reference).transpose(0, 3, 1, 2)
    return jnp.mean(
        jnp.square(filters.blur(error, sigma=_COLOUR_SIGMA, radius=4 * _COLOUR_SIGMA, mirror=True))
    )


def log_error(enhanced: jax.Array, reference: jax.Array) -> jax.Array:
    """Ours: the mean of each image's log MSE, so minus the mean PSNR, up to scale and a floor.

    An image that is far from its reference counts for less than under L1 or L2. That suits sets
    whose references were made by several methods, where some can't be predicted at all.
    """
    return jnp.mean(jnp.log1p(jnp.square(enhanced - reference).mean((1, 2, 3)) / _ERROR_FLOOR))
