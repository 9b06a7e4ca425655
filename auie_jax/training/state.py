"""What training carries from step to step, and the fixed parts that a config makes."""

import dataclasses
from typing import Any

import flax.struct
import jax
import jax.numpy as jnp
import numpy as np
import optax

from auie_jax.data.augment import Augmentation
from auie_jax.models import spectral_norm
from auie_jax.models.architecture import Architecture
from auie_jax.models.discriminator import Discriminator
from auie_jax.models.generator import Generator


@flax.struct.dataclass
class State:
    """One copy, whatever the number of devices. `average` is the generator that gets exported."""

    step: jax.Array
    generator: Any
    average: Any
    generator_optimizer: optax.OptState
    discriminator: Any
    discriminator_optimizer: optax.OptState
    spectral_vectors: spectral_norm.Vectors


@dataclasses.dataclass(frozen=True)
class Setup:
    """The static side of a run."""

    generator: Generator
    discriminator: Discriminator | None
    generator_optimizer: optax.GradientTransformation
    discriminator_optimizer: optax.GradientTransformation
    augmentation: Augmentation
    loss_stride: int
    ema: float
    seed: int


def _optimizer(settings: Any, peak: float, steps: int) -> optax.GradientTransformation:
    decay = optax.cosine_decay_schedule(peak, steps) if settings["cosine"] else lambda _: peak

    def schedule(step: Any) -> jax.Array:
        return decay(step) * jnp.minimum((step + 1) / (settings["warmup_steps"] + 1), 1)

    return optax.chain(
        optax.clip_by_global_norm(settings["clip_norm"])
        if settings["clip_norm"]
        else optax.identity(),
        optax.adamw(
            schedule,
            settings["beta1"],
            settings["beta2"],
            weight_decay=settings["weight_decay"],
            mask=lambda params: jax.tree.map(lambda array: array.ndim > 1, params),
        ),
    )


def make_setup(config: Any, steps: int) -> Setup:
    """`config` is a ConfigDict, or the same as plain dicts."""
    dtype, settings = jnp.dtype(config["train"]["dtype"]), config["optimizer"]
    discriminator = Discriminator(**config["discriminator"], dtype=dtype)
    return Setup(
        generator=Generator(Architecture(**config["generator"]), dtype),
        discriminator=discriminator if config["loss"]["weights"]["adversarial"] else None,
        generator_optimizer=_optimizer(settings, settings["learning_rate"], steps),
        discriminator_optimizer=_optimizer(
            settings, settings["discriminator_learning_rate"], steps
        ),
        augmentation=Augmentation(**config["augment"]),
        loss_stride=config["loss"]["stride"],
        ema=settings["ema"],
        seed=config["seed"],
    )


def initial_state(setup: Setup, generator: Any = None) -> State:
    """The state before the first step, around the given generator parameters or fresh ones."""
    # It runs once, and optimising the random number generators would take ten seconds.
    options = {"xla_backend_optimization_level": 0}
    return jax.jit(lambda given: _create(setup, given), compiler_options=options)(generator)


def blank_state(setup: Setup) -> State:
    """Zeros in the state's shape, to restore a checkpoint into."""
    shapes = jax.eval_shape(lambda: _create(setup, None))
    return jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)


def _create(setup: Setup, generator: Any) -> State:
    keys = jax.random.split(jax.random.key(setup.seed, impl="unsafe_rbg"), 3)
    if generator is None:
        side = setup.generator.architecture.size
        generator = setup.generator.init(keys[0], jnp.zeros((1, side, side, 3)))["params"]
    discriminator: Any = {}
    if setup.discriminator:
        seen = setup.augmentation.size // setup.loss_stride
        blank = jnp.zeros((1, seen, seen, 3))
        discriminator = setup.discriminator.init(keys[1], blank, blank)["params"]
    return State(
        step=jnp.zeros((), jnp.int32),
        generator=generator,
        average=generator,
        generator_optimizer=setup.generator_optimizer.init(generator),
        discriminator=discriminator,
        discriminator_optimizer=setup.discriminator_optimizer.init(discriminator),
        spectral_vectors=spectral_norm.init(discriminator, keys[2]),
    )
