"""configs/paper.py, with our additions to the generator. docs/method.md lists them."""

from ml_collections import ConfigDict

from auie_jax.models.architecture import ADDITIONS
from auie_jax.training.config import load


def get_config() -> ConfigDict:
    config = load("paper")
    config.generator.update(dict.fromkeys(ADDITIONS, True))
    return config
