"""Scoring a study and writing all of its files."""

import json
from pathlib import Path
from typing import Any

from auie_jax import files
from auie_jax.evaluation import report, scoring, tables
from auie_jax.evaluation.study import Study
from auie_jax.evaluation.summary import caption, summarise

FILES = ("scores.csv", "summary.json", "table.md", "table.tex", "report.html")


def evaluate(
    study: Study, out: Path, *, keep_seen: bool = False, pictures: Path | None = None
) -> dict[str, Any]:
    """Writes FILES into `out`, prints the means, and returns the summary."""
    scores = scoring.score(study, keep_seen=keep_seen, pictures=pictures)
    summary = summarise(study, scores)
    note, means = caption(summary), tables.means(summary, study.columns)
    print(*map(tables.terminal, means), note, sep="\n\n")
    contents = {
        "scores.csv": tables.scores_csv(study, scores),
        "summary.json": json.dumps(summary, indent=2) + "\n",
        "table.md": "\n\n".join([*map(tables.markdown, means), note]) + "\n",
        "table.tex": "\n\n".join(tables.latex(table, note) for table in means) + "\n",
        "report.html": report.render(study, scores, summary),
    }
    for name in FILES:
        files.write(out / name, contents[name].encode(errors="backslashreplace"))
    return summary
