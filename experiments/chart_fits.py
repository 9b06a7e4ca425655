"""Scores `auie look --chart`: each patch, under a look that was fitted to the other 23."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from skimage import color

import auie_jax
from auie_jax import runtime
from auie_jax.data import pairing
from auie_jax.enhance import chart_fit, looks
from auie_jax.enhance.enhancer import Enhancer
from auie_jax.enhance.model import Shot
from auie_jax.media.photo import rgb8
from auie_jax.metrics import charts


def held_out_error(enhance: Enhancer, image: np.ndarray, centres: np.ndarray) -> float:
    """The mean CIEDE2000 of the patches but white."""
    seen, own = charts.patch_colours(image, centres), enhance.estimate(Shot(image))
    start, errors = looks.fit([own]), []
    for patch in np.delete(np.arange(24), charts.WHITE_PATCH):
        others = np.delete(np.arange(24), patch)
        cell = chart_fit.fit(seen[others], others, start, own.thumbnail)
        pair = [charts.COLOURS[patch] / 255, looks.mapped(cell, seen[patch])]
        errors.append(color.deltaE_ciede2000(*color.rgb2lab(np.array(pair))))
    return float(np.mean(errors))


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m experiments.chart_fits", description=__doc__)
    parser.add_argument("folder", type=Path, help="photos of a ColorChecker")
    folder = parser.parse_args(argv).folder
    runtime.prepare()
    enhance, errors = auie_jax.load(), []
    for name in pairing.image_names(folder):
        image = rgb8.read_rgb(folder / name)
        if (centres := charts.find([image, enhance(image)])) is not None:
            errors.append(held_out_error(enhance, image, centres))
            print(f"{name}: {errors[-1]:.1f}")
    print(f"Mean of {len(errors)}: {np.mean(errors):.2f}" if errors else "No chart was found.")
    return int(not errors)


if __name__ == "__main__":
    sys.exit(main())
