"""The recipe for the shipped `uieb` model. Its card has the commands, the time and the scores.

UIEB is too small to cover all waters. So `uieb:pretrain` learns the fusion method on many recast
LSUI images, `uieb:teacher`, or `uieb` for short, fits that to UIEB's pairs. `uieb:distil` learns
the mean of the two, which is better than either.
"""

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import load


def get_config(stage: str = "") -> ConfigDict:
    if stage not in ("pretrain", "teacher", "", "distil"):
        raise errors.unknown("stage", stage, ["pretrain", "teacher", "distil"])
    config = load("lsui")
    config.data.sets = "fused,clean" if stage == "pretrain" else "uieb,fused,clean"
    config.data.cache_mb = 4096
    # Every pair trains, and the last checkpoint is the model.
    for name in ("uieb", "fused", "clean"):
        config.data[name].validation_fraction = 0.0
    weights = config.loss.weights
    weights.pixel, weights.colour = 0.2, 1.0
    config.optimizer.learning_rate, config.optimizer.ema = 1.5e-3, 0.995
    if stage == "pretrain":
        config.init_from = "lsui"
        config.train.steps = 2500
    elif stage != "distil":
        config.init_from = "runs/uieb-pretrain"
        # One pair in 14 is then a fused one, and one in 80 a clean photo.
        config.data.uieb.repeats, config.data.clean.repeats = 220, 4
        config.optimizer.weight_decay = 0.5
        config.loss.stride, config.train.batch_size, config.train.steps = 1, 8, 1200
    else:
        config.init_from = "runs/uieb-teacher"
        config.data.fused.teachers = "runs/uieb-teacher,runs/uieb-teacher,fusion"
        config.data.fused.casts = 2
        config.data.uieb.repeats = 8
        config.optimizer.learning_rate = 1e-3
        config.train.steps = 3000
    return config
