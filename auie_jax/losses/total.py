"""The generator's objective."""

from collections.abc import Callable, Mapping

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike, DTypeLike

from auie_jax.losses import adversarial, frequency, perceptual, spatial
from auie_jax.models import vgg


def generator_loss(
    enhanced: jax.Array,
    reference: jax.Array,
    own_terms: Mapping[str, jax.Array] | None = None,
    *,
    weights: Mapping[str, float],
    judge: Callable[[jax.Array], jax.Array],
    vgg_params: vgg.Params,
    epoch: ArrayLike,
    period: ArrayLike,
    dtype: DTypeLike = jnp.float32,
) -> tuple[jax.Array, dict[str, jax.Array]]:
    """Eq. 15, and its unweighted terms. A term whose weight is 0 is never traced.

    `own_terms` are those that the caller has worked out, because they need the generator.
    """
    available: dict[str, Callable[[], jax.Array]] = {
        "adversarial": lambda: adversarial.generator_hinge(judge(enhanced)),
        "pixel": lambda: spatial.alternating(enhanced, reference, epoch=epoch, period=period),
        "ssim": lambda: spatial.ssim(enhanced, reference),
        "colour": lambda: spatial.colour(enhanced, reference),
        "vgg": lambda: perceptual.perceptual(enhanced, reference, params=vgg_params, dtype=dtype),
        "frequency": lambda: frequency.frequency(enhanced, reference),
        "log_error": lambda: spatial.log_error(enhanced, reference),
    }
    terms = {name: term() for name, term in available.items() if weights.get(name)}
    terms |= own_terms or {}
    return sum((weights[name] * value for name, value in terms.items()), jnp.zeros(())), terms
