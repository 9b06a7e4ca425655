"""The dual-path discriminator (Section 3.2). Its kernels are normalised by `spectral_norm`."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.typing import DTypeLike

from auie_jax.models.attention import activation
from auie_jax.models.convolution import Conv


class Verdict(NamedTuple):
    """(N, h, w, 1) maps in (-1, 1), where higher means real. `frequency` is (N, 1, 1, 1)."""

    mixed: jax.Array
    patch: jax.Array
    frequency: jax.Array | None


def log_spectrum(images: jax.Array, bins: int) -> jax.Array:
    """Log amplitudes of square NHWC images, averaged to `bins` a side (0 keeps all) and flattened.

    A real image's spectrum is symmetric, so only half of it is kept.
    """
    n, side, _, channels = images.shape
    spectrum = jnp.fft.rfft2(images.transpose(0, 3, 1, 2), norm="ortho")[..., : side // 2]
    power = jnp.square(spectrum.real) + jnp.square(spectrum.imag)
    # Photos' amplitudes lie around e^-4. The floor is 8-bit rounding noise.
    amplitude = (0.5 * jnp.log(power + 1e-6) + 4) / 2
    factor = side // (bins or side)
    pooled = amplitude.reshape(n, channels, side // factor, factor, -1, factor).mean((3, 5))
    return pooled.reshape(n, -1)


class Discriminator(nn.Module):
    """Judges a candidate beside its degraded image: by patches, and by both spectra."""

    widths: tuple[int, ...]
    frequency_widths: tuple[int, ...]  # Empty: no frequency path.
    spectrum_bins: int
    patch_share: float
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(self, degraded: jax.Array, candidate: jax.Array) -> Verdict:
        pair = jnp.concatenate([degraded, candidate], axis=-1)

        x = 2 * pair - 1
        for width in self.widths:
            x = activation(Conv(width, (4, 4), 2, dtype=self.dtype)(x))
        patch = jnp.tanh(Conv(1, (3, 3), dtype=self.dtype)(x).astype(jnp.float32))
        if not self.frequency_widths:
            return Verdict(patch, patch, None)

        x = log_spectrum(pair, self.spectrum_bins)
        for width in self.frequency_widths:
            x = activation(nn.Dense(width, dtype=self.dtype)(x))
        frequency = jnp.tanh(nn.Dense(1, dtype=self.dtype)(x).astype(jnp.float32))[:, None, None]
        mixed = self.patch_share * patch + (1 - self.patch_share) * frequency  # Eq. 1
        return Verdict(mixed, patch, frequency)
