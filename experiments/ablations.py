"""Table 4 and Figure 14: what each part of the method adds, and what each of our additions does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auie_jax.evaluation.study import Case
from auie_jax.evaluation.tables import Table
from auie_jax.models.architecture import ADDITIONS
from experiments import intervals, plots
from experiments.lab import ABLATIONS, NO_REFERENCE, PAIRED, PAPER_PLUS, Lab, cell, having

Scores = dict[str, dict[str, np.ndarray]]  # By variant, then by column: (seeds, images).


class Comparison(NamedTuple):
    """`table` has the first variant's means, and then the others' `differences` from it."""

    table: Table
    differences: dict[str, dict[str, tuple[float, float, float]]]  # By column, then by variant.


def _interval(metric: str, mean: float, low: float, high: float) -> str:
    digits = 2 if metric == "psnr" else 3
    text = f"{mean:+.{digits}f} ±{(high - low) / 2:.{digits}f}"
    return f"{text} *" if low * high > 0 else text


def measure(lab: Lab, names: Sequence[str], sets: Mapping[str, list[Case]]) -> Scores:
    """Of trained variants."""
    found: Scores = {name: {} for name in names}
    for title, cases in sets.items():
        metrics = PAIRED if cases[0].reference else NO_REFERENCE
        for name, scores in zip(found, lab.score_seeds(cases, list(found), metrics), strict=True):
            for metric, values in zip(metrics, np.moveaxis(scores, -1, 0), strict=True):
                found[name][f"{title} ({values.shape[1]}) {metric}"] = values
    return found


def compare(scores: Scores) -> Comparison:
    """A star marks an interval that leaves out 0."""
    first, *others = scores
    columns, differences = [["variant", *scores]], {}
    for heading, values in scores[first].items():
        stacked = np.stack([own[heading] for own in scores.values()])[..., None]
        found, metric = np.hstack(intervals.differences(stacked)).tolist(), heading.split()[-1]
        cells = (_interval(metric, *ends) for ends in found)
        columns.append([heading, cell(metric, values.mean()), *cells])
        differences[heading] = dict(zip(others, map(tuple, found), strict=True))
    return Comparison(Table([list(row) for row in zip(*columns, strict=True)]), differences)


def held_out(lab: Lab, part: str = "test") -> dict[str, list[Case]]:
    return {name: lab.cases(name, part) for name in lab.paired_sets(part)}


def table4(lab: Lab) -> None:
    """Section 4.5's variants, and the full model with each of our additions, on the test sets."""
    names = [*ABLATIONS, *map(having, ADDITIONS), having(*ADDITIONS), PAPER_PLUS]
    lab.train(names, lab.seeds)
    sets = held_out(lab) | {"Challenge60": lab.cases("Challenge60")}
    result = compare(measure(lab, names, sets))
    lab.write("table4", result.table)
    plots.differences(result.differences, lab.out / "figure14.png")
