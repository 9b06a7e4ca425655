"""Table 4 and Figure 14: what each part of the method adds, and what each of our additions does."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from auie_jax.evaluation.study import Case
from auie_jax.evaluation.tables import Table
from experiments import intervals, plots
from experiments.lab import ABLATIONS, ADDED, NO_REFERENCE, PAIRED, Lab, cell


class Comparison(NamedTuple):
    """`table` has the first variant's means, and then the others' `differences` from it."""

    table: Table
    differences: dict[str, dict[str, tuple[float, float, float]]]  # By column, then by variant.


def _interval(metric: str, mean: float, low: float, high: float) -> str:
    digits = 2 if metric == "psnr" else 3
    text = f"{mean:+.{digits}f} ±{(high - low) / 2:.{digits}f}"
    return f"{text} *" if low * high > 0 else text


def compare(lab: Lab, names: Sequence[str], sets: Mapping[str, list[Case]]) -> Comparison:
    """Of trained variants. A star marks an interval that leaves out 0."""
    columns, differences = [["variant", *names]], {}
    for title, cases in sets.items():
        metrics = PAIRED if cases[0].reference else NO_REFERENCE
        scores = lab.score_seeds(cases, names, metrics)
        estimates = np.stack(intervals.differences(scores), axis=-1)
        for place, metric in enumerate(metrics):
            heading, found = f"{title} ({scores.shape[2]}) {metric}", estimates[:, place].tolist()
            first = cell(metric, scores[0, ..., place].mean())
            columns.append([heading, first, *(_interval(metric, *ends) for ends in found)])
            differences[heading] = dict(zip(names[1:], map(tuple, found), strict=True))
    return Comparison(Table([list(row) for row in zip(*columns, strict=True)]), differences)


def held_out(lab: Lab, part: str = "test") -> dict[str, list[Case]]:
    return {name: lab.cases(name, part) for name in lab.paired_sets(part)}


def table4(lab: Lab) -> None:
    """Section 4.5's variants, and the full model with each of our additions, on the test sets."""
    names = [*ABLATIONS, *ADDED, "paper_plus"]
    lab.train(names, lab.seeds)
    result = compare(lab, names, held_out(lab) | {"Challenge60": lab.cases("Challenge60")})
    lab.write("table4", result.table)
    plots.differences(result.differences, lab.out / "figure14.png")


def additions(lab: Lab) -> None:
    """Our additions on the validation sets, which decide what `paper_plus` has."""
    names = ["full", *ADDED, "paper_plus"]
    lab.train(names, lab.seeds)
    lab.write("additions", compare(lab, names, held_out(lab, "validation")).table)
