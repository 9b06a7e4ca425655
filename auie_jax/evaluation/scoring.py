"""Scoring a study, an image at a time. Only numbers are kept."""

import dataclasses
import functools
from typing import NamedTuple

import cv2
import numpy as np
import tqdm

from auie_jax import errors, fingerprint, metrics, parallel
from auie_jax.errors import UserError
from auie_jax.evaluation.protocol import METRICS
from auie_jax.evaluation.study import Case, Study
from auie_jax.media.photo import rgb8

HISTOGRAM_BINS = 64
REFERENCE = "reference"


@dataclasses.dataclass(frozen=True)
class Scores:
    cases: list[Case]  # Those that were compared.
    values: np.ndarray  # (cases, methods, columns)
    histograms: dict[str, np.ndarray]  # Method or REFERENCE -> mean (3, HISTOGRAM_BINS) shares.
    seen: dict[str, list[str]]  # Image -> the models that trained on it.
    kept_seen: bool


def _histogram(image: np.ndarray) -> np.ndarray:
    counts = [
        cv2.calcHist([image], [c], None, [HISTOGRAM_BINS], [0, 256]).ravel() for c in range(3)
    ]
    return np.array(counts) / (image.size / 3)


def _row(study: Study, image: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
    return np.hstack(
        [
            getattr(metrics, name)(image, *([reference] if METRICS[name].needs_reference else []))
            for name in study.protocol.metrics
        ]
    )


class _Scored(NamedTuple):
    """One case. If it is left out, it has no rows and no histograms."""

    seen_by: list[str]
    rows: list[np.ndarray]
    histograms: dict[str, np.ndarray]


def _score_case(study: Study, keep_seen: bool, case: Case) -> _Scored:
    original = rgb8.read_rgb(case.path)
    known = {name: enhancer.model.fingerprints for name, enhancer in study.models.items()}
    seen_by = []
    if any(map(len, known.values())):
        mark = fingerprint.of(original)
        seen_by = [name for name, prints in known.items() if fingerprint.is_among(mark, prints)]
    if seen_by and not keep_seen:
        return _Scored(seen_by, [], {})
    results, reference = study.load(case, original)
    try:
        rows = [_row(study, results[method], reference) for method in study.methods]
    except UserError as error:
        raise UserError(f"{case.path}: {error}") from error
    shown = results if reference is None else results | {REFERENCE: reference}
    return _Scored(seen_by, rows, {name: _histogram(image) for name, image in shown.items()})


def score(study: Study, *, keep_seen: bool = False) -> Scores:
    """An image that any model trained on is left out for every method, unless `keep_seen`."""
    cases, values, seen, problems = [], [], {}, []
    totals: dict[str, np.ndarray] = {}
    futures = parallel.in_order(functools.partial(_score_case, study, keep_seen), study.cases)
    for case, future in tqdm.tqdm(futures, "Scoring", len(study.cases), leave=False, unit="image"):
        try:
            scored = future.result()
        except UserError as error:
            problems.append(str(error))
            continue
        if scored.seen_by:
            seen[case.name] = scored.seen_by
        if scored.rows:
            cases.append(case)
            values.append(scored.rows)
            totals = {name: totals.get(name, 0) + h for name, h in scored.histograms.items()}
    if problems:
        raise errors.itemised("nothing was written, because these can't be scored", problems)
    if not cases:
        raise UserError(
            "a model trained on every one of these images. --keep-seen scores them anyway"
        )
    histograms = {name: total / len(cases) for name, total in totals.items()}
    return Scores(cases, np.array(values), histograms, seen, keep_seen)
