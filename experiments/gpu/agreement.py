"""Whether a device's step is the CPU's float32 step, from the same state and pairs."""

from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from experiments.gpu.stepping import Trainer

# The largest relative errors of a loss term and of a gradient. A GPU multiplies float32 with 10
# bits of mantissa, and bfloat16 has 7. A wrong gradient is off by 1 or so.
TOLERANCES = {"float32": (0.01, 0.05), "bfloat16": (0.05, 0.3)}
_LEAST_LOSS = 0.05  # The adversarial term passes through 0.


class Outcome(NamedTuple):
    losses: dict[str, float]
    gradients: dict[str, np.ndarray]


def outcome(trainer: Trainer, state: Any, pairs: np.ndarray) -> Outcome:
    """Adam's mean starts at 0 here, so after one step it is a multiple of the gradient."""
    parts = [f"{name}_optimizer" for name in ("generator", "discriminator")]
    zeros = {part: jax.tree.map(np.zeros_like, getattr(state, part)) for part in parts}
    trainer.start(state.replace(**zeros))
    scalars = jax.device_get(trainer.advance(pairs))
    means = {part: optax.tree.get(getattr(trainer.state, part), "mu") for part in parts}
    leaves = {part: jax.tree.leaves(jax.device_get(mean)) for part, mean in means.items()}
    return Outcome(
        {name: float(value) for name, value in scalars.items() if name.startswith("loss/")},
        {part: np.hstack([*map(np.ravel, found)]) for part, found in leaves.items() if found},
    )


def errors(found: Outcome, wanted: Outcome) -> tuple[float, float]:
    """The largest among the loss terms, and among the networks' gradients."""
    losses = [abs(found.losses[n] - v) / max(abs(v), _LEAST_LOSS) for n, v in wanted.losses.items()]
    gradients = [
        np.linalg.norm(found.gradients[part] - gradient) / np.linalg.norm(gradient)
        for part, gradient in wanted.gradients.items()
    ]
    return float(np.max(losses)), float(np.max(gradients))
