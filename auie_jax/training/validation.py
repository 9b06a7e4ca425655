"""Scoring and showing a generator on held-out pairs, through the code that users run."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from auie_jax import subsets
from auie_jax.data.corpus import Corpus
from auie_jax.metrics.reference import psnr, ssim

MOST_PAIRS = 256  # For each set, evenly spaced.
SHEET_ROWS = 8
Enhance = Callable[[np.ndarray], np.ndarray]


class Score(NamedTuple):
    """A set's means, after and before enhancement."""

    name: str
    psnr: float
    ssim: float
    raw_psnr: float
    raw_ssim: float

    def __str__(self) -> str:
        raw = f"raw {self.raw_psnr:.2f} / {self.raw_ssim:.3f}"
        return f"{self.name} {self.psnr:.2f} dB / {self.ssim:.3f} ({raw})"


class Validation(NamedTuple):
    """`scores` follow `data.sets`."""

    scores: list[Score]
    sheet: np.ndarray

    @property
    def psnr(self) -> float | None:
        """The first set's, which picks the best checkpoint."""
        return self.scores[0].psnr if self.scores else None

    @property
    def scalars(self) -> dict[str, float]:
        return {
            f"validation/{score.name}/{key}": value
            for score in self.scores
            for key, value in score._asdict().items()
            if key != "name"
        }

    def __str__(self) -> str:
        return ", ".join(map(str, self.scores)) or "no validation pairs"


def _score(name: str, enhance: Enhance, pairs: Iterable[np.ndarray]) -> Score:
    rows = []
    for degraded, reference in pairs:
        after, before = (enhance(degraded), reference), (degraded, reference)
        rows.append([psnr(*after), ssim(*after), psnr(*before), ssim(*before)])
    return Score(name, *np.mean(rows, axis=0).tolist())


def _sheet(enhance: Enhance, pairs: Iterable[np.ndarray]) -> np.ndarray:
    """Rows of degraded, enhanced and reference."""
    return np.vstack([np.hstack([before, enhance(before), after]) for before, after in pairs])


def validate(enhance: Enhance, corpus: Corpus) -> Validation:
    """If there are no validation pairs, the sheet shows training pairs."""
    scores = [
        _score(items[0].source, enhance, map(corpus.read, subsets.spaced(items, MOST_PAIRS)))
        for items in corpus.validation
    ]
    shown = subsets.spaced(corpus.validation[0] if scores else corpus.epoch, SHEET_ROWS)
    return Validation(scores, _sheet(enhance, map(corpus.read, shown)))
