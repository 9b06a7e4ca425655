"""Ours: open water must still look like water. It needs no reference."""

import jax
import jax.numpy as jnp

from auie_jax.guards import LEVEL, ramp
from auie_jax.seawater import cast, open_water

# Water keeps this share of its cast, but need never have more than a clear sea's.
_KEPT_SHARE, _ENOUGH = 0.45, 40 * LEVEL
_AREA = (0.03, 0.1)  # Its share of the frame.
_RED_BELOW_GREEN = 6 * LEVEL  # Blue with as much red as green looks violet.


def spoilt(enhanced: jax.Array, degraded: jax.Array) -> jax.Array:
    """How far open water has turned grey or pink, between thumbnails."""
    wanted = jnp.minimum(_KEPT_SHARE * cast(degraded), _ENOUGH)
    grey = jax.nn.relu(wanted - cast(enhanced))
    allowed = jnp.maximum(degraded[..., 0] - degraded[..., 1], -_RED_BELOW_GREEN)
    pink = jax.nn.relu(enhanced[..., 0] - enhanced[..., 1] - allowed)
    water = open_water(degraded)
    # A few smooth pixels are a fish's flank or a slate, which should turn neutral.
    return jnp.mean(ramp(water.mean((1, 2), keepdims=True), _AREA) * water * (grey + pink))
