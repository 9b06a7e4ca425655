"""The train step against the device's matrix-product rate. It needs no data and no TensorFlow."""

import argparse
from pathlib import Path

import numpy as np

from auie_jax import runtime
from auie_jax.commands.train import resolve_config
from auie_jax.models import vgg
from experiments.gpu import stepping


def step(args: argparse.Namespace, scratch: Path) -> None:
    runtime.keep_freed_memory()
    config = resolve_config(args.config, args.overrides)
    vgg_params = vgg.load(config.loss.vgg_path) if config.loss.weights.vgg else {}
    shape = (config.train.batch_size, 2, config.data.size, config.data.size, 3)
    pairs = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for dtype in args.dtype or ("float32", "bfloat16"):
        config.train.dtype = dtype
        stepping.report(args.config, stepping.Trainer(config.to_dict(), vgg_params), pairs)
