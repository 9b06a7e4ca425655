"""From a model's name or path to the model. Only a network loads Flax."""

from auie_jax import baselines
from auie_jax.enhance import catalogue
from auie_jax.enhance.model import Model


def load_model(name: str) -> Model:
    if name in baselines.METHODS:
        from auie_jax.enhance import classical

        return classical.model(name, baselines.method(name))
    path = catalogue.weights_path(name)
    from auie_jax.enhance import networks
    from auie_jax.models import weights

    return networks.model(weights.load(path))
