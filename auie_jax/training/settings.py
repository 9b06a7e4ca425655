"""Every setting, with the paper's value where it gives one. docs/config.md explains them."""

from typing import Any

from auie_jax.models.architecture import ADDITIONS

SETS = (
    "synthetic",
    "uieb",
    "suid",
    "lsui",
    "euvp",
    "ufo120",
    "folders",
    "fused",
    "clean",
    "simulated",
    "harsh",
    "finished",
    "close_ups",
    "styled",
    "posed",
)
PLACES = ("path", "degraded", "reference", "test_list")  # A set's fields that name files.


def _set(**fields: Any) -> dict[str, Any]:
    split = {"test_list": "", "test_fraction": 0.1, "validation_fraction": 0.1, "repeats": 1}
    return split | fields


def defaults() -> dict[str, Any]:
    """As plain values, for hosts without ml_collections too."""
    return {
        "seed": 0,
        "init_from": "",
        "data": {
            "sets": "synthetic",
            "size": 256,
            "held_out": "",
            "cache_dir": "",
            "cache_mb": 512,
            "synthetic": _set(path="", pairs=900, test_fraction=0.0, validation_fraction=0.25),
            "uieb": _set(path=""),
            "suid": _set(path=""),
            "lsui": _set(path=""),
            "euvp": _set(path=""),
            "ufo120": _set(path=""),
            "folders": _set(degraded="", reference=""),
            "fused": _set(path="", teachers="fusion", casts=1),
            "clean": _set(path="", pairs=900, test_fraction=0.0),
            "simulated": _set(path="", pairs=900, test_fraction=0.0),
            "harsh": _set(path="", pairs=900, test_fraction=0.0),
            "close_ups": _set(path="", pairs=900, test_fraction=0.0),
            "posed": _set(path="", pairs=900, test_fraction=0.0),
            "styled": _set(path="", pairs=900, test_fraction=0.0),
            "finished": _set(path="", pairs=900, test_fraction=0.0),
        },
        "augment": {"size": 256, "min_crop": 1.0, "flip": True, "logos": 0.0},
        "generator": {
            "head": "image",
            "size": 256,
            "widths": (32, 64, 128, 256),
            "stride": 1,
            "units": 2,
            "global_width": 256,
            "cells": 16,
            "wsams": -1,
            "trainable_weight": True,
            "sarm": True,
            "skip_attention": True,
            "global_vector": True,
            **dict.fromkeys(ADDITIONS, True),
        },
        "discriminator": {
            "widths": (64, 128, 256, 512),
            "frequency_widths": (128, 64),
            "spectrum_bins": 0,
            "patch_share": 0.8,
        },
        "loss": {
            "weights": {
                "adversarial": 1.0,
                "pixel": 2.0,
                "ssim": 15.0,
                "vgg": 4.0,
                "colour": 20.0,
                "frequency": 10.0,
                "log_error": 0.0,
                "water": 0.0,
                "blue": 0.0,
                "restless": 0.0,
            },
            "stride": 1,
            "period": 200,
            "cheap_fraction": 0.0,
            "vgg_path": "",
        },
        "optimizer": {
            "learning_rate": 1e-4,
            "discriminator_learning_rate": 1e-4,
            "beta1": 0.9,
            "beta2": 0.999,
            "weight_decay": 0.0,
            "clip_norm": 0.0,
            "warmup_steps": 0,
            "cosine": False,
            "ema": 0.0,
        },
        "train": {
            "steps": 0,
            "epochs": 0,
            "batch_size": 8,
            "dtype": "float32",
            "log_every": 50,
            "checkpoint_every": 1000,
        },
    }
