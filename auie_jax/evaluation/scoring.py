"""Scoring a study, an image at a time. Only numbers are kept."""

import dataclasses
import functools
import io
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import cv2
import numpy as np
import tqdm
from PIL import Image

from auie_jax import errors, files, fingerprint, metrics, parallel
from auie_jax.errors import UserError
from auie_jax.evaluation import outside
from auie_jax.evaluation.protocol import METRICS
from auie_jax.evaluation.study import Case, Study
from auie_jax.media.photo import rgb8
from auie_jax.metrics import charts

HISTOGRAM_BINS = 64
REFERENCE = "reference"
Save = Callable[[int, Mapping[str, np.ndarray]], None]


@dataclasses.dataclass(frozen=True)
class Scores:
    cases: list[Case]  # Those that were compared.
    values: np.ndarray  # (cases, methods, columns)
    histograms: dict[str, np.ndarray]  # Method or REFERENCE -> mean (3, HISTOGRAM_BINS) shares.
    seen: dict[str, list[str]]  # Image -> the models that trained on it.
    kept_seen: bool
    without_chart: list[str]  # Left out, if the chart is scored.


def _histogram(image: np.ndarray) -> np.ndarray:
    counts = [
        cv2.calcHist([image], [c], None, [HISTOGRAM_BINS], [0, 256]).ravel() for c in range(3)
    ]
    return np.array(counts) / (image.size / 3)


def _row(study: Study, image: np.ndarray, given: Mapping[str, Any]) -> np.ndarray:
    """`given` holds what metrics need beside the image."""
    extras = ([given[needs]] if (needs := METRICS[n].needs) else [] for n in study.protocol.metrics)
    calls = zip(study.protocol.metrics, extras, strict=True)
    return np.hstack([getattr(metrics, name)(image, *extra) for name, extra in calls])


def _neighbours(study: Study, index: int) -> dict[str, np.ndarray]:
    """Every method's result for the next image, or for the one before the last."""
    if not study.protocol.needs("neighbour"):
        return {}
    if len(study.cases) < 2:
        raise UserError("matches needs two images or more")
    case = study.cases[index + 1 if index + 1 < len(study.cases) else index - 1]
    return study.load(case, rgb8.read_rgb(case.path))[0]


class _Scored(NamedTuple):
    """One case. If it is left out, it has no rows and no histograms."""

    seen_by: list[str]
    rows: list[np.ndarray]
    histograms: dict[str, np.ndarray]
    lacks_chart: bool = False


def _save(images: Mapping[str, np.ndarray], name: str, folder: Path) -> None:
    for method, image in images.items():
        Image.fromarray(image).save(content := io.BytesIO(), "PNG", compress_level=1)
        files.write(folder / outside.folder_name(method) / name, content.getvalue())


def _picture_names(study: Study) -> list[str]:
    """Each case's, as a PNG. Where stems repeat, the old extension stays in."""
    names = [PurePosixPath(case.name).with_suffix(".png").as_posix() for case in study.cases]
    counts, pairs = Counter(map(str.casefold, names)), zip(names, study.cases, strict=True)
    return [name if counts[name.casefold()] == 1 else f"{case.name}.png" for name, case in pairs]


def _score_case(study: Study, keep_seen: bool, save: Save | None, index: int) -> _Scored:
    case = study.cases[index]
    original = rgb8.read_rgb(case.path)
    known = {name: enhancer.model.fingerprints for name, enhancer in study.models.items()}
    seen_by = []
    if any(map(len, known.values())):
        mark = fingerprint.of(original)
        seen_by = [name for name, prints in known.items() if fingerprint.is_among(mark, prints)]
    if seen_by and not keep_seen:
        return _Scored(seen_by, [], {})
    results, reference = study.load(case, original)
    given = {"reference": reference}
    if study.protocol.needs("centres"):  # Found once, so that every method is read at one place.
        given["centres"] = charts.find(results[method] for method in study.methods)
        if given["centres"] is None:
            return _Scored(seen_by, [], {}, lacks_chart=True)
    neighbours = _neighbours(study, index)
    try:
        rows = [
            _row(study, results[m], given | {"neighbour": neighbours.get(m)}) for m in study.methods
        ]
    except UserError as error:
        raise UserError(f"{case.path}: {error}") from error
    shown = results if reference is None else results | {REFERENCE: reference}
    if save:
        save(index, shown)
    return _Scored(seen_by, rows, {name: _histogram(image) for name, image in shown.items()})


def score(study: Study, *, keep_seen: bool = False, pictures: Path | None = None) -> Scores:
    """An image that any model trained on is left out for every method, unless `keep_seen`.

    The folder `pictures` gets every method's images, as they were scored.
    """
    names = _picture_names(study)
    save = (lambda index, images: _save(images, names[index], pictures)) if pictures else None
    cases, values, seen, problems = [], [], {}, []
    totals: dict[str, np.ndarray] = {}
    futures = parallel.in_order(
        functools.partial(_score_case, study, keep_seen, save), range(len(study.cases))
    )
    without_chart = []
    for index, future in tqdm.tqdm(futures, "Scoring", len(study.cases), leave=False, unit="image"):
        case = study.cases[index]
        try:
            scored = future.result()
        except UserError as error:
            problems.append(str(error))
            continue
        if scored.seen_by:
            seen[case.name] = scored.seen_by
        without_chart += [case.name] * scored.lacks_chart
        if scored.rows:
            cases.append(case)
            values.append(scored.rows)
            totals = {name: totals.get(name, 0) + h for name, h in scored.histograms.items()}
    if problems:
        raise errors.itemised("nothing was written, because these can't be scored", problems)
    if without_chart and not cases:
        raise UserError("no 24-patch ColorChecker was found in any of these images")
    if not cases:
        raise UserError(
            "a model trained on every one of these images. --keep-seen scores them anyway"
        )
    histograms = {name: total / len(cases) for name, total in totals.items()}
    kept = [case.name for case in cases]
    joined = (column.values(kept, study.methods) for column in study.joined.values())
    return Scores(
        cases, np.dstack([np.array(values), *joined]), histograms, seen, keep_seen, without_chart
    )
