"""Ours: open water must still look like water. These terms need only the two thumbnails."""

import jax
import jax.numpy as jnp

from auie_jax.guards import LEVEL, ramp
from auie_jax.seawater import cast, open_water

# Water keeps this share of its cast, but need never have more than a clear sea's.
_KEPT_SHARE, _ENOUGH = 0.45, 40 * LEVEL
_AREA = (0.03, 0.1)  # Its share of the frame.
_RED_BELOW_GREEN = 6 * LEVEL  # Blue with as much red as green looks violet.
# Blue water keeps these shares of how far its green and its blue are above its red.
_BLUE_SHARES = (0.55, 0.65)
_BLUENESS = (0.0, 25 * LEVEL)  # Blue above green.


def _over_water(fault: jax.Array, degraded: jax.Array) -> jax.Array:
    water = open_water(degraded)
    # A few smooth pixels are a fish's flank or a slate, which should turn neutral.
    return jnp.mean(ramp(water.mean((1, 2), keepdims=True), _AREA) * water * fault)


def spoilt(enhanced: jax.Array, degraded: jax.Array) -> jax.Array:
    """How far open water has turned grey or pink."""
    wanted = jnp.minimum(_KEPT_SHARE * cast(degraded), _ENOUGH)
    grey = jax.nn.relu(wanted - cast(enhanced))
    allowed = jnp.maximum(degraded[..., 0] - degraded[..., 1], -_RED_BELOW_GREEN)
    pink = jax.nn.relu(enhanced[..., 0] - enhanced[..., 1] - allowed)
    return _over_water(grey + pink, degraded)


def faded(enhanced: jax.Array, degraded: jax.Array) -> jax.Array:
    """How far blue water has turned pale or lavender, which `spoilt` lets pass."""
    before, after = (image[..., 1:] - image[..., :1] for image in (degraded, enhanced))
    lost = jax.nn.relu(jnp.array(_BLUE_SHARES) * before - after).sum(-1)
    return _over_water(ramp(degraded[..., 2] - degraded[..., 1], _BLUENESS) * lost, degraded)
