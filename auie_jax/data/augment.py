"""Augmentation, as a pure function of a key and one pair."""

import dataclasses

import jax
import jax.numpy as jnp

_LOGO_REACH = 0.09  # Half of a logo's longest side, as a share of the frame's.


@dataclasses.dataclass(frozen=True)
class Augmentation:
    """See docs/config.md."""

    size: int
    min_crop: float
    flip: bool
    logos: float = 0.0


def _crop_indices(key: jax.Array, side: int, settings: Augmentation) -> jax.Array:
    """`size` evenly spaced indices over a random span, which is the whole side one time in five."""
    span, start = jax.random.uniform(key, (2,))
    span = jnp.minimum(settings.min_crop + 1.25 * span * (1 - settings.min_crop), 1)
    points = start * (1 - span) + span * (jnp.arange(settings.size) + 0.5) / settings.size
    return (points * side).astype(jnp.int32)


def _with_logo(key: jax.Array, pair: jax.Array, share: float) -> jax.Array:
    """A block of one colour over both images, which says nothing about the water."""
    draws = jax.random.uniform(key, (8,))
    centre, reach, colour = draws[:2, None], _LOGO_REACH * draws[2:4, None], draws[4:7]
    rows, columns = jnp.abs(jnp.linspace(0, 1, pair.shape[1]) - centre) < reach
    covered = (rows[:, None] & columns)[..., None] & (draws[7] < share)
    return jnp.where(covered, jnp.clip(2 * colour - 0.5, 0.05, 0.95), pair)


def augment(key: jax.Array, pair: jax.Array, settings: Augmentation) -> tuple[jax.Array, jax.Array]:
    """(2, S, S, 3) uint8 -> the degraded image and its reference, (size, size, 3) in [0, 1].

    A crop picks pixels instead of averaging them. That is cheap, and a small crop keeps the fine
    contrast of the stored image, so what is learned about sharpness holds at the stored size.
    """
    keys = jax.random.split(key, 3)
    rows, columns = (_crop_indices(k, pair.shape[1], settings) for k in keys[:2])
    if settings.flip:
        columns = jnp.where(jax.random.bernoulli(keys[2]), columns[::-1], columns)
    pair = pair[:, rows][:, :, columns] / 255
    if settings.logos:
        pair = _with_logo(jax.random.fold_in(key, 1), pair, settings.logos)
    degraded, reference = pair
    return degraded, reference
