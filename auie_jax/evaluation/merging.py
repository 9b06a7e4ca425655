"""Several evaluations as one LaTeX table, with the best and the second best marked."""

import json
import math
import operator
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from auie_jax import errors
from auie_jax.evaluation import outside, tables
from auie_jax.evaluation.protocol import METRICS, Metric, Protocol
from auie_jax.evaluation.summary import FORMAT_VERSION, caption

_OURS = Protocol(None, tuple(METRICS)).columns
_MARKS = (r"\textbf{%s}", r"\underline{%s}")
_BADNESS: dict[str, Any] = {"higher": operator.neg, "lower": operator.pos, "nearer 0": abs}
_ARROWS = {"higher": " ↑", "lower": " ↓"}


def read(place: Path) -> dict[str, Any]:
    """The summary in a folder that `auie evaluate` wrote."""
    path = place / "summary.json" if place.is_dir() else place
    if not path.is_file():
        raise errors.UserError(f"{path}: no such file")
    with errors.reading_json(path, "an evaluation's summary"):
        summary = {"without_chart": []} | json.loads(path.read_bytes())
        errors.check_version(summary["format_version"], FORMAT_VERSION)
        latex({"": summary}, ())
        return summary


def _marked(cells: list[str], better: str) -> list[str]:
    """Values that print alike share a place."""
    if better not in _BADNESS:
        return cells
    ranked = {cell: _BADNESS[better](float(cell)) for cell in cells if cell != tables.ABSENT}
    marks = dict(zip(sorted(set(ranked.values())), _MARKS, strict=False))
    return [marks.get(ranked.get(cell, math.nan), "%s") % cell for cell in cells]


def latex(summaries: Mapping[str, Mapping[str, Any]], metrics: Sequence[str]) -> str:
    """A group of columns for each set, with `metrics`, or else with all that it has."""
    methods = list(dict.fromkeys(m for summary in summaries.values() for m in summary["methods"]))
    titles, rules, columns = [""], "", [["method", *map(tables.escaped, methods)]]
    for title, summary in summaries.items():
        found, first = summary["protocol"]["metrics"], len(columns) + 1
        for name in [name for name in metrics or found if name in found]:
            metric = _OURS.get(name) or Metric("", better=outside.direction(name))
            scores = (summary["methods"].get(method, {}).get(name) for method in methods)
            cells = _marked([tables.shown(score, metric.digits) for score in scores], metric.better)
            heading = name.strip(" ↑↓") + _ARROWS.get(metric.better, "")
            columns.append([tables.escaped(heading), *cells])
        if len(columns) < first:
            raise errors.UserError(f"{title} has none of those metrics, but {', '.join(found)}")
        titles.append(
            rf"\multicolumn{{{len(columns) + 1 - first}}}{{c}}{{{tables.escaped(title)}}}"
        )
        rules += rf"\cmidrule(lr){{{first}-{len(columns)}}}"
    top, header, *body = (" & ".join(row) + r" \\" for row in (titles, *zip(*columns, strict=True)))
    notes = (f"{title}: {caption(dict(summary))}" for title, summary in summaries.items())
    text = " ".join(["The best is bold, and the second best underlined.", *notes])
    alignment = "l" + "r" * (len(columns) - 1)
    return tables.latex_frame(alignment, [top, rules, header], body, text) + "\n"
