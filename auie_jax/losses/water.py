"""Ours: open water must still look like water. It needs no reference."""

import jax
import jax.numpy as jnp

from auie_jax import filters
from auie_jax.guards import LEVEL

# Each pair is where a ramp starts and ends. Water is smooth, and greener or bluer than it is red.
_CAST = (15 * LEVEL, 30 * LEVEL)
_ROUGHNESS = (5 * LEVEL, 2.5 * LEVEL)  # The local spread of grey, in a 64 x 64 copy.
# Water keeps this share of its cast, but need never have more than a clear sea's.
_KEPT_SHARE, _ENOUGH = 0.45, 40 * LEVEL
_AREA = (0.03, 0.1)  # Its share of the frame.
_RED_BELOW_GREEN = 6 * LEVEL  # Blue with as much red as green looks violet.


def _ramp(value: jax.Array, ends: tuple[float, float]) -> jax.Array:
    return jnp.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1)


def _cast(images: jax.Array) -> jax.Array:
    return jnp.maximum(images[..., 1], images[..., 2]) - images[..., 0]


def open_water(thumbnails: jax.Array) -> jax.Array:
    """(N, S, S) weights from 0 to 1, for degraded images of about 64 x 64."""
    grey = thumbnails.mean(-1)
    ripple = grey - filters.blur(grey, sigma=1.5, radius=3, mirror=True)
    roughness = jnp.sqrt(filters.blur(ripple * ripple, sigma=1.0, radius=2, mirror=True))
    return _ramp(_cast(thumbnails), _CAST) * _ramp(roughness, _ROUGHNESS)


def spoilt(enhanced: jax.Array, degraded: jax.Array) -> jax.Array:
    """How far open water has turned grey or pink, between thumbnails."""
    wanted = jnp.minimum(_KEPT_SHARE * _cast(degraded), _ENOUGH)
    grey = jax.nn.relu(wanted - _cast(enhanced))
    allowed = jnp.maximum(degraded[..., 0] - degraded[..., 1], -_RED_BELOW_GREEN)
    pink = jax.nn.relu(enhanced[..., 0] - enhanced[..., 1] - allowed)
    water = open_water(degraded)
    # A few smooth pixels are a fish's flank or a slate, which should turn neutral.
    return jnp.mean(_ramp(water.mean((1, 2), keepdims=True), _AREA) * water * (grey + pink))
