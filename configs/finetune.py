"""Fine-tunes a shipped model on your own pairs, in a minute or two on a laptop.

    auie train --config=finetune --config.init_from=uieb \\
        --config.data.folders.degraded=DIR --config.data.folders.reference=DIR
"""

from ml_collections import ConfigDict

from auie_jax.training.config import load


def get_config() -> ConfigDict:
    config = load("lsui")
    config.init_from = "uieb"
    config.data.sets = "folders,clean"
    config.data.folders.test_fraction = 0.0
    config.data.folders.repeats = 10
    config.data.clean.pairs = 45
    config.augment.min_crop = 0.8
    config.loss.weights.pixel, config.loss.weights.log_error = 1.0, 0.0
    config.loss.stride, config.train.batch_size = 1, 8
    config.optimizer.ema = 0.995
    config.optimizer.learning_rate = 5e-4
    config.optimizer.warmup_steps = 20
    config.train.steps = 400
    config.train.log_every = 20
    config.train.checkpoint_every = 100
    return config
