"""From a model's name or path to its function. Only a network loads Flax."""

import numpy as np

from auie_jax import baselines
from auie_jax.enhance import catalogue, looks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.look_file import Look
from auie_jax.enhance.model import Model


def _model(look: Look) -> Model:
    if look.cell is not None:
        cell = np.pad(np.array(look.cell, np.float32), ((0, 0), (0, 1)))
        return looks.model(np.asarray(looks.ordered(cell, np.full(3, 0.5, np.float32))))
    if look.model in baselines.METHODS:
        from auie_jax.enhance import classical

        return classical.model(look.model, baselines.method(look.model))
    from auie_jax.enhance import networks
    from auie_jax.models import weights

    return networks.model(weights.load(catalogue.weights_path(look.model)))


def load_enhancer(name: str) -> Enhancer:
    look = catalogue.look_of(name)
    return Enhancer(_model(look), look.controls)
