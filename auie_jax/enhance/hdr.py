"""HDR pixels as the SDR picture that a model expects, and back. See ITU-R BT.2100 and BT.2408.

Each pixel is dimmed until it fits, and brightened by the same factor once it is corrected. So a
highlight loses its cast and stays a highlight, and an uncorrected pixel comes back as it was.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax import gamut

Planes = Sequence[jax.Array]
_PQ = 16
_M1, _M2, _C1, _C2, _C3 = 2610 / 16384, 2523 / 32, 3424 / 4096, 2413 / 128, 2392 / 128
_A, _B, _C = 0.17883277, 0.28466892, 0.55991073
_PQ_PEAK, _HLG_PEAK, _HLG_GAMMA = 10_000, 1000, 1.2  # Peaks are in nits.
_SDR_GAMMA = 2.4
_WHITES = (100.0, 203.0)  # In nits: an SDR display's, and HDR's own for paper.
_KNEE = 0.8  # The share of white above which a pixel is dimmed.
_STEADINESS = 0.97  # Of the white, from frame to frame: it settles in about a second.


class Signal(NamedTuple):
    """What an HDR picture's values mean. The first two are ITU-T H.273's numbers."""

    curve: int
    primaries: int = gamut.BT2020


def _power(x: jax.Array, exponent: float) -> jax.Array:
    """XLA runs these two on vectors, and `power` on one number at a time."""
    return jnp.exp(exponent * jnp.log(jnp.maximum(x, 1e-12)))


def _mixed(matrix: np.ndarray, planes: Planes) -> list[jax.Array]:
    return [r * planes[0] + g * planes[1] + b * planes[2] for r, g, b in matrix.tolist()]


def _to_xyz(signal: Signal) -> np.ndarray:
    return gamut.to_xyz(signal.primaries if signal.primaries in gamut.PRIMARIES else gamut.BT2020)


def _to_bt709(signal: Signal) -> np.ndarray:
    return np.linalg.solve(gamut.to_xyz(gamut.BT709), _to_xyz(signal))


def to_nits(signal: Signal, coded: Planes) -> list[jax.Array]:
    """Display light, on sRGB's primaries."""
    coded = [plane.clip(0, 1.1) for plane in coded]
    if signal.curve == _PQ:
        roots = (_power(jnp.minimum(plane, 1), 1 / _M2) for plane in coded)
        light = [_PQ_PEAK * _power((x - _C1) / (_C2 - _C3 * x), 1 / _M1) for x in roots]
    else:
        scene = [jnp.where(x < 0.5, x * x / 3, (jnp.exp((x - _C) / _A) + _B) / 12) for x in coded]
        gain = _HLG_PEAK * _power(_mixed(_to_xyz(signal), scene)[1], _HLG_GAMMA - 1)
        light = [gain * plane for plane in scene]
    return _mixed(_to_bt709(signal), light)


def from_nits(signal: Signal, nits: Planes) -> list[jax.Array]:
    light = [jnp.maximum(plane, 0) for plane in _mixed(np.linalg.inv(_to_bt709(signal)), nits)]
    if signal.curve == _PQ:
        powers = (_power(plane / _PQ_PEAK, _M1) for plane in light)
        return [_power((_C1 + _C2 * x) / (1 + _C3 * x), _M2) for x in powers]
    gain = _power(_mixed(_to_xyz(signal), light)[1] / _HLG_PEAK, 1 / _HLG_GAMMA - 1) / _HLG_PEAK
    return [
        jnp.where(x < 1 / 12, jnp.sqrt(3 * x), _A * jnp.log(jnp.maximum(12 * x - _B, 1e-6)) + _C)
        for x in (gain * plane for plane in light)
    ]


def _largest(planes: Planes) -> jax.Array:
    return jnp.maximum(jnp.maximum(planes[0], planes[1]), planes[2])


def white_of(nits: Planes) -> jax.Array:
    """The light that counts as SDR's white: HDR's own, or less for a picture that stays below."""
    return jnp.clip(jnp.quantile(_largest(nits)[::4, ::4], 0.99), *_WHITES)


def _scale(nits: Planes, white: Any) -> jax.Array:
    largest = jnp.maximum(_largest(nits) / white, _KNEE)
    excess = largest - _KNEE
    return (_KNEE + excess * (1 - _KNEE) / (excess + 1 - _KNEE)) / largest / white


def tone_mapped(nits: Planes, white: Any) -> list[jax.Array]:
    scale = _scale(nits, white)
    return [_power(scale * plane, 1 / _SDR_GAMMA) for plane in nits]


def restored(nits: Planes, before: Planes, after: Planes, white: Any) -> list[jax.Array]:
    """The light of `after`, a correction of `before`, which is `tone_mapped(nits, white)`."""
    scale, share = _scale(nits, white), gamut.kept_share(before, after)
    return [
        _power(plane, _SDR_GAMMA) / scale + share * jnp.minimum(old, 0)
        for plane, old in zip(after, nits, strict=True)
    ]


@functools.partial(jax.jit, static_argnums=0)
def _view(signal: Signal, sample: jax.Array, past: Any, kept: Any) -> tuple[jax.Array, jax.Array]:
    nits = to_nits(signal, jnp.unstack(sample, axis=-1))
    white = kept * past + (1 - kept) * white_of(nits)
    return jnp.stack(tone_mapped(nits, white), axis=-1), white


class Viewer:
    """Tone-maps the samples of one photo or clip. Its white follows the footage slowly."""

    def __init__(self, signal: Signal) -> None:
        self.signal, self.white = signal, 0.0

    def __call__(self, sample: np.ndarray) -> np.ndarray:
        sdr, white = _view(self.signal, sample, self.white, _STEADINESS if self.white else 0.0)
        self.white = float(white)
        return np.asarray(sdr)

    def shown(self, image: np.ndarray) -> np.ndarray:
        """Other pixels of the picture whose sample came last, under the same white."""
        return np.asarray(_view(self.signal, image, self.white, 1.0 if self.white else 0.0)[0])


def viewer_for(curve: int, primaries: int) -> Viewer | None:
    """None if the curve isn't HDR's."""
    return Viewer(Signal(curve, primaries)) if curve in gamut.HDR_CURVES else None
