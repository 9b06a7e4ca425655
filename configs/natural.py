"""The recipe for the shipped `natural` model. Its card has the commands, the time and the scores.

It goes on from `open:logos`, and adds real water: UIEB's pairs, and LSUI's frames with the mean of
some models' results for their references. Each stage goes on from the one before.
"""

from ml_collections import ConfigDict

from auie_jax.training.config import load, staged

PRETRAIN = {
    "init_from": "runs/open-logos",
    "data.sets": "uieb,fused,simulated,finished,close_ups",
    "data.uieb.repeats": 16,
    "data.uieb.validation_fraction": 0.15,
    "data.fused.teachers": "runs/open-logos,uieb,uieb",
    "data.fused.casts": 3,
    "data.finished.repeats": 2,
    "optimizer.learning_rate": 1.2e-3,
    "train.steps": 5500,
    "train.checkpoint_every": 5500,
}
# More weight on good photos.
STYLED = {
    "data.sets": "uieb,fused,simulated,finished,close_ups,styled",
    "data.close_ups.repeats": 2,
    "data.styled.repeats": 2,
    "loss.weights.restless": 0.18,
    "optimizer.learning_rate": 7e-4,
    "train.steps": 3000,
    "train.checkpoint_every": 10_000,
}
# Lamp-lit mud and yellow water, and twice as many good photos.
HARSH = {
    "data.sets": "uieb,fused,simulated,finished,close_ups,styled,harsh",
    "data.harsh.pairs": 4800,
    **{f"data.{name}.pairs": 8000 for name in ("finished", "close_ups", "styled")},
    **{f"data.{name}.repeats": 1 for name in ("finished", "close_ups", "styled")},
    "data.fused.teachers": "runs/natural,uieb,uieb,uieb,uieb",
    "data.fused.repeats": 2,
    "data.uieb.repeats": 24,
    "loss.weights.water": 1.0,
    "loss.weights.restless": 0.25,
    "optimizer.learning_rate": 1.2e-3,
    "train.steps": 10_000,
}
# Every UIEB pair trains.
POSED = {
    "data.sets": "uieb,fused,simulated,finished,close_ups,styled,harsh,posed",
    "data.posed.pairs": 8000,
    **{f"data.{name}.repeats": 2 for name in ("finished", "close_ups", "styled")},
    "data.uieb.validation_fraction": 0.0,
    "data.uieb.repeats": 32,
    "loss.weights.restless": 0.15,
    "optimizer.learning_rate": 6e-4,
    "train.steps": 4000,
}
# Blue water stays blue.
FINAL = {
    "data.posed.repeats": 2,
    "loss.weights.blue": 1.5,
    "loss.weights.restless": 0.25,
    "optimizer.learning_rate": 5e-4,
    "train.steps": 2500,
}
STAGES = (
    ("pretrain", PRETRAIN),
    ("", STYLED),
    ("harsh", HARSH),
    ("posed", POSED),
    ("final", FINAL),
)


def get_config(stage: str = "") -> ConfigDict:
    return staged(load("open"), "natural", STAGES, stage)
