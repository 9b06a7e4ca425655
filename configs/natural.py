"""The recipe for the shipped `natural` model. Its card has the command, the time and the scores.

`natural:pretrain` goes on from `open:logos`, and adds real water: UIEB's pairs, and LSUI's frames
with the mean of that model and `uieb` for their references. `natural:styled` gives more weight to
good photos. `natural` has more of those, lamp-lit mud and yellow water.
"""

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import load


def get_config(stage: str = "") -> ConfigDict:
    if stage not in ("pretrain", "styled", ""):
        raise errors.unknown("stage", stage, ["pretrain", "styled"])
    config = load("open:styled")
    config.init_from = "runs/open-logos"
    config.data.sets = "uieb,fused,simulated,finished,close_ups"
    config.data.uieb.repeats = 16
    config.data.uieb.validation_fraction = 0.15
    config.data.fused.teachers = "runs/open-logos,uieb,uieb"
    config.data.fused.casts = 3
    config.data.finished.repeats = 2
    config.optimizer.learning_rate = 1.2e-3
    config.train.steps = config.train.checkpoint_every = 5500
    if stage != "pretrain":
        config.init_from = "runs/natural-pretrain"
        config.data.sets += ",styled"
        config.data.close_ups.repeats = config.data.styled.repeats = 2
        config.loss.weights.restless = 0.18
        config.optimizer.learning_rate = 7e-4
        config.train.steps = config.train.checkpoint_every = 3000
    if not stage:
        config.init_from = "runs/natural-styled"
        config.data.sets += ",harsh"
        config.data.harsh.pairs = 4800
        config.data.finished.pairs = config.data.close_ups.pairs = config.data.styled.pairs = 8000
        config.data.finished.repeats = config.data.close_ups.repeats = 1
        config.data.styled.repeats = 1
        config.data.fused.teachers = "runs/natural-styled,uieb,uieb,uieb,uieb"
        config.data.fused.repeats = 2
        config.data.uieb.repeats = 24
        config.loss.weights.water, config.loss.weights.restless = 1.0, 0.25
        config.optimizer.learning_rate = 1.2e-3
        config.train.steps = config.train.checkpoint_every = 10_000
    return config
