"""The generator: a U-Net of SARMs with attention on its skips and a global vector (Figure 3)."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike

from auie_jax import filters, grids
from auie_jax.models.architecture import Architecture
from auie_jax.models.attention import SARM, WSAM, Unit, activation

_MEAN, _SPREAD = 0.45, 0.22  # Of a typical reference's channels.
HISTOGRAM_BINS = 12
# Stored weights depend on every number here.
_LEAST_SPREAD = 0.03  # Or a flat channel's noise would be stretched without limit.
_HEAD_SCALE = 0.2  # Keeps the heads' first updates to a few levels.
_TYPICAL_SPREAD = 0.15  # Of an underwater channel, whose weights are therefore left as they are.
_OFFSET_SCALE = 0.5  # An offset moves every pixel by its whole value, and a weight by less.
_FIRST_STRETCH = 0.5
_GATE_TOP, _GATE_BIAS = 1.1, 2.3  # The gate starts at 1, where the sigmoid still has a slope.


class _Scaling(NamedTuple):
    """Brings a feature of underwater pictures to about zero mean and unit spread."""

    centre: float
    gain: float

    def __call__(self, value: jax.Array) -> jax.Array:
        return self.gain * (value - self.centre)


_LEVEL, _DARKEST, _BRIGHTEST = _Scaling(0.4, 4), _Scaling(0.1, 4), _Scaling(0.8, 4)
_LOG_SPREAD = _Scaling(-2, 2)
_ROOT_GAIN, _ROOT_MEAN = 3, 0.7  # The same, for the root of a histogram bin's share.
_LEAST_SHARE = 1e-3  # The root has no gradient at 0.


def _moments(image: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each channel's mean and spread, as (N, 1, 1, 3)."""
    mean = image.mean((1, 2), keepdims=True)
    return mean, jnp.sqrt(jnp.square(image - mean).mean((1, 2), keepdims=True) + _LEAST_SPREAD**2)


def _colour_prior(image: jax.Array) -> jax.Array:
    """Per-channel moments, extremes and histograms, (N, F), each of about unit scale."""
    mean, spread = (moment[:, 0, 0] for moment in _moments(image))
    pixels = image.reshape(len(image), -1, 3).mT
    bins = jnp.arange(HISTOGRAM_BINS, dtype=image.dtype)[:, None]
    counts = nn.relu(1 - jnp.abs(pixels[:, :, None] * (HISTOGRAM_BINS - 1) - bins)).mean(-1)
    features = [
        _LEVEL(mean),
        _LOG_SPREAD(jnp.log(spread)),
        _DARKEST(pixels.min(-1)),
        _BRIGHTEST(pixels.max(-1)),
        _ROOT_GAIN * jnp.sqrt(counts.reshape(len(image), -1) + _LEAST_SHARE) - _ROOT_MEAN,
    ]
    return jnp.concatenate(features, axis=-1)


def _grid(outputs: jax.Array, stretch: jax.Array, mean: jax.Array, spread: jax.Array) -> jax.Array:
    """Turns the head's outputs into a grid, on top of a `stretch` of each channel.

    The outputs weigh standardised colours, so that the same values suit a pale image and a vivid
    one. A grid weighs plain colours, so the products are multiplied out.
    """
    outputs = _HEAD_SCALE * outputs.reshape(*outputs.shape[:3], 3, grids.TERMS)
    scale = _TYPICAL_SPREAD / spread
    matrix = outputs[..., :3] * scale[..., None, :]
    matrix += jnp.eye(3) * (stretch * (_SPREAD / spread - 1))[..., None]
    square = outputs[..., grids.SQUARE] * scale
    constant = _OFFSET_SCALE * outputs[..., grids.CONSTANT] + stretch * (_MEAN - mean)
    constant += square * mean**2 - (matrix * mean[..., None, :]).sum(-1)
    matrix -= jnp.eye(3) * (2 * square * mean)[..., None]
    return jnp.concatenate(
        [matrix, jnp.stack([constant, square, outputs[..., grids.DETAIL]], -1)], -1
    )


