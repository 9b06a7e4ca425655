"""The paper's building blocks: WSAM and SARM (Section 3.1). Features are NHWC and square."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike

from auie_jax import filters
from auie_jax.models.convolution import Conv

TOKEN_SIDE = 8  # Keys and values are pooled to at most 8 x 8, so cost is linear in pixels.
_LEAK = 0.2  # The usual slope in GANs.
_LEAST_VARIANCE = 1e-3  # Open water gives flat features, whose noise must not be blown up.


def activation(x: jax.Array) -> jax.Array:
    return nn.leaky_relu(x, _LEAK)


def _key_width(channels: int) -> int:
    return max(channels // 4, 4)


class WSAM(nn.Module):
    """Weighted self-attention: `x + w * attention(x)`, where `w` starts at 0 or is fixed at 1."""

    trainable_weight: bool = True
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        n, side, _, channels = x.shape
        tokens = max(s for s in range(1, TOKEN_SIDE + 1) if side % s == 0)
        pooled = filters.shrink(x, tokens).reshape(n, -1, channels)

        def project(name: str, source: jax.Array, width: int) -> jax.Array:
            return nn.Dense(width, use_bias=False, dtype=self.dtype, name=name)(source)

        width = _key_width(channels)
        query = project("query", x.reshape(n, -1, channels), width)
        key = project("key", pooled, width) * width**-0.5
        value = project("value", pooled, channels)
        if self.trainable_weight:
            value *= self.param("weight", nn.initializers.zeros, ()).astype(self.dtype)
        return x + (nn.softmax(query @ key.mT) @ value).reshape(x.shape)


class MatchedConvolutions(nn.Module):
    """What the pruning ablation puts in a WSAM's place: 1x1 convolutions of the same size."""

    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        channels = x.shape[-1]
        hidden = nn.Dense(_key_width(channels) + channels // 2, use_bias=False, dtype=self.dtype)(x)
        return x + nn.Dense(channels, use_bias=False, dtype=self.dtype)(activation(hidden))


class Unit(nn.Module):
    """A 3x3 convolution, instance norm and activation.

    With `half_norm`, only half the channels are normalised. The rest carry the colour cast and the
    exposure, which instance norm would erase and the network has to undo.
    """

    half_norm: bool = True
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        channels = x.shape[-1]
        y = Conv(channels, (3, 3), use_bias=False, dtype=self.dtype)(x).astype(jnp.float32)
        normalised = jnp.arange(channels) < (channels // 2 if self.half_norm else channels)
        mean = y.mean((1, 2), keepdims=True)
        variance = jnp.square(y - mean).mean((1, 2), keepdims=True)
        scale = self.param("scale", nn.initializers.ones, (channels,))
        scale *= jnp.where(normalised, jax.lax.rsqrt(variance + _LEAST_VARIANCE), 1)
        bias = self.param("bias", nn.initializers.zeros, (channels,))
        return activation(y * scale + (bias - mean * normalised * scale)).astype(self.dtype)


class SARM(nn.Module):
    """Self-attention residual module: a residual around each unit, and one around the whole."""

    units: int
    attention: bool = True
    trainable_weight: bool = True
    half_norm: bool = True
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, x: jax.Array) -> jax.Array:
        y = x
        for _ in range(self.units):
            y += Unit(self.half_norm, self.dtype)(y)
        mixer = (
            WSAM(self.trainable_weight, self.dtype)
            if self.attention
            else MatchedConvolutions(self.dtype)
        )
        return (x + mixer(y)) * 0.5
