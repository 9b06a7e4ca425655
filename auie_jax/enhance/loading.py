"""From a model's name or path to its function."""

import functools

import numpy as np

from auie_jax import baselines
from auie_jax.enhance import catalogue, looks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.look_file import Look
from auie_jax.enhance.model import Model


def _named(name: str) -> Model:
    if name in baselines.METHODS:
        from auie_jax.enhance import classical

        return classical.model(name, baselines.method(name))
    from auie_jax.enhance import networks
    from auie_jax.models import weights

    return networks.model(weights.load(catalogue.weights_path(name)))


_shipped = functools.cache(_named)  # Unlike a workdir's weights, they don't change.


def enhancer_of(look: Look) -> Enhancer:
    if look.cell is None:
        load = _shipped if look.model in catalogue.SHIPPED else _named
        return Enhancer(load(look.model), look.controls)
    cell = np.pad(np.array(look.cell, np.float32), ((0, 0), (0, 1)))
    ordered = np.asarray(looks.ordered(cell, np.full(3, 0.5, np.float32)))
    return Enhancer(looks.model(ordered), look.controls)


def load_enhancer(name: str) -> Enhancer:
    return enhancer_of(catalogue.look_of(name))
