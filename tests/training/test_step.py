import jax
import numpy as np
import optax

from auie_jax.models import vgg
from auie_jax.models.architecture import ADDITIONS
from auie_jax.training.state import initial_state, make_setup
from auie_jax.training.step import Clock, make_step, replicate
from tests import helpers

PAIRS = np.array([helpers.pair(seed, (32, 32)) for seed in range(4)])


def two_steps(config, devices):
    """With plain gradient descent: Adam would hide a gradient of the wrong scale."""
    setup = make_setup(config, 2)
    sgd = optax.sgd(1e-3)
    setup = type(setup)(
        **vars(setup) | {"generator_optimizer": sgd, "discriminator_optimizer": sgd}
    )
    step = make_step(setup, config.loss.weights.to_dict())
    start = jax.device_get(initial_state(setup))
    state, vgg_params = start, vgg.load(config.loss.vgg_path)
    for _ in range(2):
        batch = PAIRS.reshape(devices, -1, *PAIRS.shape[1:])
        state, scalars = jax.device_get(step(state, batch, Clock(0, 2), vgg_params))
    return start, state, scalars


def test_two_devices_make_the_same_update_as_one(vgg_file):
    config = helpers.tiny_config(vgg_file, **{"augment.min_crop": 0.6})
    (start, one, scalars), (_, two, others) = (two_steps(config, devices) for devices in (1, 2))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=2e-6), one, two)
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-3, 1e-6), scalars, others)
    assert {f"loss/{term}" for term, on in config.loss.weights.items() if on} < set(scalars)
    for part in ("generator", "discriminator", "spectral_vectors"):
        change = jax.tree.map(np.subtract, getattr(start, part), getattr(one, part))
        assert optax.tree.norm(change) > 1e-4


def test_bfloat16_with_the_transform_head_keeps_float32_state_and_losses(vgg_file):
    changes = {"generator.head": "transform", "generator.cells": 8, "augment.size": 32}
    changes |= {"loss.weights.water": 1.0, "loss.weights.restless": 1.0, "loss.stride": 2}
    config = helpers.tiny_config(vgg_file, **changes, **{"train.dtype": "bfloat16"})
    _, state, scalars = two_steps(config, 1)
    for array in jax.tree.leaves((state.generator, state.discriminator, scalars)):
        assert array.dtype == np.float32 and np.isfinite(array).all()
    assert scalars["gradient_norm/generator"] > 0 and scalars["loss/restless"] > 0


def test_the_papers_generator_learns_from_every_devices_pairs(vgg_file):
    """Each device has a water of its own, so a gradient that isn't shared mends only one."""
    changes = {f"generator.{name}": False for name in ADDITIONS} | {"optimizer.ema": 0.0}
    changes |= {f"loss.weights.{name}": 0.0 for name in ("adversarial", "vgg", "frequency")}
    config = helpers.tiny_config(vgg_file, **changes, **{"optimizer.learning_rate": 1e-2})
    clean = np.array([helpers.pair(seed, (16, 16))[1] for seed in range(4)])
    waters = np.array([(0.2, 0.6, 1), (1, 0.6, 0.2)])[:, None, None, None]
    degraded = (clean * waters).astype(np.uint8)
    pairs = np.stack([degraded, np.broadcast_to(clean, degraded.shape)], axis=2)
    setup = make_setup(config, 150)
    step, state = make_step(setup, config.loss.weights.to_dict()), replicate(initial_state(setup))
    for _ in range(150):
        state, _ = jax.block_until_ready(step(state, pairs, Clock(0, 2), {}))
    generate = jax.jit(setup.generator.apply)
    for images in degraded / np.float32(255):
        enhanced = generate({"params": jax.device_get(state.generator)}, images)
        assert helpers.difference(enhanced, clean / 255) < 0.4 * helpers.difference(
            images, clean / 255
        )
