"""What is measured, and at what size."""

from collections.abc import Sequence
from typing import NamedTuple

from auie_jax import errors
from auie_jax.errors import UserError

MAX_SIZE = 8192


class Metric(NamedTuple):
    """A function of `auie_jax.metrics`, which fills one column unless `parts` names several."""

    meaning: str
    needs: str = ""  # Its second argument: the "reference", the chart's "centres" or a "neighbour".
    better: str = "higher"  # Or "lower", "nearer 0" or "unknown".
    digits: int = 4
    parts: tuple[str, ...] = ()


METRICS = {
    "psnr": Metric("8-bit RGB, in dB, per image, capped at 100", "reference", digits=2),
    "ssim": Metric(
        "8-bit RGB, 11x11 Gaussian window, sigma 1.5, population covariance", "reference"
    ),
    "ciede2000": Metric("mean colour difference in D65 Lab", "reference", "lower", 2),
    "signed_error": Metric(
        "mean of result minus reference, in 8-bit levels",
        "reference",
        "nearer 0",
        2,
        ("error_r", "error_g", "error_b"),
    ),
    "uiqm": Metric("UIQM as its authors define it"),
    "uiqm_matlab": Metric("UIQM by the common MATLAB script, with its colourfulness bug"),
    "uiqm_funie": Metric("UIQM by FUnIE-GAN's Python script"),
    "uciqe": Metric("UCIQE as its authors define it, in D65 Lab"),
    "uciqe_hsv": Metric("UCIQE by the common Python script, in HSV"),
    "uciqe_matlab": Metric("UCIQE by the common MATLAB script, in 8-bit D50 Lab"),
    "chart": Metric("mean CIEDE2000 of a ColorChecker's patches, but white", "centres", "lower", 2),
    "matches": Metric("verified SIFT matches with the next image by name", "neighbour", digits=0),
}
# Name -> the size (None for each image's own) and the metrics.
PRESETS = {
    "default": (None, ("psnr", "ssim", "uiqm", "uciqe")),
    "paper": (256, ("psnr", "ssim", "uiqm_matlab", "uciqe_hsv")),
}


class Protocol(NamedTuple):
    size: int | None
    metrics: tuple[str, ...]

    def needs(self, what: str) -> bool:
        return any(METRICS[name].needs == what for name in self.metrics)

    @property
    def leading_column(self) -> str:
        """The first one, by which a report finds the worst images."""
        return (*METRICS[self.metrics[0]].parts, self.metrics[0])[0]

    @property
    def columns(self) -> dict[str, Metric]:
        return {c: METRICS[name] for name in self.metrics for c in METRICS[name].parts or (name,)}


def resolve_protocol(
    preset: str = "default",
    *,
    size: int | None = None,
    metrics: Sequence[str] = (),
    has_references: bool,
) -> Protocol:
    """A preset, with any size or metrics that were asked for in the place of its own."""
    if size is not None and not 1 <= size <= MAX_SIZE:
        raise UserError(f"--size must be from 1 to {MAX_SIZE}")
    for name in metrics:
        if name not in METRICS:
            raise errors.unknown("metric", name, METRICS)
        if METRICS[name].needs == "reference" and not has_references:
            raise UserError(f"{name} needs --reference DIR")
    preset_size, preset_metrics = PRESETS[preset]
    possible = [
        name for name in preset_metrics if has_references or METRICS[name].needs != "reference"
    ]
    return Protocol(size or preset_size, tuple(dict.fromkeys(metrics or possible)))
