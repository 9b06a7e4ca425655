"""Prints the table of true colour and damage for any models. docs/quality.md defines its rows."""

import argparse
import dataclasses
import functools
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import auie_jax
from auie_jax import metrics, parallel, runtime, subsets
from auie_jax.data import pairing
from auie_jax.errors import UserError
from auie_jax.evaluation import tables
from auie_jax.media import spreadsheets
from auie_jax.media.photo import rgb8
from auie_jax.metrics import psnr
from experiments import damage

CHALLENGE = ("uieb/challenging-60",)
HARD = (*CHALLENGE, "oceandark", "rov")
MURKY = ("u45", "ruie")
FADES = 12


@functools.cache
def _reduced(folder: Path) -> list[np.ndarray]:
    images = []
    for name in pairing.image_names(folder):
        image = Image.fromarray(rgb8.read_rgb(folder / name))
        image.thumbnail((damage.LONG_SIDE,) * 2, Image.Resampling.BICUBIC, reducing_gap=None)
        images.append(np.asarray(image))
    return images


@dataclasses.dataclass(frozen=True)
class Trial:
    """One model on the data."""

    enhance: Any
    data: Path
    patches: Path | None

    def each(self, folders: Sequence[str], measure: Callable[[np.ndarray], Any]) -> np.ndarray:
        images = [image for folder in folders for image in _reduced(self.data / folder)]
        return np.array([future.result() for _, future in parallel.in_order(measure, images)])

    def change(self, image: np.ndarray) -> float:
        return psnr(self.enhance(image), image)


def _count(flags: np.ndarray) -> str:
    return f"{flags.sum()} of {len(flags)}"


def _numbers(path: Path, row: dict[str, str]) -> tuple[float, ...]:
    try:
        patch, x, y = (float(row[column].replace(",", ".")) for column in ("patch", "x", "y"))
    except ValueError as error:
        raise UserError(f"{path}, for {row['file']}: {error}") from error
    if not (0 <= x <= 1 and 0 <= y <= 1):
        raise UserError(f"{path}, for {row['file']}: x and y are shares of a side, from 0 to 1")
    return patch, x, y


def chart(trial: Trial) -> str:
    if trial.patches is None:
        raise UserError("the chart needs --patches")
    rows = spreadsheets.read_table(trial.patches, ["file", "patch", "x", "y"])
    errors = []
    for name in sorted({row["file"] for row in rows}):
        own = sorted(_numbers(trial.patches, row) for row in rows if row["file"] == name)
        if [patch for patch, *_ in own] != list(range(1, 25)):
            raise UserError(f"{trial.patches} must give patches 1 to 24 of {name}, once each")
        result = trial.enhance(rgb8.read_rgb(trial.data / "color-check7" / name))
        errors.append(metrics.chart(result, np.array(own)[:, 1:]))
    return f"{np.mean(errors):.1f}"


def changed(trial: Trial) -> str:
    return _count(trial.each(["good-photos"], trial.change) < damage.CHANGED_DB)


def changed_again(trial: Trial) -> str:
    changes = trial.each(CHALLENGE + MURKY, lambda image: trial.change(trial.enhance(image)))
    return _count(changes < damage.CHANGED_DB)


def corrected(trial: Trial) -> str:
    return ", ".join(_count(trial.each([f], trial.change) < damage.CORRECTED_DB) for f in MURKY)


def clipped(trial: Trial) -> str:
    return _count(trial.each(HARD, lambda image: damage.is_clipped(image, trial.enhance(image))))


def reversal(trial: Trial) -> str:
    return str(trial.each(HARD, functools.partial(damage.reversal, trial.enhance)).max())


def tinted_white(trial: Trial) -> str:
    return _count(trial.each(HARD, functools.partial(damage.tints_white, trial.enhance)))


def spoilt_water(trial: Trial) -> str:
    shown = trial.each(CHALLENGE, lambda image: damage.water_area(image) is not None)
    spoilt = trial.each(CHALLENGE, lambda image: damage.spoils_water(image, trial.enhance(image)))
    return _count(spoilt[shown])


def framed(trial: Trial) -> str:
    measures = (functools.partial(damage.framed, trial.enhance, level=level) for level in (0, 255))
    decibels, moves = np.vstack([trial.each(CHALLENGE, measure) for measure in measures]).T
    return f"{decibels.min():.1f} dB, {moves.max():.0f}"


def overshoot(trial: Trial) -> str:
    images = subsets.spaced(_reduced(trial.data / CHALLENGE[0]), FADES)
    return f"{max(damage.overshoot(trial.enhance.stream(), image) for image in images):.1f}"


ROWS: dict[str, Callable[[Trial], str]] = {
    measure.__name__: measure
    for measure in (
        chart,
        changed,
        changed_again,
        corrected,
        clipped,
        reversal,
        tinted_white,
        spoilt_water,
        framed,
        overshoot,
    )
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m experiments.quality", description=__doc__)
    parser.add_argument("models", nargs="+", metavar="M", help="as for --model, or `none`")
    parser.add_argument("--data", type=Path, required=True, help="holds the image sets")
    parser.add_argument("--patches", type=Path, help="a CSV of the charts' patch centres")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    args = parser.parse_args(argv)
    runtime.prepare()
    try:
        loaded = (
            auie_jax.load(strength=0) if m == "none" else auie_jax.load(m) for m in args.models
        )
        trials = [Trial(enhance, args.data, args.patches) for enhance in loaded]
        rows = [[name.replace("_", " "), *map(ROWS[name], trials)] for name in args.rows]
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    print(tables.markdown(tables.Table([["measure", *args.models], *rows])))
    return 0


if __name__ == "__main__":
    sys.exit(main())
