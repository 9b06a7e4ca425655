"""The train step: one generator pass, then a simultaneous update of D and G."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.typing import ArrayLike

from auie_jax import guards, thumbnails, transform
from auie_jax.data.augment import augment
from auie_jax.losses import adversarial, total, water
from auie_jax.models import spectral_norm, vgg
from auie_jax.training.state import Setup, State
from auie_jax.transform import Correction

AXIS = "batch"
_SECOND_PASS_EVERY = 4  # One image in four is enough to learn from, at a quarter of the cost.
Scalars = dict[str, jax.Array]


class Clock(NamedTuple):
    """Eq. 5's inputs. They are traced, so a new epoch or period compiles nothing."""

    epoch: ArrayLike
    period: ArrayLike


Step = Callable[[State, Any, Clock, vgg.Params], tuple[State, Scalars]]


def _estimate(setup: Setup, params: Any, thumbnail: jax.Array) -> jax.Array:
    grid: Any = setup.generator.apply({"params": params}, thumbnail)
    return jax.vmap(guards.calmed)(grid, thumbnail)


def _apply(grid: jax.Array, view: thumbnails.View, image: jax.Array) -> jax.Array:
    return transform.apply(Correction(grid, *view), image)


def _restless(setup: Setup, params: Any, enhanced: jax.Array) -> jax.Array:
    """How much the generator would change its own results, on a share of the batch."""
    again = jax.lax.stop_gradient(enhanced[: -(-len(enhanced) // _SECOND_PASS_EVERY)])
    view = thumbnails.View(again, jnp.zeros((len(again), 3, 3)))
    return jnp.abs(jax.vmap(_apply)(_estimate(setup, params, again), view, again) - again).mean()


def _enhance(
    setup: Setup, weights: Mapping[str, float], params: Any, degraded: jax.Array
) -> tuple[jax.Array, Scalars]:
    """The enhanced pixels that the losses see, and the terms that need no reference."""
    architecture, seen = setup.generator.architecture, _seen(setup, degraded)
    if architecture.head == "image":
        output: Any = _seen(setup, setup.generator.apply({"params": params}, degraded))
        # Clipped as users see it, but with a gradient that still pulls a clipped pixel back.
        return output + jax.lax.stop_gradient(jnp.clip(output, 0, 1) - output), {}
    view = jax.vmap(lambda image: thumbnails.view(image, architecture.size))(degraded)
    grid = _estimate(setup, params, view.thumbnail)
    small = jax.vmap(lambda g, t: transform.of_picture(Correction(g, t)))(grid, view.thumbnail)
    terms = {}
    if weights["water"]:
        terms["water"] = water.spoilt(small, view.thumbnail)
    if weights["blue"]:
        terms["blue"] = water.faded(small, view.thumbnail)
    if weights["restless"]:
        terms["restless"] = _restless(setup, params, small)
    return jax.vmap(_apply)(grid, view, seen), terms


def _seen(setup: Setup, images: Any) -> jax.Array:
    return images[:, :: setup.loss_stride, :: setup.loss_stride]


def _augmented(setup: Setup, step: jax.Array, pairs: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Keys follow a pair's place in the global batch, so the device count changes nothing."""
    places = jax.lax.axis_index(AXIS) * len(pairs) + jnp.arange(len(pairs))
    key = jax.random.fold_in(jax.random.key(setup.seed), step)
    return jax.vmap(lambda i, pair: augment(jax.random.fold_in(key, i), pair, setup.augmentation))(
        places, pairs
    )


def _descend(
    optimizer: optax.GradientTransformation, gradient: Any, state: optax.OptState, params: Any
) -> tuple[Any, optax.OptState, jax.Array]:
    """Returns the new parameters and optimiser state, and the gradient's norm."""
    gradient = jax.lax.pmean(gradient, AXIS)
    updates, state = optimizer.update(gradient, state, params)
    return optax.apply_updates(params, updates), state, optax.tree.norm(gradient)


def _judge(setup: Setup, params: Any, degraded: jax.Array, candidate: jax.Array) -> Any:
    assert setup.discriminator
    return setup.discriminator.apply({"params": params}, degraded, candidate)


def _update_discriminator(
    setup: Setup, state: State, degraded: jax.Array, reference: jax.Array, enhanced: jax.Array
) -> tuple[State, Any, Scalars]:
    """Also returns the normalised parameters from before the update, which judge the generator."""

    def loss(params: Any) -> tuple[jax.Array, Any]:
        normalised, vectors = spectral_norm.normalise(params, state.spectral_vectors)
        real, fake = (_judge(setup, normalised, degraded, x) for x in (reference, enhanced))
        hinge = adversarial.discriminator_hinge(real.mixed, fake.mixed)
        scalars = {"loss/discriminator": hinge}
        for source, verdict in (("real", real), ("fake", fake)):
            for path in ("patch", "frequency"):
                if (output := getattr(verdict, path)) is not None:
                    scalars[f"discriminator/{path}_{source}"] = output.mean()
        return hinge, (normalised, vectors, scalars)

    gradient, (normalised, vectors, scalars) = jax.grad(loss, has_aux=True)(state.discriminator)
    params, optimizer, scalars["gradient_norm/discriminator"] = _descend(
        setup.discriminator_optimizer, gradient, state.discriminator_optimizer, state.discriminator
    )
    state = dataclasses.replace(
        state, discriminator=params, discriminator_optimizer=optimizer, spectral_vectors=vectors
    )
    return state, normalised, scalars


def _step(
    setup: Setup,
    weights: Mapping[str, float],
    state: State,
    pairs: jax.Array,
    clock: Clock,
    vgg_params: vgg.Params,
) -> tuple[State, Scalars]:
    degraded, reference = _augmented(setup, state.step, pairs)
    (enhanced, own_terms), pull_back = jax.vjp(
        lambda params: _enhance(setup, weights, params, degraded), state.generator
    )
    degraded, reference = _seen(setup, degraded), _seen(setup, reference)

    critic = None
    scalars: Scalars = {}
    if weights["adversarial"]:
        state, critic, scalars = _update_discriminator(setup, state, degraded, reference, enhanced)

    gradient_of = jax.value_and_grad(total.generator_loss, (0, 2), has_aux=True)
    (loss, terms), gradients = gradient_of(
        enhanced,
        reference,
        own_terms,
        weights=weights,
        judge=lambda candidate: _judge(setup, critic, degraded, candidate).mixed,
        vgg_params=vgg_params,
        epoch=clock.epoch,
        period=clock.period,
        dtype=setup.generator.dtype,
    )
    params, optimizer, scalars["gradient_norm/generator"] = _descend(
        setup.generator_optimizer,
        pull_back(gradients)[0],
        state.generator_optimizer,
        state.generator,
    )
    # The average forgets quickly at first, so that a short run isn't held at its initial weights.
    decay = jnp.minimum(setup.ema, (state.step + 1) / (state.step + 10))
    state = dataclasses.replace(
        state,
        step=state.step + 1,
        generator=params,
        average=optax.incremental_update(params, state.average, 1 - decay),
        generator_optimizer=optimizer,
    )
    scalars |= {"loss/total": loss} | {f"loss/{name}": value for name, value in terms.items()}
    return state, jax.lax.pmean(scalars, AXIS)


def make_step(setup: Setup, weights: Mapping[str, float], devices: Any = None) -> Step:
    """The compiled step. It takes pairs as (local devices, N, 2, S, S, 3) uint8."""
    step = functools.partial(_step, setup, weights)
    return jax.pmap(
        step, AXIS, in_axes=(None, 0, None, None), out_axes=None, donate_argnums=0, devices=devices
    )


def replicate(tree: Any, devices: Any = None) -> Any:
    """Puts arrays where the step wants them. Otherwise it compiles twice, or copies each call."""
    copy = jax.pmap(lambda x, _: x, AXIS, in_axes=(None, 0), out_axes=None, devices=devices)
    return copy(tree, np.zeros(len(devices or jax.local_devices()), np.float32))
