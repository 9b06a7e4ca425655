"""Underwater image enhancement with AUIE-GAN, in JAX."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from auie_jax.enhance.catalogue import DEFAULT_MODEL
from auie_jax.version import __version__

if TYPE_CHECKING:
    from auie_jax.enhance.enhancer import Enhancer

__all__ = ["DEFAULT_MODEL", "__version__", "load"]


def load(model: str | os.PathLike[str] = DEFAULT_MODEL, *, strength: float = 1.0) -> Enhancer:
    """Returns an `image -> image` function.

    Args:
        model: A shipped model, a classical method, a training workdir or a weights file.
        strength: 0 returns the input, 1 is the model's own result, and more goes further.
    """
    # Importing here keeps `auie --help` clear of NumPy and JAX.
    from auie_jax.enhance.enhancer import Enhancer
    from auie_jax.enhance.loading import load_model

    return Enhancer(load_model(os.fspath(model)), strength)
