"""configs/paper.py, with those of our additions that help. docs/results.md has the evidence."""

from ml_collections import ConfigDict

from auie_jax.training.config import load


def get_config() -> ConfigDict:
    config = load("paper")
    config.generator.stretch = config.generator.colour_statistics = True
    return config
