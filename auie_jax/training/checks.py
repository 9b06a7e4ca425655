"""Refusing a config that can't work, by the name of its field, before anything slow starts."""

import math
from collections.abc import Iterator

from ml_collections import ConfigDict

from auie_jax import errors
from auie_jax.training.config import flatten
from auie_jax.training.settings import PLACES, SETS

_POSITIVE = (
    "size",
    "pairs",
    "repeats",
    "casts",
    "stride",
    "units",
    "global_width",
    "cells",
    "period",
    "min_crop",
    "batch_size",
    "log_every",
    "checkpoint_every",
)
_BELOW_ONE = ("test_fraction", "validation_fraction", "cheap_fraction", "beta1", "beta2", "ema")


def _ranges(config: ConfigDict) -> Iterator[str]:
    for field, value in flatten(config).items():
        key = field.rpartition(".")[2]
        if key.endswith("widths"):
            if not all(isinstance(width, int) and width > 0 for width in value):
                yield f"{field} must hold whole numbers above 0"
        elif isinstance(value, str) or key == "wsams":
            continue
        elif not math.isfinite(value) or value < 0:
            yield f"{field} must be finite and not negative"
        elif key in _POSITIVE and not value:
            yield f"{field} must be above 0"
        elif key in _BELOW_ONE and value >= 1:
            yield f"{field} must be below 1"
        elif key in ("min_crop", "patch_share", "logos") and value > 1:
            yield f"{field} must be at most 1"
    if not (config.train.steps or config.train.epochs):
        yield "train.steps or train.epochs must be above 0"
    if config.train.dtype not in ("float32", "bfloat16"):
        yield "train.dtype must be float32 or bfloat16"
    if not any(config.loss.weights.values()):
        yield "loss.weights are all 0"
    if not config.generator.widths:
        yield "generator.widths is empty"


def _sets(data: ConfigDict) -> Iterator[str]:
    chosen = data.sets.split(",")
    for name in chosen:
        if name not in SETS:
            yield f"data.sets: {errors.unknown('set', name, SETS)}"
    for name in set(SETS) - set(chosen):
        for key in PLACES:
            if data[name].get(key):
                yield f"data.{name}.{key} is given, but {name} isn't in data.sets ({data.sets})"


def _shapes(config: ConfigDict) -> Iterator[str]:
    net, size = config.generator, config.augment.size
    sides = [net.size / net.stride / 2**level for level in range(len(net.widths))]
    if not sides[-1].is_integer():
        yield f"generator.size must be a multiple of {net.stride * 2 ** (len(sides) - 1)}"
    if net.head == "image":
        if net.stride != 1 or net.size != size:
            yield "the image head needs generator.stride=1 and generator.size=augment.size"
        if any(config.loss.weights[name] for name in ("water", "blue", "restless")):
            yield "loss.weights.water, .blue and .restless need the transform head"
    elif net.head == "transform":
        if net.cells not in sides:
            yield f"generator.cells must be one of the U-Net's sides: {[int(s) for s in sides]}"
        if net.size not in (16, 32, 64) or size % net.size:
            yield "this head needs a generator.size of 16, 32 or 64 that divides augment.size"
    else:
        yield "generator.head must be image or transform"
    seen = size / config.loss.stride
    if seen < 16 or seen % 8:
        yield "augment.size / loss.stride must be a multiple of 8, and 16 or more"
    if config.data.size < size:
        yield "data.size must be at least augment.size"
    bins = config.discriminator.spectrum_bins
    if bins and (bins % 2 or seen % bins):
        yield "discriminator.spectrum_bins must be 0, or an even divisor of the losses' size"


def check(config: ConfigDict) -> None:
    problems = [*_ranges(config), *_sets(config.data)] or list(_shapes(config))
    if problems:
        raise errors.itemised("the config can't be used", problems)
