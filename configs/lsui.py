"""The recipe for the shipped `lsui` model. Its card has the command, the time and the scores."""

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import base


def get_config(stage: str = "") -> ConfigDict:
    if stage not in ("finish", ""):
        raise errors.unknown("stage", stage, ["finish"])
    config = base()
    config.data.sets = "lsui,clean"
    config.data.cache_mb = 2048
    config.data.lsui.validation_fraction = 0.04
    config.data.clean.pairs = 150
    config.augment.size = 128
    config.augment.min_crop = 0.85

    config.generator.head = "transform"
    config.generator.size = 64
    config.generator.stride = 4
    config.generator.widths = (32, 64, 96)
    config.generator.units = 1
    config.generator.global_width = 192

    config.discriminator.widths = (16, 32, 64)
    config.discriminator.spectrum_bins = 16
    weights = config.loss.weights
    weights.adversarial = weights.vgg = weights.frequency = weights.colour = 0.0
    weights.pixel, weights.ssim, weights.log_error = 0.3, 0.3, 0.03
    config.loss.stride = 2
    config.loss.period = 1_000_000  # L1 throughout.

    config.optimizer.learning_rate = 2e-3
    config.optimizer.beta2 = 0.99
    config.optimizer.weight_decay = 0.05
    config.optimizer.clip_norm = 1.0
    config.optimizer.warmup_steps = 100
    config.optimizer.cosine = True
    config.optimizer.ema = 0.998
    config.train.steps = 30_000
    config.train.batch_size = 16
    config.train.log_every = 100
    config.train.checkpoint_every = 3000
    if stage:  # On whole frames, with every pixel in the losses.
        config.init_from = "runs/lsui"
        config.augment.min_crop, config.augment.flip = 1.0, False
        config.loss.stride, weights.ssim = 1, 0.6
        config.optimizer.learning_rate, config.optimizer.ema = 5e-4, 0.995
        config.train.batch_size, config.train.steps, config.train.checkpoint_every = 8, 4000, 1000
    return config
