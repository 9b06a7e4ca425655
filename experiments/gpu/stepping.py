"""The train step on pairs that are in memory, and its speed."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from auie_jax.losses import frequency, spatial
from auie_jax.models import vgg
from auie_jax.training.state import initial_state, make_setup
from auie_jax.training.step import Clock, Scalars, make_step, replicate
from experiments.benchmarks.measure import row, seconds


class Trainer:
    """A compiled step and its state, on `devices` or on all. `settings` are a config's."""

    def __init__(self, settings: Any, vgg_params: vgg.Params, devices: Any = None) -> None:
        self.settings, self._devices = settings, devices or jax.local_devices()
        self.setup = make_setup(settings, settings["train"]["steps"] or 1)
        self.step: Any = make_step(self.setup, settings["loss"]["weights"], devices)
        self._vgg_params = replicate(vgg_params, devices)
        self.state: Any = None

    @functools.cached_property
    def _fresh(self) -> Any:
        return jax.device_get(initial_state(self.setup))

    def start(self, state: Any = None) -> None:
        """From a state of NumPy arrays, or afresh."""
        self.state = replicate(state or self._fresh, self._devices)

    def arguments(self, pairs: np.ndarray, epoch: int = 0) -> tuple[Any, ...]:
        shares = pairs.reshape(len(self._devices), -1, *pairs.shape[1:])
        return self.state, shares, Clock(epoch, self.settings["loss"]["period"]), self._vgg_params

    def advance(self, pairs: np.ndarray, epoch: int = 0) -> Scalars:
        """`pairs` is (batch, 2, S, S, 3) uint8. It returns before the device has finished."""
        self.state, scalars = self.step(*self.arguments(pairs, epoch))
        return scalars


def _matmul_rate(dtype: str) -> float:
    """FLOP/s on one device."""
    side = 2048 if jax.default_backend() == "cpu" else 8192
    matrix = jax.random.normal(jax.random.key(0), (side, side), dtype)
    product = jax.jit(jnp.matmul)
    return 2 * side**3 / seconds(lambda: product(matrix, matrix).block_until_ready())


def _light_losses(count: int, side: int) -> float:
    """Seconds for the SSIM, colour and frequency terms and their gradient, on one device."""

    def total(a: jax.Array, b: jax.Array) -> jax.Array:
        return spatial.ssim(a, b) + spatial.colour(a, b) + frequency.frequency(a, b)

    a, b = jax.random.uniform(jax.random.key(0), (2, count, side, side, 3))
    both = jax.jit(jax.value_and_grad(total))
    return seconds(lambda: jax.block_until_ready(both(a, b)))


def report(name: str, trainer: Trainer, pairs: np.ndarray) -> float:
    """Starts afresh, prints a row of the benchmarks' table, and returns a step's seconds."""
    dtype, count = trainer.settings["train"]["dtype"], len(pairs) // jax.local_device_count()
    trainer.start()
    compiled = trainer.step.lower(*trainer.arguments(pairs)).compile()
    memory = compiled.memory_analysis()
    taken = seconds(lambda: jax.device_get(trainer.advance(pairs)), budget=3)
    floor = compiled.cost_analysis()["flops"] / (rate := _matmul_rate(dtype))
    light = _light_losses(count, trainer.setup.augmentation.size)
    notes = [
        f"{len(pairs) / taken:.3g} pairs/s",
        f"{floor / taken:.0%} of {rate / 1e9:.0f} GFLOP/s",
        f"SSIM + colour + frequency {light / taken:.1%}",
        f"peak {(memory.argument_size_in_bytes + memory.temp_size_in_bytes) / 1e6:.0f} MB a device",
    ]
    case = f"Step of {len(pairs)}, {name}, {dtype}"
    row(case, taken, "its FLOPs as one product", floor, ", ".join(notes))
    return taken
