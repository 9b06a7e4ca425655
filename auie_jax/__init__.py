"""Underwater image enhancement with AUIE-GAN, in JAX."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from auie_jax.enhance.catalogue import DEFAULT_MODEL
from auie_jax.version import __version__

if TYPE_CHECKING:
    from auie_jax.enhance.enhancer import Enhancer

__all__ = ["DEFAULT_MODEL", "__version__", "load"]


def load(model: str | os.PathLike[str] = DEFAULT_MODEL, **controls: float | None) -> Enhancer:
    """Returns an `image -> image` function.

    Args:
        model: A shipped model, a classical method, a training workdir, a weights file or a look.
        controls: `strength`, `warmth`, `tint`, `exposure`, `contrast`, `saturation` and `water`.
    """
    # Importing here keeps `auie --help` clear of NumPy and JAX.
    from auie_jax.enhance.loading import load_enhancer

    return load_enhancer(os.fspath(model)).with_controls(**controls)
