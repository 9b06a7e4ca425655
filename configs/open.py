"""The recipe for the shipped `open` model. Its card has the commands, the time and the scores.

It starts from nothing, and needs no real pairs. Each stage goes on from the one before.
"""

from ml_collections import ConfigDict

from auie_jax.training.config import load, staged

PRETRAIN = {
    "data.sets": "simulated,finished,fused",
    "data.size": 128,
    "data.cache_mb": 4096,
    "data.simulated.pairs": 13_000,
    "data.finished.pairs": 4800,
    "data.fused.casts": 4,
    "data.fused.test_fraction": 0.0,
    "data.fused.validation_fraction": 0.03,
    "augment.min_crop": 0.7,
    "loss.weights.pixel": 1.0,
    "loss.weights.ssim": 0.2,
    "loss.weights.log_error": 0.01,
    "loss.weights.water": 0.8,
    "loss.weights.restless": 0.12,
    "train.steps": 9000,
    "train.checkpoint_every": 9000,
}
LOGOS = {"augment.logos": 0.3, "optimizer.learning_rate": 8e-4, "train.steps": 2000}
# More kinds of good photo.
STYLED = {
    "data.sets": "simulated,finished,fused,close_ups,styled",
    "data.close_ups.pairs": 3900,
    "data.styled.pairs": 5800,
    "train.steps": 2500,
}
# Lamp-lit mud and yellow water.
HARSH = {
    "data.sets": "simulated,finished,fused,close_ups,styled,harsh",
    "data.harsh.pairs": 4800,
    "data.finished.repeats": 2,
    "data.fused.repeats": 2,
    "loss.weights.restless": 0.2,
    "optimizer.learning_rate": 1.2e-3,
    "optimizer.weight_decay": 0.15,
    "train.steps": 9000,
}
# More weight on real water.
REAL = {
    "data.fused.repeats": 4,
    "data.close_ups.repeats": 2,
    "loss.weights.water": 0.3,
    "optimizer.learning_rate": 6e-4,
    "train.steps": 2500,
}
# More weight on good photos.
FINAL = {
    "data.sets": "simulated,finished,fused,close_ups,styled,harsh,posed",
    "data.posed.pairs": 7800,
    "data.styled.repeats": 3,
    "data.close_ups.repeats": 3,
    "loss.weights.water": 0.5,
    "data.simulated.repeats": 2,
    "optimizer.learning_rate": 1e-3,
    "train.steps": 6500,
}
STAGES = (
    ("pretrain", PRETRAIN),
    ("logos", LOGOS),
    ("", STYLED),
    ("harsh", HARSH),
    ("real", REAL),
    ("final", FINAL),
)


def get_config(stage: str = "") -> ConfigDict:
    return staged(load("lsui"), "open", STAGES, stage)
