"""The experiments' default budget: the paper's generator at configs/default.py's size."""

from ml_collections import ConfigDict

from auie_jax.models.architecture import ADDITIONS
from auie_jax.training.config import load


def get_config() -> ConfigDict:
    config = load("default")
    config.generator.update(dict.fromkeys(ADDITIONS, False))
    config.data.sets = "uieb,suid"
    config.train.steps = 1200
    return config
