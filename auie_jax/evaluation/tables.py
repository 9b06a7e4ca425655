"""Scores as text: for a terminal, Markdown, LaTeX and a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from auie_jax.evaluation.protocol import Metric
from auie_jax.evaluation.scoring import Scores
from auie_jax.evaluation.study import Study
from auie_jax.media.spreadsheets import inert

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
}


ABSENT = "-"


class Table(NamedTuple):
    """The first row is the header. The first `labels` columns are text, and the rest numbers."""

    rows: list[list[str]]
    labels: int = 1


def shown(estimate: Mapping[str, float] | None, digits: int) -> str:
    return f"{estimate['mean']:.{digits}f}" if estimate else ABSENT


def means(summary: Mapping[str, Any], columns: Mapping[str, Metric]) -> list[Table]:
    """The table of methods, and the table by style if there are styles."""

    def rows(methods: Mapping[str, Any], *labels: str) -> list[list[str]]:
        return [
            [*labels, method, *(shown(scores.get(c), m.digits) for c, m in columns.items())]
            for method, scores in methods.items()
        ]

    overall = Table([["method", *columns], *rows(summary["methods"])])
    by_style = [
        row
        for style, group in summary["styles"].items()
        for row in rows(group["methods"], f"{style} ({group['images']})")
    ]
    return (
        [overall, Table([["style", "method", *columns], *by_style], 2)] if by_style else [overall]
    )


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def terminal(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table.rows, strict=True)]
    return "\n".join(
        "  ".join(
            (str.ljust if i < table.labels else str.rjust)(_one_line(cell), widths[i])
            for i, cell in enumerate(row)
        )
        for row in table.rows
    )


def markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        # An underscore between letters is plain text already.
        special = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"
        return "| " + " | ".join(re.sub(special, r"\\\g<0>", _one_line(c)) for c in cells) + " |"

    header, *body = table.rows
    rule = "|---" * table.labels + "|--:" * (len(header) - table.labels) + "|"
    return "\n".join([line(header), rule, *map(line, body)])


def escaped(text: str) -> str:
    """For LaTeX."""
    return _one_line(text).translate(str.maketrans(_LATEX))


def latex(table: Table, caption: str) -> str:
    header, *body = (" & ".join(map(escaped, row)) + r" \\" for row in table.rows)
    alignment = "l" * table.labels + "r" * (len(table.rows[0]) - table.labels)
    return latex_frame(alignment, [header], body, caption)


def latex_frame(alignment: str, header: list[str], body: list[str], caption: str) -> str:
    """Around lines that are LaTeX already. It needs the booktabs package."""
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(caption)}}}"]
    content = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *header, r"\midrule", *body]
    return "\n".join([*opening, *content, r"\bottomrule", r"\end{tabular}", r"\end{table}"])


def scores_csv(study: Study, scores: Scores) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(["method", "file", *map(inert, study.columns)])
    for m, method in enumerate(study.methods):
        for case, values in zip(scores.cases, scores.values[:, m], strict=True):
            cells = ("" if math.isnan(value) else f"{value:.8g}" for value in values)
            writer.writerow([inert(method), inert(case.name), *cells])
    return out.getvalue()
