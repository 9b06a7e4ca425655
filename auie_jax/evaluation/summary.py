"""Means, their bootstrap intervals and paired differences: the content of summary.json."""

import itertools
from typing import Any

import numpy as np

from auie_jax.evaluation.scoring import Scores
from auie_jax.evaluation.study import Study
from auie_jax.version import __version__

FORMAT_VERSION = 1
RESAMPLES = 2000


def bootstrap_means(values: np.ndarray) -> np.ndarray:
    """(images, ...) -> (RESAMPLES, ...). All methods share each resample, so differences pair."""
    count, rng = len(values), np.random.default_rng(0)
    flat = values.reshape(count, -1)
    means = [
        np.bincount(rng.integers(count, size=count), minlength=count) @ flat
        for _ in range(RESAMPLES)
    ]
    return np.reshape(means, (RESAMPLES, *values.shape[1:])) / count


def _estimates(columns: list[str], means: np.ndarray, resampled: np.ndarray) -> dict[str, Any]:
    low, high = np.quantile(resampled, (0.025, 0.975), axis=0).tolist()
    return {
        column: {"mean": float(means[i]), "low": low[i], "high": high[i]}
        for i, column in enumerate(columns)
        if not np.isnan(means[i])
    }


def summarise(study: Study, scores: Scores) -> dict[str, Any]:
    methods, columns = study.methods, list(study.columns)

    def by_method(values: np.ndarray, resampled: np.ndarray) -> dict[str, Any]:
        return {
            method: _estimates(columns, values[:, m].mean(0), resampled[:, m])
            for m, method in enumerate(methods)
        }

    means, resampled = scores.values.mean(0), bootstrap_means(scores.values)
    styles = {}
    for style in sorted({case.style for case in scores.cases} - {""}):
        values = scores.values[[case.style == style for case in scores.cases]]
        styles[style] = {
            "images": len(values),
            "methods": by_method(values, bootstrap_means(values)),
        }
    return {
        "format_version": FORMAT_VERSION,
        "auie_jax": __version__,
        "protocol": {
            **study.sources,
            "models": {name: enhancer.digest for name, enhancer in study.models.items()},
            "size": study.protocol.size,
            "metrics": {name: metric.meaning for name, metric in study.columns.items()},
            "intervals": f"95% percentile bootstrap over images, {RESAMPLES} resamples",
        },
        "images": len(scores.cases),
        "left_out": 0 if scores.kept_seen else len(scores.seen),
        "without_chart": scores.without_chart,
        "seen_in_training": scores.seen,
        "methods": by_method(scores.values, resampled),
        "styles": styles,
        "differences": [
            {
                "method": methods[b],
                "minus": methods[a],
                "scores": _estimates(
                    columns, means[b] - means[a], resampled[:, b] - resampled[:, a]
                ),
            }
            for a, b in itertools.combinations(range(len(methods)), 2)
        ],
    }


def caption(summary: dict[str, Any]) -> str:
    """The protocol in a line, to travel with every table."""
    size, seen = summary["protocol"]["size"], len(summary["seen_in_training"])
    text = f"{summary['images']} images at {f'{size}x{size}' if size else 'their own size'}."
    if missing := len(summary["without_chart"]):
        text += f" {missing} more show no chart, and are left out."
    if summary["left_out"]:
        return f"{text} {seen} more, which a model trained on, are left out for all methods."
    return f"{text} A model trained on {seen} of them." if seen else text