class Generator(nn.Module):
    """Maps degraded images (N, size, size, 3) in [0, 1] to images or to grids, by its head.

    With `stretch`, both heads start by taking each channel halfway to a typical reference's mean
    and spread. Their output is float32, and isn't clipped.
    """

    architecture: Architecture
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, degraded: jax.Array) -> jax.Array:
        arch, levels = self.architecture, len(self.architecture.widths)
        mean, spread = _moments(degraded)
        x = _LEVEL(degraded)
        if arch.standardised_input:
            x = jnp.concatenate([x, (degraded - mean) / spread], axis=-1)

        skips = []
        for level, width in enumerate(arch.widths):
            x = self._dense(f"down_{level}", filters.patches(x, 2 if level else arch.stride), width)
            x = self._block(f"encoder_{level}", activation(x), rank=levels - 1 - level)
            skips.append(x)

        vector = self._global_vector(x, degraded) if arch.global_vector else None
        if vector is not None:
            x += self._dense("join", vector, x.shape[-1])

        for level, skip in reversed(list(enumerate(skips[:-1]))):
            if arch.head == "transform" and x.shape[1] == arch.cells:
                break
            if arch.skip_attention:
                skip = WSAM(arch.trainable_weight, self.dtype, name=f"skip_{level}")(skip)
            x = jnp.concatenate([filters.double(x), skip], axis=-1)
            x = activation(self._dense(f"up_{level}", x, skip.shape[-1]))
            x = self._block(f"decoder_{level}", x, rank=2 * levels - 2 - level)

        def head(name: str, source: jax.Array | None, count: int) -> jax.Array:
            if source is None:
                return jnp.zeros(count)
            return nn.Dense(count, kernel_init=nn.initializers.zeros, name=name)(source)

        if arch.head == "image" and not arch.stretch:
            return _MEAN + _HEAD_SCALE * head("local", x, 3)
        stretch = (
            _FIRST_STRETCH + _HEAD_SCALE * head("stretch", vector, 3)
            if arch.stretch
            else jnp.zeros(3)
        )
        if arch.head == "image":
            stretched = _MEAN + (degraded - mean) * (_SPREAD / spread)
            return degraded + stretch * (stretched - degraded) + _HEAD_SCALE * head("local", x, 3)
        count = 3 * grids.TERMS
        outputs = head("local", x, count) + head("overall", vector, count)
        # One number, 1 at first, with which the network can leave a good picture alone.
        gate = _GATE_TOP * nn.sigmoid(_GATE_BIAS + head("gate", vector, 1))
        return gate[..., None] * _grid(outputs, stretch, mean, spread)

    def _dense(self, name: str, x: jax.Array, width: int) -> jax.Array:
        """A 1x1 convolution. After `filters.patches`, it is a strided one."""
        return nn.Dense(width, dtype=self.dtype, name=name)(x)

    def _block(self, name: str, x: jax.Array, *, rank: int) -> jax.Array:
        """One stage of the backbone. Pruning keeps the WSAMs of the lowest `rank`."""
        arch = self.architecture
        if arch.sarm:
            attention = arch.wsams < 0 or rank < arch.wsams
            options = attention, arch.trainable_weight, arch.half_norm, self.dtype
            return SARM(arch.units, *options, name=name)(x)
        for unit in range(arch.units):
            x = Unit(arch.half_norm, self.dtype, name=f"{name}_{unit}")(x)
        return x

    def _global_vector(self, deepest: jax.Array, degraded: jax.Array) -> jax.Array:
        """(N, 1, 1, global_width), from the deepest features and the input's own colours."""
        x = deepest.mean((1, 2))
        if self.architecture.colour_statistics:
            x = jnp.concatenate([x, _colour_prior(degraded)], axis=-1)
        for layer in range(2):
            x = activation(self._dense(f"global_{layer}", x, self.architecture.global_width))
        return x[:, None, None]
