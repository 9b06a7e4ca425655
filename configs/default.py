"""The whole method with our additions, compact, on the built-in synthetic set.

    python -m auie_jax.main --config=configs/default.py

All six losses and both discriminator paths are on. It takes a few minutes on two cores.
docs/training.md has the overrides for real data, and the scores to expect.
"""

from ml_collections import ConfigDict

from auie_jax.training.config import base


def get_config() -> ConfigDict:
    config = base()
    config.data.size = config.augment.size = config.generator.size = 64
    config.generator.widths = (16, 32, 64)
    config.generator.units = 1
    config.generator.global_width = 64
    config.discriminator.widths = (16, 32, 64)
    config.discriminator.spectrum_bins = 16
    config.loss.period = 20
    config.optimizer.learning_rate = 2e-3
    config.optimizer.discriminator_learning_rate = 2e-4
    config.optimizer.beta2 = 0.99
    config.optimizer.warmup_steps = 20
    config.optimizer.ema = 0.98
    config.train.batch_size = 4
    config.train.steps = 300
    config.train.log_every = 10
    config.train.checkpoint_every = 100
    return config
