"""The recipe for the shipped `natural` model. Its card has the command, the time and the scores.

`natural:pretrain` goes on from `open:logos`, and adds real water: UIEB's pairs, and LSUI's frames
with the mean of that model and `uieb` for their references. `natural` then gives more weight to
good photos.
"""

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import load


def get_config(stage: str = "") -> ConfigDict:
    if stage not in ("pretrain", ""):
        raise errors.unknown("stage", stage, ["pretrain"])
    config = load("open")
    config.init_from = "runs/open-logos"
    config.data.sets = "uieb,fused,simulated,finished,close_ups"
    config.data.uieb.repeats = 16
    config.data.uieb.validation_fraction = 0.15
    config.data.fused.teachers = "runs/open-logos,uieb,uieb"
    config.data.fused.casts = 3
    config.data.finished.repeats = 2
    config.optimizer.learning_rate = 1.2e-3
    config.train.steps = config.train.checkpoint_every = 5500
    if not stage:
        config.init_from = "runs/natural-pretrain"
        config.data.sets += ",styled"
        config.data.close_ups.repeats = config.data.styled.repeats = 2
        config.loss.weights.restless = 0.18
        config.optimizer.learning_rate = 7e-4
        config.train.steps = config.train.checkpoint_every = 3000
    return config
