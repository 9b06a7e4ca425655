"""Tables 1 to 3 and Figure 10: the methods side by side."""

from collections.abc import Mapping, Sequence

from auie_jax.evaluation.study import Case
from auie_jax.evaluation.tables import Table
from auie_jax.media.photo import rgb8
from experiments import plots, printed
from experiments.lab import FOLDERS, Lab, Summary, cell, mean

NO_REFERENCE = ("uiqm_matlab", "uciqe_hsv")
STYLES = ("blue", "green", "haze", "low-light")


def _table(
    groups: Mapping[str, Summary | None],
    metrics: Sequence[str],
    paper: Mapping[str, Sequence[float]],
) -> Table:
    """A column for each group and metric. A group without images is None."""
    columns = [(name, group, metric) for name, group in groups.items() for metric in metrics]
    rows = [["method", *(f"{n} ({g['images'] if g else 0}) {m}" for n, g, m in columns)]]
    for method in next(filter(None, groups.values()))["methods"]:
        rows.append([method, *(cell(m, mean(g, method, m)) if g else "" for _, g, m in columns)])
    for method, values in paper.items():
        cells = (cell(m, value) for (*_, m), value in zip(columns, values, strict=True))
        rows.append([f"{method}, as printed", *cells])
    return Table(rows)


def table1(lab: Lab) -> None:
    """SUID, on scenes that training never saw."""
    methods, metrics = lab.compared_methods(), ("psnr", "ssim")
    summary = lab.score("table1", lab.cases("SUID"), methods, metrics)
    lab.write("table1", _table({"SUID": summary}, metrics, printed.TABLE_1))


def table2(lab: Lab) -> None:
    """U45, Challenge60 and RUIE."""
    methods = lab.compared_methods()
    groups = {name: lab.score(f"table2-{name}", lab.cases(name), methods) for name in FOLDERS}
    lab.write("table2", _table(groups, NO_REFERENCE, printed.TABLE_2))


def _style(case: Case) -> str:
    """The paper's labels weren't published. U45 has its own; the rest go by their mean colour."""
    if case.style in STYLES:
        return case.style
    red, green, blue = colour = rgb8.read_rgb(case.path).mean((0, 1)) / 255
    if colour.mean() < 0.25:
        return "low-light"
    if red > 0.65 * colour.max():
        return "haze"
    return "blue" if blue > green else "green"


def table3(lab: Lab) -> None:
    """U45 and Challenge60 by style, with Figure 10."""
    cases = [
        case._replace(style=_style(case)) for case in lab.cases("U45") + lab.cases("Challenge60")
    ]
    styles = lab.score("table3", cases, lab.compared_methods())["styles"]
    lab.write("table3", _table({s: styles.get(s) for s in STYLES}, NO_REFERENCE, printed.TABLE_3))
    plots.by_style(styles, NO_REFERENCE, lab.out / "figure10.png")
