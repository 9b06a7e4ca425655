"""The two weaknesses that the paper admits: the frequency path's memory, and a red bias."""

import jax
from ml_collections import ConfigDict

from auie_jax.evaluation.tables import Table
from auie_jax.training.config import load
from auie_jax.training.state import blank_state, make_setup
from experiments.ablations import score_variants
from experiments.lab import POOLED_BINS, Lab, cell, mean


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
    """The frequency path on the full spectrum, against a pooled one."""
    names = ["full", "other_spectrum"]
    summaries = score_variants(lab, "spectrum", names)
    paired = [name for name in summaries if name != "Challenge60"]
    rows = [
        [
            "size",
            "bins a side",
            "path's parameters",
            "D in training, MB",
            *(f"{s} psnr" for s in paired),
        ]
    ]
    for name in names:
        scores = (cell("psnr", mean(summaries[s], name, "psnr")) for s in paired)
        rows.append([*_cost(lab.variant_config(name)), *scores])
    paper = load("paper")
    for bins in (POOLED_BINS, 0):
        paper.discriminator.spectrum_bins = bins
        rows.append([*_cost(paper), *["not trained"] * len(paired)])
    lab.write("spectrum", Table(rows, 2))


def red_bias(lab: Lab) -> None:
    """Each channel's mean signed error, with its 95% interval."""
    methods = lab.compared_methods() | {"its second seed": lab.trained("second_seed")}
    rows = [["set", "method", "red", "green", "blue"]]
    for name in ("UIEB", "SUID"):
        if (lab.out / f"models/full/splits/{name.lower()}-test.txt").exists():
            summary = lab.score(f"red-bias-{name}", lab.cases(name), methods, ["signed_error"])
            for method, errors in summary["methods"].items():
                cells = (
                    "{mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**e) for e in errors.values()
                )
                rows.append([name, method, *cells])
    lab.write("red_bias", Table(rows, 2))
