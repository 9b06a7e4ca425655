"""The recipe for the shipped `open` model. Its card has the command, the time and the scores.

`open:pretrain` starts from nothing, `open:logos` adds logos, `open:styled` adds more kinds of good
photo, and `open` adds lamp-lit mud and yellow water. None needs real pairs.
"""

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import load


def get_config(stage: str = "") -> ConfigDict:
    if stage not in ("pretrain", "logos", "styled", ""):
        raise errors.unknown("stage", stage, ["pretrain", "logos", "styled"])
    config = load("lsui")
    config.data.sets = "simulated,finished,fused"
    config.data.size = 128
    config.data.cache_mb = 4096
    config.data.simulated.pairs, config.data.finished.pairs = 13_000, 4800
    config.data.fused.casts = 4
    config.data.fused.validation_fraction = 0.03
    for name in config.data.sets.split(","):
        config.data[name].test_fraction = 0.0
    config.augment.min_crop = 0.7
    weights = config.loss.weights
    weights.pixel, weights.ssim, weights.log_error = 1.0, 0.2, 0.01
    weights.water, weights.restless = 0.8, 0.12
    config.train.steps = config.train.checkpoint_every = 9000
    if stage != "pretrain":
        config.init_from = "runs/open-pretrain"
        config.augment.logos = 0.3
        config.optimizer.learning_rate = 8e-4
        config.train.steps = 2000
    if stage in ("styled", ""):
        config.init_from = "runs/open-logos"
        config.data.sets += ",close_ups,styled"
        config.data.close_ups.pairs, config.data.styled.pairs = 3900, 5800
        config.train.steps = 2500
    if not stage:
        config.init_from = "runs/open-styled"
        config.data.sets += ",harsh"
        config.data.harsh.pairs = 4800
        config.data.finished.repeats = config.data.fused.repeats = 2
        weights.restless = 0.2
        config.optimizer.learning_rate, config.optimizer.weight_decay = 1.2e-3, 0.15
        config.train.steps = 9000
    return config
