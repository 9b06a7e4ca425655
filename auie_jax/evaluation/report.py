"""report.html. It shows a fixed number of pictures, so its size doesn't depend on the set's."""

import base64
import functools
import io
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from auie_jax.evaluation.scoring import HISTOGRAM_BINS, REFERENCE, Scores
from auie_jax.evaluation.study import RAW, Study
from auie_jax.evaluation.summary import caption
from auie_jax.media.photo import rgb8

SAMPLES, WORST = 8, 4
PREVIEW_SIDE = 480


def _preview(image: np.ndarray) -> str:
    picture, out = Image.fromarray(image), io.BytesIO()
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
    picture.save(out, "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(out.getvalue()).decode()


def _curves(histograms: dict[str, np.ndarray]) -> dict[str, list[str]]:
    """SVG points in a 255 x 100 box. Spikes at the ends are cut, or they would flatten the rest."""
    top = 1.05 * max(shares[:, 1:-1].max() for shares in histograms.values()) or 1
    xs = (np.arange(HISTOGRAM_BINS) + 0.5) * 255 / HISTOGRAM_BINS
    return {
        name: [
            " ".join(
                f"{x:.0f},{100 - 100 * min(y / top, 1):.1f}" for x, y in zip(xs, row, strict=True)
            )
            for row in shares
        ]
        for name, shares in histograms.items()
    }


def render(study: Study, scores: Scores, summary: dict[str, Any]) -> str:
    @functools.cache
    def previews(index: int) -> dict[str, str]:
        case = scores.cases[index]
        results, reference = study.load(case, rgb8.read_rgb(case.path))
        shown = results if reference is None else results | {REFERENCE: reference}
        return {name: _preview(image) for name, image in shown.items()}

    column = study.protocol.leading_column
    metric = study.protocol.columns[column]
    first = scores.values[..., 0]
    badness = {"higher": -first, "lower": first, "nearer 0": np.abs(first)}[metric.better]
    worst = {
        method: [
            (scores.cases[i].name, first[i, m], previews(i))
            for i in np.argsort(-badness[:, m], kind="stable")[:WORST].tolist()
        ]
        for m, method in enumerate(study.methods)
        if method != RAW or len(study.methods) == 1
    }
    spaced = np.unique(np.linspace(0, len(scores.cases) - 1, SAMPLES).round().astype(int))
    loader = jinja2.PackageLoader("auie_jax.evaluation", ".")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template("report.html").render(
        summary=summary,
        caption=caption(summary),
        columns=study.columns,
        samples=[(scores.cases[i].name, previews(i)) for i in spaced.tolist()],
        worst=worst,
        worst_by=column,
        curves=_curves(scores.histograms),
    )
