"""The experiments' figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from experiments.lab import Summary, mean


def by_style(styles: Mapping[str, Summary], metrics: Sequence[str], path: Path) -> None:
    """Figure 10: a flatter line is a method that treats all waters alike."""
    figure = Figure((9, 3.2), layout="constrained")
    for axes, metric in zip(figure.subplots(1, len(metrics)), metrics, strict=True):
        for method in next(iter(styles.values()))["methods"]:
            scores = [mean(group, method, metric) for group in styles.values()]
            axes.plot(list(styles), scores, marker="o", label=method)
        axes.set_title(metric)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=100)


def differences(panels: Mapping[str, Mapping[str, Sequence[float]]], path: Path) -> None:
    """Figure 14: each variant minus the full model, as a mean and an interval's ends."""
    figure = Figure((12, 3.8), layout="constrained")
    for axes, title in zip(figure.subplots(1, len(panels), sharey=True), panels, strict=True):
        for variant, (middle, low, high) in reversed(list(panels[title].items())):
            colour = "C0" if low * high > 0 else "darkgrey"
            axes.plot([low, high], [variant] * 2, color=colour)
            axes.plot(middle, variant, "o", color=colour, markersize=4)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.locator_params("x", nbins=3)
        axes.set_title("\n".join(title.rsplit(" ", 1)), fontsize=9)
    label = "variant minus the full model, with its 95% interval over seeds and images"
    figure.supxlabel(label, fontsize=9)
    figure.savefig(path, dpi=100)
