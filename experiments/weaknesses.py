"""The two weaknesses that the paper admits: the frequency path's memory, and a red bias."""

import jax
import numpy as np
from ml_collections import ConfigDict

from auie_jax.evaluation.tables import Table
from auie_jax.training.config import load
from auie_jax.training.state import blank_state, make_setup
from experiments import intervals
from experiments.ablations import compare, held_out, measure
from experiments.lab import PAPER_PLUS, POOLED_BINS, Lab


def _cost(config: ConfigDict) -> list[str]:
    """The frequency path's size, and the memory of D with its gradient and Adam's moments."""
    state = blank_state(make_setup(config, 1))
    path = [layer for name, layer in state.discriminator.items() if name.startswith("Dense")]
    held = (state.discriminator, state.discriminator, state.discriminator_optimizer)
    return [
        f"{config.augment.size}²",
        f"{config.discriminator.spectrum_bins or 'all'}",
        f"{sum(array.size for array in jax.tree.leaves(path)):,}",
        f"{sum(array.nbytes for array in jax.tree.leaves(held)) / 1e6:.0f}",
    ]


def spectrum(lab: Lab) -> None:
    """The frequency path on the full spectrum, against a pooled one: its cost, then its scores."""
    names, paper = ["full", "other_spectrum"], load("paper")
    rows = [["size", "bins a side", "path's parameters", "D in training, MB"]]
    rows += [_cost(lab.variant_config(name)) for name in names]
    for bins in (POOLED_BINS, 0):
        paper.discriminator.spectrum_bins = bins
        rows.append(_cost(paper))
    lab.train(names, lab.seeds)
    lab.write("spectrum", Table(rows, 2), compare(measure(lab, names, held_out(lab))).table)


def red_bias(lab: Lab) -> None:
    """Each channel's mean signed error in the paper's model, and in that with our additions."""
    names = ["full", PAPER_PLUS]
    lab.train(names, lab.seeds)
    rows = [["set", "variant", "red", "green", "blue"]]
    for title, cases in held_out(lab).items():
        errors = lab.score_seeds(cases, names, ["signed_error"])
        for name, own in zip(names, errors, strict=True):
            mean, low, high = (part[0] for part in intervals.differences(np.stack([0 * own, own])))
            cells = map("{:+.1f} ±{:.1f}".format, mean, (high - low) / 2)
            rows.append([title, name, *cells])
    lab.write("red_bias", Table(rows, 2))
