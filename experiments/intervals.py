"""Paired differences between variants, with intervals over both seeds and images."""

from typing import NamedTuple

import numpy as np
import scipy.stats


class Estimate(NamedTuple):
    """Arrays of (variants - 1, columns). The interval is at 95%."""

    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray


def differences(scores: np.ndarray) -> Estimate:
    """Each later variant minus the first, from scores of (variants, seeds, images, columns).

    Runs of one seed share their batches, so they are paired. Three seeds alone would fix their own
    noise poorly, so it is pooled over the variants. The variance over images is added to it, and
    Satterthwaite's rule gives the degrees of freedom.
    """
    variants, seeds, images, _ = scores.shape
    runs = scores.mean(2)
    residuals = runs - runs.mean(0) - runs.mean(1, keepdims=True) + runs.mean((0, 1))
    freedom = (variants - 1) * (seeds - 1)
    of_seeds = 2 * np.square(residuals).sum((0, 1)) / freedom / seeds
    by_image = (scores[1:] - scores[0]).mean(1)
    of_images = by_image.var(1, ddof=1) / images
    variance = of_seeds + of_images + 1e-24
    degrees = variance**2 / (of_seeds**2 / freedom + of_images**2 / (images - 1) + 1e-60)
    mean, reach = by_image.mean(1), scipy.stats.t.ppf(0.975, degrees) * np.sqrt(variance)
    return Estimate(mean, mean - reach, mean + reach)
