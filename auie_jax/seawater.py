"""Finding open water in a thumbnail: it is smooth, and greener or bluer than it is red."""

import jax
import jax.numpy as jnp

from auie_jax import filters
from auie_jax.guards import LEVEL, ramp

_CAST = (15 * LEVEL, 30 * LEVEL)
_ROUGHNESS = (5 * LEVEL, 2.5 * LEVEL)  # The local spread of grey, in a 64 x 64 copy.


def cast(images: jax.Array) -> jax.Array:
    return jnp.maximum(images[..., 1], images[..., 2]) - images[..., 0]


def open_water(thumbnails: jax.Array) -> jax.Array:
    """Weights from 0 to 1, (..., S, S), for degraded images of about 64 x 64."""
    grey = thumbnails.mean(-1)
    ripple = grey - filters.blur(grey, sigma=1.5, radius=3, mirror=True)
    roughness = jnp.sqrt(filters.blur(ripple * ripple, sigma=1.0, radius=2, mirror=True))
    return ramp(cast(thumbnails), _CAST) * ramp(roughness, _ROUGHNESS)
