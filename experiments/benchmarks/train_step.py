"""The train step against the device's matrix-product rate. It needs no data and no TensorFlow."""

import argparse
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from auie_jax import runtime
from auie_jax.commands.train import resolve_config
from auie_jax.losses import frequency, spatial
from auie_jax.models import vgg
from auie_jax.training.state import initial_state, make_setup
from auie_jax.training.step import Clock, make_step, replicate
from experiments.benchmarks.measure import row, seconds


def _matmul_rate(dtype: str) -> float:
    """FLOP/s on one device."""
    side = 2048 if jax.default_backend() == "cpu" else 8192
    matrix = jax.random.normal(jax.random.key(0), (side, side), dtype)
    product = jax.jit(jnp.matmul)
    return 2 * side**3 / seconds(lambda: product(matrix, matrix).block_until_ready())


def _light_losses(config: ConfigDict) -> float:
    """Seconds for the SSIM, colour and frequency terms and their gradient, on one device."""

    def total(a: jax.Array, b: jax.Array) -> jax.Array:
        return spatial.ssim(a, b) + spatial.colour(a, b) + frequency.frequency(a, b)

    side, count = config.augment.size, config.train.batch_size // jax.device_count()
    a, b = jax.random.uniform(jax.random.key(0), (2, count, side, side, 3))
    both = jax.jit(jax.value_and_grad(total))
    return seconds(lambda: jax.block_until_ready(both(a, b)))


def _time(name: str, config: ConfigDict) -> None:
    setup, batch, side = make_setup(config, 1000), config.train.batch_size, config.data.size
    vgg_params = vgg.load(config.loss.vgg_path) if config.loss.weights.vgg else {}
    state, vgg_params = replicate((initial_state(setup), vgg_params))
    shape = (jax.device_count(), batch // jax.device_count(), 2, side, side, 3)
    rest = np.random.default_rng(0).integers(0, 256, shape, np.uint8), Clock(0, 2), vgg_params
    step: Any = make_step(setup, config.loss.weights.to_dict())
    compiled = step.lower(state, *rest).compile()

    def advance() -> None:
        nonlocal state
        state, scalars = step(state, *rest)
        jax.device_get(scalars)

    time, memory = seconds(advance, budget=3), compiled.memory_analysis()
    floor = compiled.cost_analysis()["flops"] / (rate := _matmul_rate(config.train.dtype))
    notes = [
        f"{batch / time:.3g} pairs/s",
        f"{floor / time:.0%} of {rate / 1e9:.0f} GFLOP/s",
        f"SSIM + colour + frequency {_light_losses(config) / time:.1%}",
        f"peak {(memory.argument_size_in_bytes + memory.temp_size_in_bytes) / 1e6:.0f} MB a device",
    ]
    case = f"Step of {batch}, {name}, {config.train.dtype}"
    row(case, time, "its FLOPs as one product", floor, ", ".join(notes))


def step(args: argparse.Namespace, scratch: Path) -> None:
    runtime.keep_freed_memory()
    config = resolve_config(args.config, args.overrides)
    for dtype in args.dtype or ("float32", "bfloat16"):
        config.train.dtype = dtype
        _time(args.config, config)
